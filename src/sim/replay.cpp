#include "sim/replay.hpp"

#include <fmt/format.h>

#include "sim/context.hpp"

namespace vramplan::sim {

using device::Property;

result::Replay replay(const Trace& trace, const AllocatorChoice& choice, const device::Profile& card, Bytes free) {
  const alloc::Recipe recipe = alloc::recipe_for(choice);
  if (trace.level == TraceLevel::driver && recipe.pools) {
    throw InputError(fmt::format("'{}' holds the driver calls that a pool made, so it cannot go through a pool again",
                                 trace.source->name),
                     "replay it with --allocator cuda");
  }
  CardMemory memory(
      {card[Property::capacity], free, card[Property::page], card[Property::alignment], recipe.real_addresses});
  const std::unique_ptr<alloc::Allocator> allocator = recipe.make(memory, card.compute_capability.major);
  result::Replay replayed{!recipe.driver_own, {}, recipe.warnings};
  if (!allocator->start(true)) {
    replayed.warnings.push_back(
        fmt::format("{} cannot take its first pool, so the real program would not start", recipe.title));
  }
  replayed.rows.reserve(trace.rows.size());
  std::vector<alloc::Block*> live(trace.block_count);
  for (const TraceRow& row : trace.rows) {
    bool granted = true;
    if (row.op == TraceOp::alloc && row.bytes > 0) {
      live[index_of(row.block)] = allocator->allocate(row.bytes, row.stream);
      granted = live[index_of(row.block)] != nullptr;
    } else if (row.op == TraceOp::free) {
      if (alloc::Block* block = std::exchange(live[index_of(row.block)], nullptr)) allocator->free(block);
    } else if (row.op == TraceOp::release) {
      allocator->release();
    } else if (row.op == TraceOp::sync) {
      allocator->sync();
    }
    replayed.rows.push_back({granted, allocator->allocated(), allocator->reserved()});
  }
  return replayed;
}

Bytes free_for_pool(const AllocatorChoice& choice, const device::Profile& card, Bytes occupied) {
  const alloc::Recipe recipe = alloc::recipe_for(choice);
  const Process process{choice};
  CardMemory memory({card[Property::capacity], card[Property::capacity] - occupied - card.system_reserve(),
                     card[Property::page], card[Property::alignment]});
  Context context(card, process, recipe, memory);
  return context.open() || context.load_libraries() ? 0 : memory.left();
}

}  // namespace vramplan::sim
