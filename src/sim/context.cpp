#include "sim/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "sim/library_cost.hpp"

namespace vramplan::sim {
namespace {

using device::Property;
using result::Failure;
using result::FailureKind;

// Measured on an H100 and an H200 (tests/data/h100-sweeps.tsv, heap-*).
constexpr Bytes kDefaultHeap = 8 * kMiB;
constexpr Bytes kSmallestHeap = 4 * kMiB;
constexpr Bytes kLargestHeap = 17'681'179'680;
constexpr Bytes kHeapLimitGrain = 64 * kKiB;

// A stream takes a block from each of two pools, of 512 KiB and 48 KiB on an H100. The context's own streams leave
// one slot free in the first, and use seven of the second's first page. Measured over 200 streams, one at a time.
constexpr Count kSpareLargeSlots = 1;
constexpr Count kUsedSmallSlots = 7;

std::string basis_of(const device::Figure& figure) { return std::string(device::kBases[figure.basis]); }

Context::Charge from_figure(std::string name, const device::Figure& figure, std::string arithmetic) {
  return {{std::move(name), "context", figure.value, std::nullopt, std::move(arithmetic), basis_of(figure)},
          figure.value - figure.low,
          figure.high - figure.value};
}

}  // namespace

Context::Context(const device::Profile& card, const Process& process, const alloc::Recipe& recipe, CardMemory& memory)
    : card_(card), process_(process), recipe_(recipe), memory_(memory) {}

// The old amount goes back before the new one is taken, as it does for local memory.
MaybeFailure Context::charge(Part part, Charge charge) {
  Charge& current = charges_.at(static_cast<std::size_t>(part));
  ++revision_;
  memory_.uncommit(std::exchange(current, {}).row.bytes);
  if (!memory_.commit(charge.row.bytes)) {
    return Failure{FailureKind::out_of_memory, charge.row.bytes,
                   fmt::format("{} needs {} ({}), and {} is free", charge.row.name, format_bytes(charge.row.bytes),
                               charge.row.arithmetic, format_bytes(memory_.left()))};
  }
  current = std::move(charge);
  return std::nullopt;
}

Bytes Context::local_memory(Bytes stack, Bytes runtime_stack) const {
  return device::local_memory(stack, card_[Property::stack_extra] + runtime_stack, card_[Property::local_threads],
                              memory_.layout().page);
}

MaybeFailure Context::open() {
  if (const std::optional<Bytes> overhead = process_.overrides.overhead) {
    return charge(Part::base, {{"context", "context", *overhead, std::nullopt, "the model's `overhead`", "given"}});
  }
  const device::Figure& base = card_.figure(Property::context_base);
  const std::string arithmetic = base.basis == device::Basis::inferred
                                     ? fmt::format("fitted for {} SMs", card_[Property::sms])
                                     : "the driver's own";
  if (MaybeFailure failure = charge(Part::base, from_figure("context", base, arithmetic))) return failure;
  return resize_local_memory(stack_, std::nullopt);
}

MaybeFailure Context::load_libraries() {
  // These costs were measured on one kind of card and one release, so either bound allows for as much again.
  result::Row row{"libraries", "library", 0, std::nullopt, "", "inferred"};
  std::set<Library> loaded;
  Names terms;
  for (const Library library : process_.libraries) {
    if (library == Library::cublas && recipe_.cublas_workspace) continue;
    const Bytes bytes = loaded.insert(library).second ? cost_of(library).first_handle : cost_of(library).further_handle;
    row.bytes += bytes;
    terms.push_back(fmt::format("{} {}", kLibraries[library], format_exact(bytes)));
  }
  row.arithmetic = join(terms, " + ");
  if (MaybeFailure failure = charge(Part::libraries, {row, row.bytes, row.bytes})) return failure;
  if (process_.overrides.overhead) return std::nullopt;
  alloc::Overhead own = recipe_.overhead;
  if (recipe_.cublas_workspace &&
      std::count(process_.libraries.begin(), process_.libraries.end(), Library::cublas) == 1) {
    own.usual -= cost_of(Library::cublas).further_handle;
    own.source = "measured on an H100 after a forward pass";
  }
  const result::Row framework{fmt::format("{} runtime", recipe_.title),
                              "framework",
                              own.usual,
                              std::nullopt,
                              fmt::format("kernels and handles outside the pool, {}", own.source),
                              "inferred"};
  if (MaybeFailure failure = charge(Part::framework, {framework, own.usual - own.low, own.high - own.usual}))
    return failure;
  return recipe_.kernels_assert ? call_runtime(kAssert) : std::nullopt;
}

MaybeFailure Context::resize_local_memory(Bytes stack, std::optional<Bytes> asked) {
  stack_ = round_up(stack, 16);
  result::Row row{"local memory",
                  "local_memory",
                  local_memory(stack_),
                  asked,
                  fmt::format("({} + {}) B × {} threads", with_commas(stack_),
                              with_commas(card_[Property::stack_extra]), with_commas(card_[Property::local_threads])),
                  basis_of(card_.figure(Property::stack_extra))};
  if (process_.overrides.overhead) {
    row.bytes = std::max<Bytes>(row.bytes - local_memory(device::kDefaultStack), 0);
    row.arithmetic += ", less what `overhead` covers";
  }
  charge(Part::runtime, {});
  const MaybeFailure failure = charge(Part::local_memory, {row});
  return failure ? failure : charge_runtime();
}

MaybeFailure Context::set_limit(const SetLimit& limit) {
  if (limit.limit == Limit::heap) {
    heap_limit_ = limit.bytes;
    return std::nullopt;
  }
  if (limit.bytes <= largest_stack(card_)) return resize_local_memory(limit.bytes, std::nullopt);
  return Failure{FailureKind::invalid_launch, limit.bytes,
                 fmt::format("a stack of {} for each thread is over the limit of {}", format_exact(limit.bytes),
                             format_exact(largest_stack(card_)))};
}

MaybeFailure Context::create_streams(Count count) {
  streams_ = recipe_.streams_at_once > 0 ? recipe_.streams_at_once : streams_ + count;
  const device::Figure& each = card_.figure(Property::stream);
  const auto large = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(each.value)));
  const Bytes page = memory_.layout().page;
  const Bytes bytes = round_up(std::max<Count>(streams_ - kSpareLargeSlots, 0) * large, page) +
                      std::max<Bytes>(round_up((streams_ + kUsedSmallSlots) * (each.value - large), page) - page, 0);
  return charge(
      Part::streams,
      {{"streams", "context", bytes, std::nullopt,
        fmt::format("{} × {}, in pages of {}", with_commas(streams_), format_bytes(each.value), format_exact(page)),
        basis_of(each)}});
}

