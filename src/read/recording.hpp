#pragma once

#include "core/trace.hpp"
#include "device/profile.hpp"

// What `vramplan record` writes. docs/learning.md describes the rows.
namespace vramplan::read {

struct RecordedGpu {
  device::Profile card;  // with only what the driver tells
  Bytes others = 0;      // in use before the program started
  Bytes peak = 0;        // the highest sample, without `others` and without what recording takes
  int peak_line = 0;
  std::optional<Bytes> context;  // an idle one, where only one process made one
};

// What one process did on one GPU.
struct RecordedPart {
  Count process = 0;  // from 0, in the order that they started
  std::size_t gpu = 0;
  Trace trace;
  Bytes peak_requested = 0;
  bool at_peak = false;  // the process was alive at that GPU's peak
  bool pooled = false;   // it is PyTorch's, so these are a pool's segments
};

struct Recording {
  std::string name;
  std::vector<RecordedGpu> gpus;  // by the program's own numbers; one that it passed over has no peak
  std::vector<RecordedPart> parts;
  std::optional<Count> exit_status;  // none where `record` itself was killed
  std::optional<Bytes> refused;      // the last request that ran out of memory
  Names notes;

  [[nodiscard]] bool ran_out() const { return refused && exit_status != 0; }

  // What to say unless the status is 0.
  [[nodiscard]] std::string early_end() const;

  // Makes each refused request one for nothing, which is what it took.
  void forget_refusals();

  // The part that asked for the most, on `gpu` if that is given.
  [[nodiscard]] const RecordedPart& busiest(std::optional<Count> gpu = std::nullopt) const;
};

bool is_recording(std::string_view text);

// Throws InputError if no process in it used a GPU.
Recording read_recording(const SourcePtr& source);

}  // namespace vramplan::read
