#include "alloc/block_pool.hpp"

#include <limits>

namespace vramplan::alloc {

Block* BlockPool::make(Address address, Bytes size) {
  if (spare_.empty()) return &blocks_.emplace_back(Block{address, size});
  Block* block = spare_.back();
  spare_.pop_back();
  *block = Block{address, size};
  return block;
}

BlockOrder::iterator BlockPool::enter(BlockOrder& order, BlockOrder::key_type key, Block* block) {
  if (spare_entries_.empty()) return order.emplace(key, block).first;
  BlockOrder::node_type entry = std::move(spare_entries_.back());
  spare_entries_.pop_back();
  entry.key() = key;
  entry.mapped() = block;
  return order.insert(std::move(entry)).position;
}

Block* FreeList::best_fit(Bytes size) const {
  const auto found = blocks_.lower_bound({size, std::numeric_limits<std::int64_t>::min()});
  return found == blocks_.end() ? nullptr : found->second;
}

std::vector<Block*> FreeList::whole_segments() const {
  std::vector<Block*> whole;
  for (const auto& [key, block] : blocks_) {
    if (block->is_whole_segment()) whole.push_back(block);
  }
  return whole;
}

Block* FreeList::insert(Block* block) {
  const std::int64_t tie = ties_ == Ties::lowest_address ? block->address : insertions_++;
  block->entry = pool_.enter(blocks_, {block->size, tie}, block);
  block->list = this;
  block->listed = true;
  if (clock_ != nullptr) block->stamp = *clock_;
  return block;
}

void FreeList::erase(Block* block) {
  pool_.leave(blocks_, block->entry);
  block->listed = false;
}

Block* FreeList::take(Block* block, Bytes size) {
  erase(block);
  if (size == block->size) return block;
  Block* rest = pool_.make(block->address + size, block->size - size);
  rest->previous = block;
  rest->next = block->next;
  rest->stamp = block->stamp;
  if (rest->next != nullptr) rest->next->previous = rest;
  block->next = rest;
  block->size = size;
  insert(rest);
  return block;
}

void FreeList::absorb_next(Block* block) {
  Block* absorbed = block->next;
  block->size += absorbed->size;
  block->next = absorbed->next;
  if (block->next != nullptr) block->next->previous = block;
  pool_.discard(absorbed);
}

Block* FreeList::give(Block* block) {
  if (holds(block->next)) {
    erase(block->next);
    absorb_next(block);
  }
  if (holds(block->previous)) {
    block = block->previous;
    erase(block);
    absorb_next(block);
  }
  return insert(block);
}

void FreeList::drop(Block* block) {
  erase(block);
  pool_.discard(block);
}

}  // namespace vramplan::alloc
