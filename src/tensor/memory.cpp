// Passes requests on, in the order in which they were made.
#include "tensor/memory.hpp"

namespace vramplan::tensor {

std::optional<BlockId> Memory::allocate(Bytes bytes, Shape shape) {
  if (bytes == 0 || muted) return std::nullopt;
  flush();
  return allocator_.allocate({.stream = stream, .bytes = bytes, .label = label, .shape = shape});
}

void Memory::flush() {
  for (const BlockId id : pending_) allocator_.free(id);
  pending_.clear();
}

void Memory::empty_cache() {
  flush();
  allocator_.empty_cache();
}

void Storage::release() {
  if (block_) memory_.free_soon(*block_);
  block_.reset();
}

void Storage::refill() {
  if (!block_) block_ = memory_.allocate(bytes_, {});
}

StoragePtr::StoragePtr(Memory& memory, Bytes bytes, Shape shape) {
  if (memory.unused_.empty()) memory.unused_.push_back(&memory.storages_.emplace_back(memory));
  storage_ = memory.unused_.back();
  storage_->block_ = memory.allocate(bytes, shape);
  storage_->bytes_ = bytes;
  storage_->references_ = 1;
  memory.unused_.pop_back();
}

void StoragePtr::retire() {
  storage_->release();
  storage_->memory_.unused_.push_back(storage_);
}

}  // namespace vramplan::tensor
