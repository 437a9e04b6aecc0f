#pragma once

#include "sim/context.hpp"
#include "sim/ledger.hpp"
#include "sim/timeline_recorder.hpp"

namespace vramplan::sim {

// How one process did on one GPU.
struct Outcome {
  result::Usage usage;
  MaybeFailure failure;                         // the first
  std::optional<result::FailureKind> ended_by;  // where the run did not reach its end
  bool heap_depends_on_order = false;
  // See CardMemory.
  bool free_was_asked = false;
  bool total_was_asked = false;
  Bytes needed = 0;
  std::optional<Bytes> first_change;
  Names warnings;
};

// What cudaMemGetInfo would say before the process starts.
struct Room {
  Bytes total = 0;
  Bytes free = 0;
  Bytes taken_from_pool = 0;  // at once, to stand for what the model may have left out
};

// How much a run keeps count of, beyond whether it passes and how much it needs.
enum class Detail { none, breakdown, timeline };

// One process on one pretend GPU.
class GpuRun {
 public:
  GpuRun(const device::Profile& card, const Process& process, const alloc::Recipe& recipe, Room room,
         Detail detail = Detail::breakdown);

  // Does nothing once the run has ended. `number` counts the process's events on all GPUs.
  void apply(const Event& event, Count number);

  // What a framework does to a GPU that it sees and is never asked to use.
  void open_unused();

  [[nodiscard]] bool ended() const { return ended_by_.has_value(); }
  [[nodiscard]] const MaybeFailure& failure() const { return failure_; }
  [[nodiscard]] const Context& context() const { return context_; }

  // The most that was in use during the last event.
  [[nodiscard]] Bytes used_in_event() const { return used_in_event_; }

  [[nodiscard]] Outcome finish() const;

 private:
  struct LiveBlock {
    alloc::Block* block = nullptr;
    bool below_pool = false;
    Ledger::Receipt receipt;
  };

  // The counters at the highest use so far; among equals, when most of it was asked for.
  struct Peak {
    Bytes used = 0;
    Bytes requested = 0;
    Bytes allocated = 0;
    Bytes reserved = 0;
    Count event = 0;
    Place place;
    Count revision = -1;
    Context::Charges charges;
  };

  bool passes(MaybeFailure failure);
  void open(bool used);
  bool allocate(const Allocate& request, LiveBlock& live, Count units = 0, ScratchUnit unit = ScratchUnit::thread);
  void free(const LiveBlock& live, bool replaced);
  void launch(const Kernel& kernel);
  [[nodiscard]] result::Failure refused(std::string_view name, Bytes size, const alloc::Refusal& refusal) const;
  void note_usage();
  [[nodiscard]] std::vector<result::Row> breakdown() const;

  const device::Profile& card_;
  const Process& process_;
  const alloc::Recipe& recipe_;
  Detail detail_;
  CardMemory memory_;
  Context context_;
  std::unique_ptr<alloc::Allocator> allocator_;
  Ledger ledger_;
  std::vector<LiveBlock> live_;
  Bytes below_pool_ = 0;
  Bytes taken_from_pool_;
  Label workspace_label_;

  const Place* place_ = nullptr;
  Count event_ = 0;
  Bytes used_in_event_ = 0;
  Peak peak_;
  std::optional<TimelineRecorder> timeline_;
  Bytes peak_allocated_ = 0;
  Bytes peak_reserved_ = 0;
  MaybeFailure failure_;
  std::optional<result::FailureKind> ended_by_;
};

}  // namespace vramplan::sim
