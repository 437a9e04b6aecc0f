#include "sim/gpu_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/id_pool.hpp"
#include "core/overloaded.hpp"

namespace vramplan::sim {

using device::Property;
using result::Failure;
using result::FailureKind;

GpuRun::GpuRun(const device::Profile& card, const Process& process, const alloc::Recipe& recipe, Room room,
               Detail detail)
    : card_(card),
      process_(process),
      recipe_(recipe),
      detail_(detail),
      memory_({room.total, room.free, process.overrides.page.value_or(card[Property::page]),
               process.overrides.alignment.value_or(card[Property::alignment]), recipe.real_addresses}),
      context_(card, process, recipe, memory_),
      taken_from_pool_(room.taken_from_pool),
      workspace_label_{process.labels, "cuBLAS workspace", "library"} {
  if (detail == Detail::timeline) timeline_.emplace();
}

bool GpuRun::passes(MaybeFailure failure) {
  if (!failure) return true;
  if (result::ends_run(failure->kind)) ended_by_ = failure->kind;
  if (!failure_) {
    failure_ = std::move(failure);
    failure_->at = {event_, place_->line, place_->describe()};
  }
  return false;
}

void GpuRun::open(bool used) {
  if (!passes(context_.open())) return;
  if (recipe_.stack_limit) passes(context_.set_limit({Limit::stack, *recipe_.stack_limit}));
  if (recipe_.heap_limit) passes(context_.set_limit({Limit::heap, *recipe_.heap_limit}));
  if (ended()) return;
  allocator_ = recipe_.make(memory_, card_.compute_capability.major);
  if (used && !passes(context_.load_libraries())) return;
  if (!process_.has_driver_calls && !allocator_->start(used)) {
    passes(refused("the pool", allocator_->refusal().wanted, allocator_->refusal()));
    return;
  }
  if (LiveBlock doubt;
      used && taken_from_pool_ > 0 && !allocate({.bytes = taken_from_pool_, .label = &workspace_label_}, doubt))
    return;
  const Bytes workspace = recipe_.cublas_workspace ? recipe_.cublas_workspace(card_.compute_capability.major) : 0;
  for (const Library library : process_.libraries) {
    LiveBlock for_good;
    if (library == Library::cublas && workspace > 0 &&
        !allocate({.bytes = workspace, .label = &workspace_label_}, for_good))
      return;
  }
}

void GpuRun::open_unused() {
  const Place place{0, "open every visible GPU", {}};
  place_ = &place;
  open(false);
  note_usage();
  place_ = nullptr;
}

Failure GpuRun::refused(std::string_view name, Bytes size, const alloc::Refusal& refusal) const {
  std::string reason = fmt::format("{} needs {}", name, format_bytes(size));
  reason += refusal.limit ? fmt::format(", and {}'s pool is limited to {}", recipe_.title, format_bytes(*refusal.limit))
                          : fmt::format(", and {} is free", format_bytes(memory_.left()));
  if (recipe_.pools && allocator_->reserved() > allocator_->allocated()) {
    reason += fmt::format("; the pool holds {}, of which {} is unused but in no block large enough",
                          format_bytes(allocator_->reserved()),
                          format_bytes(allocator_->reserved() - allocator_->allocated()));
  }
  if (!refusal.limit && round_up(refusal.wanted, memory_.layout().page) + memory_.layout().page <= memory_.left()) {
    reason += fmt::format("; {} keeps the rest back for its libraries", recipe_.title);
  } else if (!refusal.limit && refusal.wanted <= memory_.left()) {
    reason += fmt::format("; memory comes in pages of {}, and the last is never given out",
                          format_exact(memory_.layout().page));
  }
  return {refusal.limit ? FailureKind::pool_limit : FailureKind::out_of_memory, size, std::move(reason)};
}

bool GpuRun::allocate(const Allocate& request, LiveBlock& live, Count units, ScratchUnit unit) {
  Bytes size = request.bytes;
  if (request.pitched_rows > 0) {
    size = total_size(request.pitched_rows, round_up(size / request.pitched_rows, card_[Property::pitch_alignment]));
  }
  live.below_pool = request.below_pool && recipe_.pools;
  live.block = live.below_pool ? memory_.take(size) : allocator_->allocate(size, request.stream);
  if (live.block == nullptr) {
    return passes(refused(request.label->name, size, live.below_pool ? alloc::Refusal{size} : allocator_->refusal()));
  }
  if (live.below_pool) below_pool_ += live.block->size;
  if (detail_ != Detail::none) live.receipt = ledger_.add(request, live.block->size, units, unit);
  if (timeline_) timeline_->add(*request.label, live.block->size);
  return true;
}

void GpuRun::free(const LiveBlock& live, bool replaced) {
  if (detail_ != Detail::none) ledger_.remove(live.receipt, replaced);
  if (timeline_) timeline_->remove(live.receipt.label, live.receipt.allocated);
  if (!live.below_pool) return allocator_->free(live.block);
  below_pool_ -= live.block->size;
  memory_.give_back(live.block);
}

void GpuRun::launch(const Kernel& kernel) {
  const std::variant<Occupancy, InvalidLaunch> answer = occupancy_of(kernel, card_);
  if (const auto* reason = std::get_if<InvalidLaunch>(&answer)) {
    passes(Failure{FailureKind::invalid_launch, 0, *reason});
    return;
  }
  const auto& occupancy = std::get<Occupancy>(answer);
  std::vector<LiveBlock> scratch;
  for (const Scratch& array : kernel.scratch) {
    const Count units = occupancy.units(array.per);
    if (!allocate({.bytes = total_size(units, array.bytes), .label = array.label}, scratch.emplace_back(), units,
                  array.per))
      return;
  }
  if (!passes(context_.prepare(kernel, occupancy))) return;
  passes(context_.run_mallocs(kernel, occupancy));
  note_usage();
  for (const LiveBlock& live : scratch) free(live, false);
}

void GpuRun::apply(const Event& event, Count number) {
  if (ended()) return;
  place_ = event.place;
  event_ = number;
  used_in_event_ = 0;
  if (detail_ != Detail::none) ledger_.move_to(*place_);
  std::visit(Overloaded{
                 [&](const OpenContext&) { open(true); },
                 [&](const SetLimit& limit) { passes(context_.set_limit(limit)); },
                 [&](const CreateStreams& streams) { passes(context_.create_streams(streams.count)); },
                 [&](const Allocate& block) { allocate(block, entry_for(live_, block.id)); },
                 [&](const Free& block) { free(live_[index_of(block.id)], block.replaced); },
                 [&](const Launch& launched) { launch(*launched.kernel); },
                 [&](const Sync&) { allocator_->sync(); },
                 [&](const Release&) { allocator_->release(); },
             },
             event.action);
  note_usage();
}

void GpuRun::note_usage() {
  if (detail_ == Detail::none) return;
  const Bytes used = memory_.used();
  const Bytes allocated = (allocator_ ? allocator_->allocated() : 0) + below_pool_;
  const Bytes reserved = (allocator_ ? allocator_->reserved() : 0) + below_pool_;
  used_in_event_ = std::max(used_in_event_, used);
  if (timeline_) timeline_->note(event_, *place_, used, context_);
  peak_allocated_ = std::max(peak_allocated_, allocated);
  peak_reserved_ = std::max(peak_reserved_, reserved);
  if (std::pair(used, ledger_.requested()) <= std::pair(peak_.used, peak_.requested)) return;
  peak_.used = used;
  peak_.requested = ledger_.requested();
  peak_.allocated = allocated;
  peak_.reserved = reserved;
  peak_.event = event_;
  peak_.place = *place_;
  if (std::exchange(peak_.revision, context_.revision()) != context_.revision()) peak_.charges = context_.charges();
  ledger_.keep();
}

std::vector<result::Row> GpuRun::breakdown() const {
  std::vector<result::Row> rows = ledger_.kept_rows();
  for (const Context::Charge& charge : peak_.charges) {
    rows.push_back(charge.row.category == "heap" ? context_.heap_row() : charge.row);
  }
  const std::string page = format_exact(memory_.layout().page);
  if (recipe_.pools) {
    rows.push_back({"reserved but unused", "pool", peak_.reserved - peak_.allocated, std::nullopt,
                    fmt::format("{}'s pool holds {}, and {} of it is allocated", recipe_.title,
                                format_bytes(peak_.reserved), format_bytes(peak_.allocated))});
  }
  Bytes rest = peak_.used;
  for (const result::Row& row : rows) rest -= row.bytes;
  rows.push_back(
      {"partly used pages", "granularity", rest, std::nullopt, fmt::format("the driver gives out pages of {}", page)});
  std::erase_if(rows, [](const result::Row& row) { return row.bytes == 0; });
  return rows;
}

Outcome GpuRun::finish() const {
  result::Usage usage{peak_.used,
                      peak_.used,
                      peak_.used,
                      peak_allocated_,
                      peak_reserved_,
                      {peak_.event, peak_.place.line, peak_.place.describe()},
                      {peak_.requested, peak_.allocated - peak_.requested, peak_.reserved - peak_.allocated,
                       peak_.used - peak_.reserved},
                      breakdown(),
                      timeline_ && ended_by_ != FailureKind::out_of_memory ? timeline_->finish() : nullptr};
  // A part that is charged only after the peak could still make a higher one.
  for (const Context::Charge& charge : peak_.charges) usage.peak_low -= charge.below;
  for (const Context::Charge& charge : context_.charges()) usage.peak_high += charge.above;
  usage.peak_high += process_.uncertainty;
  return {std::move(usage),
          failure_,
          ended_by_,
          context_.heap() && context_.heap()->depends_on_order(),
          memory_.free_was_asked(),
          memory_.total_was_asked(),
          memory_.needed(),
          memory_.first_change(),
          ended() ? Names() : context_.warnings()};
}

}  // namespace vramplan::sim
