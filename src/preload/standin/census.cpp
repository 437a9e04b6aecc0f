#include "preload/standin/census.hpp"

#include <algorithm>
#include <unordered_map>

VramplanCensus vramplan_census;

namespace vramplan::standin {
namespace {

constexpr Bytes kLargestSmallBlock = kMiB;                  // PyTorch keeps those in a pool of their own
constexpr std::uint64_t kDigestFactor = 1'099'511'628'211;  // FNV's prime

std::unordered_map<const void*, Bytes>& tagged_blocks() {
  static auto& all = *new std::unordered_map<const void*, Bytes>;
  return all;
}

}  // namespace

void count_block(const void* block, Bytes size, Bytes asked) {
  vramplan_census.allocated += size;
  vramplan_census.peak = std::max(vramplan_census.peak, vramplan_census.allocated);
  ++vramplan_census.blocks;
  if (asked > kLargestSmallBlock) {
    vramplan_census.sizes = vramplan_census.sizes * kDigestFactor + static_cast<std::uint64_t>(asked);
    vramplan_census.places = vramplan_census.places * kDigestFactor + reinterpret_cast<std::uintptr_t>(block);
  }
  if (!vramplan_census.tags) return;
  tagged_blocks()[block] = size;
  vramplan_census.tagged += size;
}

void count_free(const void* block, Bytes size) {
  vramplan_census.allocated -= size;
  --vramplan_census.blocks;
  untag(block, size);
}

void untag(const void* block, Bytes at_most) {
  const auto found = tagged_blocks().find(block);
  if (found == tagged_blocks().end() || found->second > at_most) return;
  vramplan_census.tagged -= found->second;
  tagged_blocks().erase(found);
}

}  // namespace vramplan::standin
