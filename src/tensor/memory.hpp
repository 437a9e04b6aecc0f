// The requests that tensors make of PyTorch's allocator.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "event/event.hpp"

namespace vramplan::tensor {

// Whoever turns the requests into events.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  // It chooses the block's id.
  virtual BlockId allocate(const Allocate& block) = 0;
  virtual void free(BlockId id) = 0;
  virtual void empty_cache() = 0;
  // Makes one more handle of a library.
  virtual void load(Library library) = 0;
};

class Memory;

// The block behind a tensor and its views.
class Storage {
 public:
  explicit Storage(Memory& memory) : memory_(memory) {}

  // FSDP gives a weight's block up, and takes another later, while autograd still holds the tensor.
  void release();
  void refill();

 private:
  friend class StoragePtr;

  Memory& memory_;
  Bytes bytes_ = 0;
  std::optional<BlockId> block_;
  int references_ = 0;
};

// A shared pointer whose last copy releases the block. Tensors come and go so often that std::shared_ptr's atomic count
// and its trips to the heap would be a fifth of a job's time. The memory must outlive it.
class StoragePtr {
 public:
  StoragePtr() = default;
  StoragePtr(Memory& memory, Bytes bytes, Shape shape);
  StoragePtr(const StoragePtr& other) : storage_(other.storage_) {
    if (storage_ != nullptr) ++storage_->references_;
  }
  StoragePtr(StoragePtr&& other) noexcept : storage_(std::exchange(other.storage_, nullptr)) {}
  StoragePtr& operator=(StoragePtr other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~StoragePtr() {
    if (storage_ != nullptr && --storage_->references_ == 0) retire();
  }

  [[nodiscard]] Storage* get() const { return storage_; }
  Storage* operator->() const { return storage_; }
  [[nodiscard]] bool is_shared() const { return storage_->references_ > 1; }

 private:
  void retire();

  Storage* storage_ = nullptr;
};

// Holds each free back until the next request, so that no destructor calls out, and so none can throw.
class Memory {
 public:
  explicit Memory(Allocator& allocator) : allocator_(allocator) {}

  // Nothing for an empty block, or while muted.
  std::optional<BlockId> allocate(Bytes bytes, Shape shape);
  void free_soon(BlockId id) { pending_.push_back(id); }
  void flush();
  void empty_cache();
  void load(Library library) { allocator_.load(library); }

  const Label* label = nullptr;  // of what is allocated from now on
  int stream = 0;
  bool muted = false;  // the code that runs is code that PyTorch would have left

 private:
  friend class StoragePtr;

  Allocator& allocator_;
  std::vector<BlockId> pending_;
  std::deque<Storage> storages_;
  std::vector<Storage*> unused_;
};

// Gives a variable another value until the end of a scope, as Python's `with` does.
template <typename Value>
class [[nodiscard]] With {
 public:
  With(Value& variable, std::type_identity_t<Value> value) : variable_(variable), before_(variable) {
    variable = value;
  }
  With(const With&) = delete;
  With& operator=(const With&) = delete;
  ~With() { variable_ = before_; }

 private:
  Value& variable_;
  Value before_;
};

}  // namespace vramplan::tensor
