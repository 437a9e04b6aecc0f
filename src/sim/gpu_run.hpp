// One process on one pretend GPU: does its events as calls to its allocator and to the driver, and tells its listeners.
#pragma once

#include "driver/device_upstream.hpp"
#include "sim/libraries.hpp"
#include "sim/side_pools.hpp"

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
  bool evicts_managed = false;       // so that managed blocks take nothing of the card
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
  Bytes managed = 0;  // the most that was asked for at once

  [[nodiscard]] bool ran_out() const { return ended_by == result::FailureKind::out_of_memory; }
};

// The card, the process and the framework must outlive it.
class GpuRun {
 public:
  GpuRun(const device::Card& card, const Process& process, const framework::Framework& framework, RunOptions options);

  // Returns whether the event succeeded. `number` counts the process's events on all GPUs.
  bool apply(const Event& event, Count number) {
    location_ = event.location;
    event_ = number;
    return options_.listeners.empty() ? perform(event.action) : perform_and_announce(event.action);
  }
  // What a framework does to a GPU that it sees and is never asked to use.
  void open_unused();

  // After this no event may be applied.
  [[nodiscard]] bool ended() const { return ended_by_.has_value(); }
  [[nodiscard]] Outcome outcome() const;

  [[nodiscard]] const driver::Device& device() const { return device_; }
  [[nodiscard]] Bytes allocated() const;
  [[nodiscard]] Bytes reserved() const;
  [[nodiscard]] OverheadsPtr overheads() const;

 private:
  struct LiveBlock {
    alloc::Block* block = nullptr;     // null if it was refused, or has no bytes
    alloc::Allocator* pool = nullptr;  // null if it came straight from the driver
    Bytes managed = 0;
    Bytes may_be_more = 0;
    HeldBlock held;
  };

  // A sum over the live blocks, and its highest.
  struct Level {
    Bytes now = 0;
    Bytes most = 0;

    void add(Bytes bytes) { most = std::max(most, now = checked_add(now, bytes)); }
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
  bool load_library(const LoadLibrary& load);
  [[nodiscard]] Bytes size_of(const Allocate& request) const;
  alloc::Block* take(const Allocate& request, Bytes size, alloc::Allocator* pool);
  bool allocate(const Allocate& request, LiveBlock& live, ScratchShares shares = {});
  void free(const LiveBlock& live, bool replaced);
  bool launch(const Kernel& kernel);
  [[nodiscard]] Overhead side_overhead() const;
  bool perform(const Action& action);
  bool perform_and_announce(const Action& action);
  void announce_reading();

  const device::Card& card_;
  const Process& process_;
  const framework::Framework& framework_;
  RunOptions options_;
  driver::Device device_;
  driver::DeviceUpstream upstream_{device_};
  LoadedLibraries libraries_{device_, framework_, card_.facts(), process_.world};
  SidePools side_pools_{device_, framework_, card_.facts()};
  alloc::AllocatorPtr allocator_;  // null until the context is open
  std::vector<LiveBlock> live_;    // by id
  Bytes past_pool_ = 0;            // the live blocks that came straight from the driver
  bool has_streams_ = false;
  Level managed_;
  Level unsure_workspaces_;  // how much larger the real ones may be
  Label workspace_label_;
  Label stacks_label_;

  const StepLocation* location_ = nullptr;  // of the event under way
  Count event_ = 0;
  OverheadsPtr announced_overheads_;
  std::pair<Count, Bytes> announced_state_{-1, 0};  // the context's revision, and what the side pools kept
  MaybeFailure failure_;
  std::optional<result::FailureKind> ended_by_;
};

}  // namespace vramplan::sim
