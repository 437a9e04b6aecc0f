#include "event/digest.hpp"

#include <fmt/format.h>

#include "core/id_pool.hpp"
#include "core/overloaded.hpp"

namespace vramplan {

EventDigest::EventDigest(const AllocatorChoice& allocator) {
  mix_text(kAllocatorKinds[allocator.kind]);
  mix({release_threshold(allocator)});
}

void EventDigest::mix(std::initializer_list<std::int64_t> values) {
  for (const std::int64_t value : values) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      state_ = (state_ ^ ((static_cast<std::uint64_t>(value) >> shift) & 0xFFU)) * 0x100000001b3;
    }
  }
}

void EventDigest::mix_text(std::string_view text) {
  for (const char c : text) mix({c});
}

std::int64_t EventDigest::order_of(const Label* label) {
  return labels_.try_emplace(label, std::ssize(labels_)).first->second;
}

void EventDigest::mix_kernel(const Kernel& kernel) {
  for (const Count side : kernel.grid.value_or(Extent{{-1, -1, -1}}).sides) mix({side});
  for (const Count side : kernel.block.sides) mix({side});
  mix({kernel.threads.value_or(-1), kernel.stack, kernel.registers, kernel.shared, kernel.uses_printf ? 1 : 0,
       kernel.uses_assert ? 1 : 0});
  for (const HeapRequest& request : kernel.mallocs) {
    mix({'m', request.bytes, request.count, request.freed ? -1 : order_of(request.label)});
  }
  for (const Label* label : kernel.frees) mix({'f', order_of(label)});
  for (const Scratch& scratch : kernel.scratch) {
    mix({'s', scratch.bytes});
    mix_text(kScratchUnits[scratch.per]);
  }
}

void EventDigest::add(const Event& event) {
  if (std::holds_alternative<LoadLibrary>(event.action)) return;
  mix({event.gpu});
  std::visit(Overloaded{
                 [&](const OpenContext&) { mix({'O'}); },
                 [&](const SetLimit& set) {
                   mix({set.limit == Limit::stack ? 'K' : 'H', set.bytes});
                 },
                 [&](const CreateStreams& streams) {
                   mix({'T', streams.count});
                 },
                 [](const LoadLibrary&) {},
                 [&](const Allocate& block) {
                   entry_for(made_by_, block.id) = events_;
                   mix({block.pool == PoolId::none ? 'D' : 'A', block.bytes, block.pitched_rows, block.stream});
                   if (block.kind == MemoryKind::graph) mix({'P', static_cast<std::int64_t>(block.pool)});
                 },
                 [&](const Free& block) {
                   mix({'F', made_by_[index_of(block.id)]});
                 },
                 [&](const Launch& launch) {
                   mix({'L'});
                   mix_kernel(*launch.kernel);
                 },
                 [&](const Sync&) { mix({'S'}); },
                 [&](const Release&) { mix({'R'}); },
             },
             event.action);
  ++events_;
}

std::string EventDigest::hash() const { return fmt::format("{:016x}", state_); }

EventDigest digest_of(const Process& process) {
  EventDigest digest(process.allocator);
  process.events([&](const Event& event) {
    digest.add(event);
    return true;
  });
  return digest;
}

}  // namespace vramplan
