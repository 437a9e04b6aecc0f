#include "sim/gpu_run.hpp"

#include <fmt/format.h>

#include "core/id_pool.hpp"
#include "core/overloaded.hpp"
#include "sim/moment.hpp"
#include "sim/varied_workspace.hpp"
#include "workspace/estimate.hpp"

namespace vramplan::sim {
namespace {

result::FailureKind failure_kind_of(driver::Status status) {
  switch (status) {
    case driver::Status::out_of_memory:
    case driver::Status::launch_out_of_resources: return result::FailureKind::out_of_memory;
    case driver::Status::heap_exhausted: return result::FailureKind::heap_exhausted;
    default: return result::FailureKind::invalid_launch;
  }
}

Overhead overhead_of(driver::Part part, const driver::Charge& charge) {
  result::Row row{.name = std::string(driver::name_of(part)),
                  .category = "context",
                  .kind = result::RowKind::context,
                  .bytes = charge.bytes,
                  .requested = charge.requested,
                  .arithmetic = charge.arithmetic,
                  .basis = std::string(charge.basis ? device::kBases[*charge.basis] : "")};
  if (part == driver::Part::local_memory) {
    row.category = "local_memory";
    row.kind = result::RowKind::local_memory;
  } else if (part == driver::Part::heap) {
    row.category = "heap";
    row.kind = result::RowKind::heap;
  }
  return {std::move(row), charge.below, charge.above};
}

}  // namespace

GpuRun::GpuRun(const device::Card& card, const Process& process, const framework::Framework& framework,
               RunOptions options)
    : card_(card),
      process_(process),
      framework_(framework),
      options_(std::move(options)),
      device_(card, {.total = options_.memory.total,
                     .free = options_.memory.free,
                     .overrides = process.overrides,
                     .real_addresses = framework.allocator.real_addresses}),
      workspace_label_{process.labels, "cuBLAS workspace", "library"},
      stacks_label_{process.labels + 1, "stacks of warps", "scratch"} {}

Bytes GpuRun::allocated() const {
  return (allocator_ ? allocator_->allocated() : 0) + past_pool_ + side_pools_.allocated();
}

// Where there is no pool, the allocator counts all that the driver has given out.
Bytes GpuRun::reserved() const {
  const Bytes beside = framework_.allocator.pools ? past_pool_ + side_pools_.reserved() : 0;
  return (allocator_ ? allocator_->reserved() : 0) + beside;
}

bool GpuRun::fail(result::FailureKind kind, Bytes requested, const std::function<std::string()>& reason) {
  if (result::ends_run(kind) && !options_.goes_on_after_refusal) ended_by_ = kind;
  if (!failure_) {
    failure_ =
        result::Failure{.kind = kind, .requested = requested, .reason = reason(), .at = moment_of(event_, *location_)};
  }
  return false;
}

bool GpuRun::succeeded(driver::Status status) {
  if (status == driver::Status::success) return true;
  const driver::Error& error = device_.last_error();
  return fail(failure_kind_of(status), error.requested, [&] { return error.reason; });
}

bool GpuRun::fail_for_refusal(const Label& label, Bytes size, const alloc::Refusal& refusal) {
  const auto reason = [&] {
    std::string text = fmt::format("{} needs {}", label.name, format_bytes(size));
    text += refusal.limit
                ? fmt::format(", and {}'s pool is limited to {}", framework_.title, format_bytes(*refusal.limit))
                : fmt::format(", and {} is free", format_bytes(device_.left()));
    if (const Bytes unused = reserved() - allocated(); framework_.allocator.pools && unused > 0) {
      text += fmt::format("; the pool holds {}, of which {} is unused but in no block large enough",
                          format_bytes(allocator_->reserved()), format_bytes(unused));
    }
    if (refusal.limit || refusal.wanted > device_.left()) return text;
    const Bytes page = device_.page();
    const bool driver_would_grant = round_up(refusal.wanted, page) + page <= device_.left();
    return text + (driver_would_grant ? fmt::format("; {} keeps the rest back for its libraries", framework_.title)
                                      : fmt::format("; memory comes in pages of {}, and the last is never given out",
                                                    format_exact(page)));
  };
  const bool is_first = !failure_;
  fail(refusal.limit ? result::FailureKind::pool_limit : result::FailureKind::out_of_memory, size, reason);
  if (is_first) std::tie(failure_->block, failure_->category) = std::tie(label.name, label.category);
  return false;
}

// A framework sizes its pool before its libraries load, and takes the pool after.
bool GpuRun::open(bool used) {
  const bool has_context = succeeded(device_.create_context().status);
  const framework::StartUp& start_up = framework_.start_up;
  if (has_context && start_up.stack_limit) succeeded(device_.set_limit(Limit::stack, *start_up.stack_limit));
  if (has_context && start_up.heap_limit) succeeded(device_.set_limit(Limit::heap, *start_up.heap_limit));
  if (ended()) return false;
  allocator_ = framework_.allocator.make(upstream_, card_.facts());
  if (used && !succeeded(libraries_.load(process_.libraries, true))) return false;
  if (used && !process_.overrides.overhead && !succeeded(libraries_.load_framework())) return false;
  return start_pool(used) && take_workspaces(process_.libraries);
}

bool GpuRun::start_pool(bool used) {
  if (!process_.has_driver_calls && !allocator_->start(used))
    return fail_for_refusal({.name = "the pool", .category = "pool"}, allocator_->refusal().wanted,
                            allocator_->refusal());
  LiveBlock never_freed;
  return !used || allocate({.bytes = options_.taken_from_pool, .label = &workspace_label_}, never_freed);
}

bool GpuRun::take_workspaces(std::span<const Library> handles) {
  for (const Library library : handles) {
    const framework::OwnLibrary* own = libraries_.own(library);
    if (own == nullptr) continue;
    LiveBlock never_freed;
    if (!allocate({.bytes = own->workspace(card_.compute_capability), .label = &workspace_label_}, never_freed))
      return false;
  }
  return true;
}

bool GpuRun::load_library(const LoadLibrary& load) {
  const std::array handle = {load.library};
  return succeeded(libraries_.load(handle, false, load.communicator)) && take_workspaces(handle);
}

bool GpuRun::create_streams(Count count) {
  const Count at_once = framework_.start_up.streams_at_once;
  if (at_once > 0 && has_streams_) return true;
  has_streams_ = true;
  return succeeded(device_.create_streams(at_once > 0 ? at_once : count).status);
}

Bytes GpuRun::size_of(const Allocate& request) const {
  if (request.borrowed && options_.workspace_seed > 0) return varied_workspace(request, options_.workspace_seed);
  if (request.pitched_rows == 0) return request.bytes;
  return total_size(request.pitched_rows, device_.pitch_of(request.bytes / request.pitched_rows));
}

alloc::Block* GpuRun::take(const Allocate& request, Bytes size, alloc::Allocator* pool) {
  if (pool == nullptr) return upstream_.take(size);
  const bool is_private_list = is_private(request.pool) && pool == allocator_.get();
  const int first_stream = is_private_list ? static_cast<int>(request.pool) * alloc::kStreamsOfPool : 0;
  return pool->allocate(size, first_stream + request.stream);
}

bool GpuRun::allocate(const Allocate& request, LiveBlock& live, ScratchShares shares) {
  live = {};
  if (request.most > 0) {
    live.may_be_more = workspace::high_bound(request.most, card_.compute_capability.major == 9) - request.bytes;
    unsure_workspaces_.add(live.may_be_more);
  }
  if (request.kind == MemoryKind::managed) {
    live.managed = request.bytes;
    managed_.add(live.managed);
    if (options_.evicts_managed) return true;
  }
  if (request.bytes == 0) return true;
  const Bytes size = size_of(request);
  live.pool = side_pools_.pool_for(request);
  if (live.pool == nullptr && (request.pool != PoolId::none || !framework_.allocator.pools))
    live.pool = allocator_.get();
  live.block = take(request, size, live.pool);
  if (live.block == nullptr && side_pools_.release()) live.block = take(request, size, live.pool);
  if (live.block == nullptr && request.borrowed) return true;
  if (live.block == nullptr)
    return fail_for_refusal(*request.label, size, live.pool != nullptr ? live.pool->refusal() : alloc::Refusal{size});
  if (live.pool == nullptr) past_pool_ += live.block->size;
  live.held = {.label = request.label, .requested = request.bytes, .allocated = live.block->size, .made_at = event_};
  for (RunListener* listener : options_.listeners) listener->on_allocate(live.held, request, shares);
  return true;
}

void GpuRun::free(const LiveBlock& live, bool replaced) {
  managed_.now -= live.managed;
  unsure_workspaces_.now -= live.may_be_more;
  if (live.block == nullptr) return;
  for (RunListener* listener : options_.listeners) listener->on_free(live.held, replaced);
  if (live.pool == nullptr) {
    past_pool_ -= live.block->size;
    upstream_.give_back(live.block);
  } else {
    live.pool->free(live.block);
  }
}

bool GpuRun::launch(const Kernel& kernel) {
  const driver::Result<Occupancy> occupancy = device_.occupancy(kernel);
  if (!succeeded(occupancy.status)) return false;
  std::vector<LiveBlock> scratch;
  bool ran = true;
  for (auto array = kernel.scratch.begin(); ran && array != kernel.scratch.end(); ++array) {
    const ScratchShares shares{occupancy.value.units(array->per), array->per};
    ran = allocate({.bytes = total_size(shares.count, array->bytes), .label = array->label}, scratch.emplace_back(),
                   shares);
  }
  if (ran) {
    libraries_.allow_for_kernel_variables();
    ran = succeeded(device_.launch(kernel));
  }
  if (ended()) return false;
  announce_reading();
  for (const LiveBlock& live : scratch) free(live, false);
  return ran;
}

bool GpuRun::perform(const Action& action) {
  return std::visit(Overloaded{
                        [&](const OpenContext&) { return open(true); },
                        [&](const SetLimit& set) { return succeeded(device_.set_limit(set.limit, set.bytes)); },
                        [&](const CreateStreams& streams) { return create_streams(streams.count); },
                        [&](const LoadLibrary& load) { return load_library(load); },
                        [&](const Allocate& block) { return allocate(block, entry_for(live_, block.id)); },
                        [&](const Launch& launched) {
                          if (!framework_.launch) return launch(*launched.kernel);
                          return launch(framework_.launch(*launched.kernel, card_.facts(), &stacks_label_));
                        },
                        [&](const Free& block) {
                          free(live_[index_of(block.id)], block.replaced);
                          return true;
                        },
                        [&](const Sync&) {
                          allocator_->sync();
                          side_pools_.sync();
                          return true;
                        },
                        [&](const Release&) {
                          allocator_->release();
                          side_pools_.release();
                          return true;
                        },
                    },
                    action);
}

bool GpuRun::perform_and_announce(const Action& action) {
  for (RunListener* listener : options_.listeners) listener->on_event(event_, *location_);
  const bool done = perform(action);
  announce_reading();
  return done;
}

void GpuRun::open_unused() {
  const StepLocation location{.action = "open every visible GPU"};
  location_ = &location;
  open(false);
  announce_reading();
  location_ = nullptr;
}

void GpuRun::announce_reading() {
  if (options_.listeners.empty()) return;
  const Count revision = device_.context() != nullptr ? device_.context()->revision() : 0;
  if (const std::pair state(revision, side_pools_.unused()); state != announced_state_) {
    announced_state_ = state;
    announced_overheads_ = overheads();
  }
  const Reading reading{.event = event_,
                        .location = *location_,
                        .used = device_.used(),
                        .allocated = allocated(),
                        .reserved = reserved(),
                        .overheads = announced_overheads_};
  for (RunListener* listener : options_.listeners) listener->on_reading(reading);
}

// Where the framework has a pool, that one's row has what these keep.
Overhead GpuRun::side_overhead() const {
  return {.row = {.name = "reserved but unused",
                  .category = "pool",
                  .kind = result::RowKind::unused_pool,
                  .bytes = framework_.allocator.pools ? 0 : side_pools_.unused(),
                  .arithmetic = "kept by the driver for graphs and for managed memory"},
          .above = side_pools_.uncertainty() + unsure_workspaces_.most};
}

OverheadsPtr GpuRun::overheads() const {
  const driver::Context* context = device_.context();
  driver::Charges charges = context != nullptr ? context->charges() : driver::Charges{};
  if (context != nullptr && context->heap())
    charges.at(static_cast<std::size_t>(driver::Part::heap)) = context->heap_charge();
  auto rows = std::make_shared<std::vector<Overhead>>();
  for (std::size_t part = 0; part < charges.size(); ++part)
    rows->push_back(overhead_of(static_cast<driver::Part>(part), charges.at(part)));
  rows->push_back(libraries_.libraries_overhead());
  rows->push_back(libraries_.framework_overhead());
  rows->push_back(side_overhead());
  return rows;
}

Outcome GpuRun::outcome() const {
  const driver::Context* context = device_.context();
  return {.failure = failure_,
          .ended_by = ended_by_,
          .heap_depends_on_order = context != nullptr && context->heap() && context->heap()->depends_on_order(),
          .dependence = device_.dependence(),
          .warnings = context != nullptr && !ended() ? context->warnings() : Names(),
          .managed = managed_.most};
}

}  // namespace vramplan::sim
