#include "alloc/size_index.hpp"

#include <random>

#include "alloc/block_pool.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

TEST_CASE("an index by size finds what a plain set finds, as it grows and shrinks to nothing") {
  std::mt19937_64 random(3);
  // Half are of a few near sizes, so that some bins grow long, and the rest are of every magnitude.
  const auto some_size = [&] {
    const std::uint64_t bits = random();
    return static_cast<Bytes>(bits % 2 == 0 ? 60 + random() % 8 : bits >> (2 + random() % 62));
  };
  alloc::SizeIndex index;
  std::set<alloc::SizeKey> plain;
  const auto check_from = [&](const alloc::SizeKey& key) {
    const auto expected = plain.lower_bound(key);
    const alloc::SizeIndex::Entry* found = index.first_from(key);
    REQUIRE((found == nullptr) == (expected == plain.end()));
    if (found != nullptr) REQUIRE(found->key.tie == expected->tie);
  };
  std::vector<alloc::Block> blocks(4000);
  for (alloc::Block& block : blocks) {
    block = {.size = some_size(), .tie = std::ssize(plain)};
    index.insert({block.key(), &block});
    plain.insert(block.key());
    check_from({some_size()});
  }
  CHECK(std::ranges::equal(index.blocks(), plain, {}, &alloc::Block::key));

  std::vector<alloc::SizeKey> keys(plain.begin(), plain.end());
  std::shuffle(keys.begin(), keys.end(), random);
  for (const alloc::SizeKey& key : keys) {
    REQUIRE(index.last()->key.tie == plain.rbegin()->tie);
    index.erase(key);
    plain.erase(key);
    check_from(key);
  }
  CHECK(index.last() == nullptr);
}

}  // namespace
}  // namespace vramplan::testing
