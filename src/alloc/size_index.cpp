#include "alloc/size_index.hpp"

#include <algorithm>
#include <bit>

namespace vramplan::alloc {
namespace {

using Entry = SizeIndex::Entry;

constexpr std::size_t kLongestArray = 256;  // so that no change moves much

// The place of the highest bit, and then the two bits after it.
std::size_t bin_for(Bytes size) {
  const auto bits = static_cast<std::uint64_t>(size);
  const auto shift = static_cast<std::size_t>(std::bit_width(bits | 4U)) - 3;
  return 4 * shift + static_cast<std::size_t>(bits >> shift);
}

}  // namespace

std::vector<Entry>::const_iterator SizeIndex::Bin::first_below(const SizeKey& key) const {
  if (lowest_.empty() || !(lowest_.back().key < key)) return lowest_.end();
  return std::partition_point(lowest_.begin(), lowest_.end() - 1, [&](const Entry& one) { return !(one.key < key); });
}

void SizeIndex::Bin::insert(const Entry& entry) {
  if (is_among_rest(entry.key)) {
    rest_.insert(entry);
    return;
  }
  lowest_.insert(first_below(entry.key), entry);
  if (lowest_.size() < kLongestArray) return;
  const auto kept = lowest_.begin() + kLongestArray / 2;
  rest_.insert(lowest_.begin(), kept);
  lowest_.erase(lowest_.begin(), kept);
}

void SizeIndex::Bin::erase(const SizeKey& key) {
  if (is_among_rest(key)) {
    rest_.erase({key});
    return;
  }
  lowest_.erase(first_below(key) - 1);
  if (lowest_.empty() && !rest_.empty()) lowest_.push_back(rest_.extract(rest_.begin()).value());
}

const Entry* SizeIndex::Bin::first_from(const SizeKey& key) const {
  if (is_among_rest(key)) {
    const auto found = rest_.lower_bound({key});
    return found != rest_.end() ? &*found : nullptr;
  }
  const auto below = first_below(key);
  return below != lowest_.begin() ? &*(below - 1) : nullptr;
}

void SizeIndex::Bin::append_to(std::vector<Block*>& blocks) const {
  for (std::size_t at = lowest_.size(); at-- > 0;) blocks.push_back(lowest_[at].block);
  for (const Entry& entry : rest_) blocks.push_back(entry.block);
}

std::size_t SizeIndex::next_filled(std::size_t number) const {
  for (; number < kBins; number += kBinsInWord - number % kBinsInWord) {
    const std::uint64_t bits = filled_[number / kBinsInWord] >> (number % kBinsInWord);
    if (bits != 0) return number + static_cast<std::size_t>(std::countr_zero(bits));
  }
  return kBins;
}

void SizeIndex::insert(const Entry& entry) {
  const std::size_t number = bin_for(entry.key.size);
  if (places_[number] == 0) {
    made_.emplace_back();
    places_[number] = static_cast<std::uint8_t>(made_.size());
  }
  made_[places_[number] - 1U].insert(entry);
  filled_[number / kBinsInWord] |= std::uint64_t{1} << (number % kBinsInWord);
}

void SizeIndex::erase(const SizeKey& key) {
  const std::size_t number = bin_for(key.size);
  Bin& holder = made_[places_[number] - 1U];
  holder.erase(key);
  if (holder.empty()) filled_[number / kBinsInWord] &= ~(std::uint64_t{1} << (number % kBinsInWord));
}

const Entry* SizeIndex::first_from(const SizeKey& key) const {
  const std::size_t own = bin_for(key.size);
  if (const Entry* found = places_[own] != 0 ? bin(own).first_from(key) : nullptr) return found;
  const std::size_t larger = next_filled(own + 1);
  return larger < kBins ? &bin(larger).first() : nullptr;
}

const Entry* SizeIndex::last() const {
  for (std::size_t word = filled_.size(); word-- > 0;) {
    const auto width = static_cast<std::size_t>(std::bit_width(filled_[word]));
    if (width > 0) return &bin(word * kBinsInWord + width - 1).last();
  }
  return nullptr;
}

std::vector<Block*> SizeIndex::blocks() const {
  std::vector<Block*> all;
  for (std::size_t number = next_filled(0); number < kBins; number = next_filled(number + 1))
    bin(number).append_to(all);
  return all;
}

}  // namespace vramplan::alloc
