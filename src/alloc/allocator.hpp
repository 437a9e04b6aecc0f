// The contract between every allocator and the driver beneath it.
#pragma once

#include <optional>

#include "alloc/block_pool.hpp"

namespace vramplan::alloc {

// All that an allocator knows of the driver.
class Upstream {
 public:
  virtual ~Upstream() = default;

  // cudaMalloc and cudaFree. Null is a refusal.
  virtual Block* take(Bytes size) = 0;
  virtual void give_back(Block* block) = 0;

  // Whole pages behind addresses that the caller manages.
  virtual bool map(Bytes size) = 0;
  virtual void unmap(Bytes size) = 0;

  // What is out through those four calls.
  [[nodiscard]] virtual Bytes taken() const = 0;

  // cudaMemGetInfo. Asking for either makes the rest of the run depend on it.
  virtual Bytes free_memory() = 0;
  virtual Bytes total_memory() = 0;
};

// A request that was turned down.
struct Refusal {
  Bytes wanted = 0;            // from the driver, or under the limit
  std::optional<Bytes> limit;  // the allocator's own, where that and not the card was the cause
};

class Allocator {
 public:
  virtual ~Allocator() = default;

  // What the framework takes before any request. `used` is false on a GPU that the process only sees.
  virtual bool start(bool /*used*/) { return true; }

  // `size` is above 0. Null is a refusal, after whatever the real allocator would try.
  virtual Block* allocate(Bytes size, int stream) = 0;
  virtual void free(Block* block) = 0;

  virtual void sync() {}
  virtual void release() {}

  // The sizes of the live blocks, which may be more than was asked for.
  [[nodiscard]] Bytes allocated() const { return allocated_; }
  // What it holds from the driver: the live blocks and the cache.
  [[nodiscard]] virtual Bytes reserved() const { return reserved_; }
  // How much more than that the real one may hold.
  [[nodiscard]] virtual Bytes uncertainty() const { return 0; }
  [[nodiscard]] const Refusal& refusal() const { return refusal_; }

 protected:
  Block* refuse(Bytes wanted, std::optional<Bytes> limit = std::nullopt) {
    refusal_ = {wanted, limit};
    return nullptr;
  }

  Bytes allocated_ = 0;
  Bytes reserved_ = 0;

 private:
  Refusal refusal_;
};

}  // namespace vramplan::alloc
