// The allocation nodes of one CUDA graph, as worked out from tests/data/h100-graphs.tsv.
// A request takes the best fit among the holes that the graph has freed, or else new addresses, in steps of 32 MiB. A
// launch puts memory behind all of its addresses, and that stays until it is trimmed.
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "alloc/pools.hpp"

namespace vramplan::alloc {
namespace {

constexpr Bytes kGraphAlignment = 512;
constexpr Bytes kGraphStep = 32 * kMiB;

class GraphPool final : public Allocator {
 public:
  explicit GraphPool(Upstream& upstream) : upstream_(upstream) {}

  Block* allocate(Bytes size, int /*stream*/) override {
    size = round_up(size, kGraphAlignment);
    auto best = by_size_.lower_bound({size, kLowest});
    if (best == by_size_.end()) {
      const Bytes range = round_up(size, kGraphStep);
      if (!upstream_.map(range)) return refuse(range);
      reserved_ += range;
      best = add_hole(-reserved_, range);
    } else if (!freed_sizes_.empty() && !freed_sizes_.contains(size)) {
      doubted_ += size > kGraphStep ? round_up(size, kGraphStep) : size;
    }
    const auto [hole, address] = *best;
    remove_hole(address);
    if (hole > size) add_hole(address + size, hole - size);
    allocated_ += size;
    return blocks_.make(address, size);
  }

  void free(Block* block) override {
    Address start = block->address;
    Address end = block->end();
    allocated_ -= block->size;
    freed_sizes_.insert(block->size);
    blocks_.discard(block);
    if (holes_.contains(end)) end += remove_hole(end);
    if (const auto after = holes_.lower_bound(start); after != holes_.begin()) {
      const auto [address, size] = *std::prev(after);
      if (address + size == start) start -= remove_hole(address);
    }
    add_hole(start, end - start);
  }

  void release() override {
    if (allocated_ > 0) return;
    upstream_.unmap(std::exchange(reserved_, 0));
    holes_.clear();
    by_size_.clear();
  }

  // The driver does not always find the hole that this does, and then takes new addresses.
  [[nodiscard]] Bytes uncertainty() const override { return round_up(doubted_, kGraphStep); }

 private:
  using BySize = std::set<std::pair<Bytes, Address>>;
  static constexpr Address kLowest = std::numeric_limits<Address>::min();

  BySize::iterator add_hole(Address address, Bytes size) {
    holes_[address] = size;
    return by_size_.emplace(size, address).first;
  }

  // Returns its size.
  Bytes remove_hole(Address address) {
    const Bytes size = holes_.extract(address).mapped();
    by_size_.erase({size, address});
    return size;
  }

  Upstream& upstream_;
  BlockPool blocks_;
  std::map<Address, Bytes> holes_;  // addresses fall from 0, as the real ones fall
  BySize by_size_;
  std::set<Bytes> freed_sizes_;
  Bytes doubted_ = 0;  // the blocks that went into a hole which none of their size had left
};

}  // namespace

AllocatorPtr make_graph_pool(Upstream& upstream) { return std::make_unique<GraphPool>(upstream); }

}  // namespace vramplan::alloc
