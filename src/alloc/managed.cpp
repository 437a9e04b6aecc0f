// Managed memory once kernels have touched all of it, as measured in tests/data/h100-graphs.tsv.
#include "alloc/pools.hpp"

namespace vramplan::alloc {
namespace {

constexpr Bytes kManagedPage = 2 * kMiB;
constexpr Bytes kManagedAlignment = 512;
constexpr Bytes kManagedTail = 64 * kKiB;  // what is left of a large block after its whole pages shares a page
constexpr Bytes kManagedBatch = 128 * kMiB;

// The driver takes pages from the card a batch at a time, and gives a block's own back when it is freed.
class Managed final : public Allocator {
 public:
  explicit Managed(Upstream& upstream) : upstream_(upstream) {}

  Block* allocate(Bytes size, int /*stream*/) override {
    size = round_up(size, size > kManagedPage / 2 ? kManagedTail : kManagedAlignment);
    const Bytes lacking = allocated_ + size - reserved_;
    if (lacking > 0 && !take(round_up(lacking, kManagedBatch)) && !take(round_up(lacking, kManagedPage)))
      return refuse(size);
    allocated_ += size;
    has_tails_ = has_tails_ || size % kManagedPage != 0;
    return blocks_.make(0, size);
  }

  void free(Block* block) override {
    allocated_ -= block->size;
    give_back(block->size / kManagedPage * kManagedPage);
    blocks_.discard(block);
  }

  void release() override { give_back((reserved_ - allocated_) / kManagedPage * kManagedPage); }

  // How well tails share pages is not known, and a few more pages can take another batch.
  [[nodiscard]] Bytes uncertainty() const override { return has_tails_ ? kManagedBatch : 0; }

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
  bool has_tails_ = false;
};

}  // namespace

AllocatorPtr make_managed(Upstream& upstream) { return std::make_unique<Managed>(upstream); }

}  // namespace vramplan::alloc
