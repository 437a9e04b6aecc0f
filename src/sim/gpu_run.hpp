// One process on one pretend GPU: does its events as calls to its allocator and to the driver, and tells its listeners.
#pragma once

#include "driver/device_upstream.hpp"
#include "sim/libraries.hpp"

namespace vramplan::sim {

using MaybeFailure = std::optional<result::Failure>;

// What cudaMemGetInfo would say before the process starts.
struct MemoryInfo {
  Bytes total = 0;
  Bytes free = 0;
};

struct RunOptions {
  MemoryInfo memory;
  Bytes taken_from_pool = 0;  // at the start, to stand for what the model may have left out
  bool goes_on_after_refusal = false;
  std::uint32_t workspace_seed = 0;  // above 0, each size of borrowed block is off by an amount of its own
  std::vector<RunListener*> listeners;
};

// How the run went, whoever listened.
struct Outcome {
  MaybeFailure failure;                         // the first
  std::optional<result::FailureKind> ended_by;  // where the run did not reach its end
  bool heap_depends_on_order = false;
  driver::Dependence dependence;
  Names warnings;

  [[nodiscard]] bool ran_out() const { return ended_by == result::FailureKind::out_of_memory; }
};

// The card, the process and the framework must outlive it.
class GpuRun {
 public:
  GpuRun(const device::Card& card, const Process& process, const framework::Framework& framework, RunOptions options);

  // Returns whether the event succeeded. `number` counts the process's events on all GPUs.
  bool apply(const Event& event, Count number);
  // What a framework does to a GPU that it sees and is never asked to use.
  void open_unused();

  // After this no event may be applied.
  [[nodiscard]] bool ended() const { return ended_by_.has_value(); }
  [[nodiscard]] Outcome outcome() const;

  [[nodiscard]] const driver::Device& device() const { return device_; }
  [[nodiscard]] Bytes allocated() const { return (allocator_ ? allocator_->allocated() : 0) + past_pool_; }
  [[nodiscard]] Bytes reserved() const { return (allocator_ ? allocator_->reserved() : 0) + past_pool_; }
  [[nodiscard]] OverheadsPtr overheads() const;

 private:
  struct LiveBlock {
    alloc::Block* block = nullptr;  // null if it was refused, or has no bytes
    bool past_pool = false;
    HeldBlock held;
  };

  // These return false, for their callers to pass on. Only the first failure is kept.
  bool fail(result::FailureKind kind, Bytes requested, const std::function<std::string()>& reason);
  bool fail_for_refusal(const Label& label, Bytes size, const alloc::Refusal& refusal);
  // The failure, if the status is one.
  bool succeeded(driver::Status status);

  bool open(bool used);
  bool start_pool(bool used);
  bool take_workspaces(std::span<const Library> handles);
  bool create_streams(Count count);
  bool load_library(Library library);
  bool allocate(const Allocate& request, LiveBlock& live, ScratchShares shares = {});
  void free(const LiveBlock& live, bool replaced);
  bool launch(const Kernel& kernel);
  bool perform(const Action& action);
  void announce_reading();

  const device::Card& card_;
  const Process& process_;
  const framework::Framework& framework_;
  RunOptions options_;
  driver::Device device_;
  driver::DeviceUpstream upstream_{device_};
  LoadedLibraries libraries_{device_, framework_, card_.compute_capability};
  alloc::AllocatorPtr allocator_;  // null until the context is open
  std::vector<LiveBlock> live_;    // by id
  Bytes past_pool_ = 0;            // the live blocks that came straight from the driver
  bool has_streams_ = false;
  Label workspace_label_;

  const StepLocation* location_ = nullptr;  // of the event under way
  Count event_ = 0;
  OverheadsPtr announced_overheads_;
  Count announced_revision_ = -1;  // the context's, when those were made
  MaybeFailure failure_;
  std::optional<result::FailureKind> ended_by_;
};

}  // namespace vramplan::sim
