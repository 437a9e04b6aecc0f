// Managed memory once kernels have touched all of it, as measured in tests/data/h100-graphs.tsv.
#include "alloc/pools.hpp"

namespace vramplan::alloc {
namespace {

constexpr Bytes kManagedPage = 2 * kMiB;
constexpr Bytes kManagedAlignment = 512;
constexpr Bytes kManagedBatch = 128 * kMiB;

// The driver takes pages from the card a batch at a time, and gives a block's own back when it is freed.
class Managed final : public Allocator {
 public:
  explicit Managed(Upstream& upstream) : upstream_(upstream) {}

  Block* allocate(Bytes size, int /*stream*/) override {
    size = round_up(size, size > kManagedPage / 2 ? kManagedPage : kManagedAlignment);
    const Bytes lacking = allocated_ + size - reserved_;
    if (lacking > 0 && !take(round_up(lacking, kManagedBatch)) && !take(round_up(lacking, kManagedPage)))
      return refuse(size);
    allocated_ += size;
    return blocks_.make(0, size);
  }

  void free(Block* block) override {
    allocated_ -= block->size;
    if (block->size >= kManagedPage) give_back(block->size);
    blocks_.discard(block);
  }

  void release() override { give_back((reserved_ - allocated_) / kManagedPage * kManagedPage); }

 private:
  bool take(Bytes size) {
    if (!upstream_.map(size)) return false;
    reserved_ += size;
    return true;
  }

  void give_back(Bytes size) {
    upstream_.unmap(size);
    reserved_ -= size;
  }

  Upstream& upstream_;
  BlockPool blocks_;
};

}  // namespace

AllocatorPtr make_managed(Upstream& upstream) { return std::make_unique<Managed>(upstream); }

}  // namespace vramplan::alloc
