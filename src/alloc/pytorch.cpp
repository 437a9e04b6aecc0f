// PyTorch's native caching allocator. The sizes and the order of retries follow CUDACachingAllocator.cpp.
#include <algorithm>
#include <bit>

#include <array>
#include <map>
#include "alloc/expandable.hpp"
#include "alloc/pools.hpp"
#include "alloc/segment_pool.hpp"

namespace vramplan::alloc {
namespace {

constexpr Bytes kSmallestBlock = 512;
constexpr Bytes kLargestSmall = kMiB;
constexpr Bytes kSmallSegment = 2 * kMiB;
constexpr Bytes kOwnSegmentFrom = 10 * kMiB;

class PyTorch final : public SegmentPool {
 public:
  PyTorch(Upstream& upstream, const PyTorchConfig& config) : SegmentPool(upstream), config_(config) {
    if (config.memory_fraction < 1) cap_ = share_of(config.memory_fraction, upstream.total_memory());
  }

  Block* allocate(Bytes size, int stream) override {
    size = rounded(size);
    const bool small = size <= kLargestSmall;
    Pool& pool = pool_for(small, stream);
    if (!small) ++large_searches_;
    Block* block = search(pool, size);
    if (block == nullptr) {
      collect_garbage();
      block = obtain(pool, size);
    }
    if (block == nullptr && drop_oversize(pool, size)) block = obtain(pool, size);
    if (block == nullptr) {
      release();
      block = obtain(pool, size);
    }
    if (block == nullptr) return nullptr;
    const Bytes rest = block->size - size;
    const bool split = small || config_.expandable ? rest >= kSmallestBlock : !oversize(size) && rest > kLargestSmall;
    return hand_out(block, split ? size : block->size);
  }

  void release() override {
    for (auto& [key, pool] : pools_) {
      if (key.second >= kStreamsOfPool) continue;
      if (config_.expandable) {
        pool.ranges.shrink(upstream_, reserved_);
      } else {
        drop_whole_segments(pool.free);
      }
    }
  }

 private:
  // The small or the large blocks of one stream.
  struct Pool {
    Pool(BlockPool& blocks, const Count& clock, Bytes page)
        : free(blocks, Ties::lowest_address, &clock), ranges(blocks, free, page) {}
    FreeList free;
    ExpandableRanges ranges;
  };

  Pool& pool_for(bool small, int stream) {
    Pool*& usual = default_stream_.at(small ? 1 : 0);
    if (stream == 0 && usual != nullptr) return *usual;
    Pool& pool =
        pools_.try_emplace({small, stream}, blocks_, large_searches_, small ? kSmallSegment : config_.large_segment)
            .first->second;
    if (stream == 0) usual = &pool;
    return pool;
  }

  [[nodiscard]] bool oversize(Bytes size) const { return config_.max_split && size >= *config_.max_split; }

  [[nodiscard]] Bytes rounded(Bytes size) const {
    const int power = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))) - 1;
    const Count divisions = config_.divisions.at(static_cast<std::size_t>(std::clamp(power - 20, 0, 15)));
    return round_up(
        size, divisions > 1 && size > kSmallestBlock * divisions ? (Bytes{1} << power) / divisions : kSmallestBlock);
  }

  [[nodiscard]] Block* search(const Pool& pool, Bytes size) const {
    Block* block = pool.free.best_fit(size);
    if (block == nullptr) return nullptr;
    // Spare the blocks that can still grow.
    while (config_.expandable) {
      Block* larger = pool.free.after(*block);
      if (larger == nullptr || pool.ranges.reach(*larger) >= pool.ranges.reach(*block)) break;
      block = larger;
    }
    if (!oversize(size)) return oversize(block->size) ? nullptr : block;
    return block->size < size + config_.non_split_rounding.value_or(config_.large_segment) ? block : nullptr;
  }

  Block* obtain(Pool& pool, Bytes size) {
    const Bytes segment = size <= kLargestSmall    ? kSmallSegment
                          : size < kOwnSegmentFrom ? config_.large_segment
                                                   : round_up(size, kSmallSegment);
    if (!config_.expandable) return grow(pool.free, segment, cap_);
    if (cap_ && reserved_ + segment > *cap_) return refuse(segment, cap_);
    Block* block = pool.ranges.expand(upstream_, size, reserved_);
    return block != nullptr ? block : refuse(segment);
  }

  // Each round drops every free large segment that has been idle for at least the mean time.
  void collect_garbage() {
    if (!config_.garbage_threshold || !cap_ || config_.expandable) return;
    const Bytes goal = share_of(*config_.garbage_threshold, *cap_);
    if (reserved_ <= goal) return;
    std::vector<Block*> idle;
    for (const auto& [key, pool] : pools_) {
      if (key.first || key.second >= kStreamsOfPool) continue;
      for (Block* segment : pool.free.whole_segments()) idle.push_back(segment);
    }
    while (!idle.empty() && reserved_ > goal) {
      Count stamps = 0;
      for (const Block* segment : idle) stamps += segment->stamp;
      const Count count = std::ssize(idle);
      const auto old = std::stable_partition(idle.begin(), idle.end(),
                                             [&](const Block* one) { return one->stamp * count > stamps; });
      std::for_each(old, idle.end(), [this](Block* segment) { drop(segment); });
      idle.erase(old, idle.end());
    }
  }

  // Oversize blocks are never split, so each free one is a whole segment. True if enough was released.
  bool drop_oversize(Pool& pool, Bytes size) {
    if (!config_.max_split || config_.expandable) return false;
    Bytes wanted = std::max(size, *config_.max_split);
    while (wanted > 0 && pool.free.largest() != nullptr) {
      Block* block = pool.free.best_fit(std::max(size, *config_.max_split));
      if (block == nullptr) block = pool.free.largest();
      if (!oversize(block->size) || !block->is_whole_segment()) break;
      wanted -= block->size;
      drop(block);
    }
    return wanted <= 0;
  }

  PyTorchConfig config_;
  std::optional<Bytes> cap_;
  Count large_searches_ = 0;  // the clock by which free blocks age
  std::map<std::pair<bool, int>, Pool> pools_;
  std::array<Pool*, 2> default_stream_{};
};

}  // namespace

AllocatorPtr make_pytorch(Upstream& upstream, const PyTorchConfig& config) {
  return std::make_unique<PyTorch>(upstream, config);
}

}  // namespace vramplan::alloc
