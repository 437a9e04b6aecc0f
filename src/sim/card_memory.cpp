#include "sim/card_memory.hpp"

#include <algorithm>

namespace vramplan::sim {

CardMemory::CardMemory(const Layout& layout) : layout_(layout) {
  if (layout.real_addresses) addresses_.emplace();
}

bool CardMemory::commit(Bytes size) {
  const Bytes needs = used_ + size + layout_.page;
  if (needs > layout_.free) {
    first_change_ = std::min(first_change_.value_or(needs), needs);
    return false;
  }
  used_ += size;
  needed_ = std::max(needed_, needs);
  return true;
}

bool CardMemory::map(Bytes size) {
  if (!commit(size)) return false;
  taken_ += size;
  return true;
}

void CardMemory::unmap(Bytes size) {
  uncommit(size);
  taken_ -= size;
}

Bytes CardMemory::free_memory() {
  free_was_asked_ = true;
  return left();
}

Bytes CardMemory::total_memory() {
  total_was_asked_ = true;
  return layout_.total;
}

Address CardMemory::place(Bytes size) {
  if (addresses_) return addresses_->place(size);
  const auto address = static_cast<Address>(next_address_ % static_cast<std::uint64_t>(4 * kPlenty));
  next_address_ += static_cast<std::uint64_t>(size);
  return address;
}

// A block larger than a page has pages of its own. Smaller ones share pages, by best fit.
alloc::Block* CardMemory::take(Bytes size) {
  size = round_up(size, layout_.alignment);
  if (size > layout_.page) {
    size = round_up(size, layout_.page);
    return map(size) ? blocks_.make(place(size), size) : nullptr;
  }
  alloc::Block* hole = shared_pages_.best_fit(size);
  if (hole == nullptr) {
    if (!map(layout_.page)) return nullptr;
    hole = shared_pages_.add_segment(place(layout_.page), layout_.page);
  }
  return shared_pages_.take(hole, size);
}

void CardMemory::give_back(alloc::Block* block) {
  const bool shared = block->size <= layout_.page;
  if (shared) block = shared_pages_.give(block);
  if (!block->is_whole_segment()) return;
  unmap(block->size);
  if (addresses_) addresses_->vacate(block->address);
  shared ? shared_pages_.drop(block) : blocks_.discard(block);
}

}  // namespace vramplan::sim