MaybeFailure Context::call_runtime(const RuntimeCall& call) {
  if (deepest_call_ != nullptr && card_[deepest_call_->stack] >= card_[call.stack]) return std::nullopt;
  deepest_call_ = &call;
  return charge_runtime();
}

// Its stack is part of the one block of local memory, so the row is what that block grows by.
MaybeFailure Context::charge_runtime() {
  if (deepest_call_ == nullptr) return std::nullopt;
  const device::Figure& stack = card_.figure(deepest_call_->stack);
  const Bytes base = card_[deepest_call_->base];
  const auto total = [&](Bytes each) { return local_memory(stack_, each) - local_memory(stack_) + base; };
  const std::string arithmetic =
      fmt::format("{} more stack × {} threads + {}, for kernels that use {}", format_exact(stack.value),
                  with_commas(card_[Property::local_threads]), format_exact(base), deepest_call_->name);
  return charge(Part::runtime,
                from_figure("device runtime", {total(stack.value), total(stack.low), total(stack.high), stack.basis},
                            arithmetic));
}

Bytes Context::heap_size() const {
  return std::clamp(round_up(heap_limit_.value_or(kDefaultHeap), kHeapLimitGrain), kSmallestHeap, kLargestHeap);
}

result::Row Context::heap_row() const {
  // The driver adds less than 64 KiB of its own, so a limit of whole pages takes one more.
  result::Row row{
      "device heap", "heap", round_up(heap_size() + 1, memory_.layout().page), 0,
      fmt::format("the {}limit of {}, taken whole", heap_limit_ ? "" : "default ", format_exact(heap_size()))};
  if (heap_) {
    row.requested = heap_->most_asked();
    row.arithmetic += fmt::format("; mallocs fill {}", format_bytes(std::min(heap_->most_used(), heap_size())));
  }
  return row;
}

MaybeFailure Context::create_heap() {
  if (MaybeFailure failure = call_runtime(kMalloc)) return failure;
  if (MaybeFailure failure = charge(Part::heap, {heap_row()})) return failure;
  heap_.emplace(
      HeapShape{card_[Property::heap_slot], card_[Property::heap_block_header], card_[Property::heap_node_slots],
                card_[Property::heap_node_header], process_.overrides.heap_granularity},
      heap_size());
  return std::nullopt;
}

MaybeFailure Context::prepare(const Kernel& kernel, const Occupancy& occupancy) {
  // A module's own variables take a page (tests/data/h100-sweeps.tsv, module-plain), and a model does not list them.
  Bytes& above = charges_.at(static_cast<std::size_t>(Part::libraries)).above;
  above = std::max(above, memory_.layout().page);

  MaybeFailure failure;
  if (kernel.stack > stack_) failure = resize_local_memory(kernel.stack, kernel.stack * occupancy.resident_threads);
  if (!failure && kernel.uses_printf) failure = call_runtime(kPrintf);
  if (!failure && kernel.uses_assert) failure = call_runtime(kAssert);
  if (!failure && kernel.uses_heap() && !heap_) failure = create_heap();
  return failure;
}

MaybeFailure Context::run_mallocs(const Kernel& kernel, const Occupancy& occupancy) {
  if (!kernel.uses_heap()) return std::nullopt;
  const std::optional<HeapShortage> shortage = heap_->launch(kernel, occupancy.threads, occupancy.resident_threads);
  if (!shortage) return std::nullopt;
  const HeapRequest& request = shortage->request;
  std::string reason =
      fmt::format("malloc of {} for {} returns null: {} are wanted, each fills {} of the {} heap, and {} fit",
                  format_exact(request.bytes), request.label->name, plural(shortage->wanted, "block"),
                  format_exact(shortage->cost), format_exact(heap_size()), with_commas(shortage->granted));
  if (shortage->kept > 0) reason += fmt::format("; earlier launches never freed {}", format_bytes(shortage->kept));
  return Failure{FailureKind::heap_exhausted, request.bytes, std::move(reason)};
}

Names Context::warnings() const {
  if (!heap_limit_) return {};
  if (!heap_) return {"the heap limit takes no memory, because no kernel that is launched has a `malloc`"};
  if (*heap_limit_ >= kSmallestHeap && *heap_limit_ <= kLargestHeap) return {};
  return {fmt::format("the driver silently changes a heap limit of {} to {}", format_exact(*heap_limit_),
                      format_exact(heap_size()))};
}

}  // namespace vramplan::sim
