// Everything about one process that takes more than one run to find out.
//
// The algorithm. For each GPU that the process touches:
//
//  1. Run it with the memory that is really free. Whether that fails is the verdict.
//     A run with managed memory is made again with none of that on the card. If only this passes, the rest spills to
//     the host, and the verdict is tight.
//  2. If it ran out, run it with enough memory, since the breakdown of the whole run shows what to cut. That is
//     unlimited memory, unless the pool sizes itself from what is free and would swallow it: then twice as much at a
//     time.
//  3. Bisect for the least free memory with which it passes. A pool gives its cache back when the card is short, so
//     that can be well below the peak. The invariant is that `fails` is known to fail and `passes` is known to pass.
//     Each run also shows the range of free memory over which it would have gone exactly the same way
//     (driver::Dependence), so the bracket moves to the end of that range and not just to the amount tried. Passing is
//     not monotonic, so the result is an amount that passes with one a page below that fails, and not always the least.
//     Where workspaces are known only roughly, it is then raised: see steady_need.hpp.
//  4. If it passed, run it once more with the overheads at their high bounds and the card at its smallest. If that
//     fails, it is tight. The run is skipped where step 1 already shows how it would end.
//
// A process's GPUs do not affect each other, so one pass over its events tries a different amount on each.
#pragma once

#include <map>

#include "sim/gpu_run.hpp"

namespace vramplan::sim {

// What a process finds on one GPU when it starts.
struct GpuAvailability {
  const device::Card* card = nullptr;
  Bytes free = 0;
  Bytes worst_free = 0;  // with the least capacity, and the earlier processes at their high bounds
  Bytes host_room = 0;   // for managed memory that the card cannot hold
};

// The GPUs that a process may touch, by its own numbering.
struct VisibleGpus {
  std::function<GpuAvailability(int gpu)> availability;
  int opened_unasked = 1;  // by a framework that opens every GPU that it sees
  int reachable = 1;       // how many its events can name
};

// How much is wanted. Each includes those before it.
enum class Effort {
  verdict,   // steps 1 and 4: a failing run's usage stops at the failure, and `required` is not sought
  peak,      // step 2
  required,  // step 3
  sketch,    // the same for a process with one GPU, but step 3 may be left for `find_required`
  full,      // step 3 and the timeline
  draft,     // a sketch with the timeline
};

// One process on one GPU.
struct Assessment {
  result::Usage usage;  // with enough memory, where it ran out
  MaybeFailure failure;
  std::optional<Bytes> required;   // none where more memory would not help
  std::string why_tight;           // how it may fail after all; empty if it will not
  std::optional<Bytes> same_from;  // this much `worst_free` or more gives this very assessment
  Names warnings;
  std::optional<result::ManagedUse> managed;
  std::function<Bytes()> find_required;  // step 3, where that was left; `required` is then only an amount that passes

  [[nodiscard]] result::Verdict verdict() const {
    if (failure) return result::Verdict::does_not_fit;
    return why_tight.empty() ? result::Verdict::fits : result::Verdict::tight;
  }
};

std::map<int, Assessment> assess(const Process& process, const framework::Framework& framework, const VisibleGpus& gpus,
                                 Effort effort);

}  // namespace vramplan::sim
