#pragma once

#include <map>

#include "sim/gpu_run.hpp"

namespace vramplan::sim {

// What a process finds on one GPU when it starts.
struct Seat {
  const device::Profile* card = nullptr;
  Bytes free = 0;
  Bytes worst_free = 0;  // with the least capacity, and the earlier processes at their high bounds
};

// The GPUs that a process may touch, by its own numbering.
struct Seating {
  std::function<Seat(int gpu)> seat;
  int seen = 1;       // how many a framework would open unasked
  int reachable = 1;  // how many its events can name
};

enum class Effort {
  verdict,   // enough to say whether it fits; a failing run's usage stops at the failure, and `required` is not sought
  peak,      // and the peak that a failing run would reach
  required,  // and the least memory that passes
  full,      // and the timeline
};

// One process on one GPU, with the answers that take more than one run.
struct Assessment {
  result::Usage usage;  // with enough memory, where it ran out
  MaybeFailure failure;
  std::optional<Bytes> required;
  std::string doubt;               // why it may fail after all; empty if it will not
  std::optional<Bytes> same_from;  // this much `worst_free` or more gives this very assessment
  Names warnings;
};

std::map<int, Assessment> assess(const Process& process, const alloc::Recipe& recipe, const Seating& seating,
                                 Effort effort);

}  // namespace vramplan::sim
