// Entries in order of size, for finding a best fit. Nearly every simulated event changes one of these.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <vector>

#include "core/bytes.hpp"

namespace vramplan::alloc {

struct Block;

struct SizeKey {
  Bytes size = 0;
  std::int64_t tie = std::numeric_limits<std::int64_t>::min();  // orders those of one size

  bool operator<(const SizeKey& other) const { return size != other.size ? size < other.size : tie < other.tie; }
  bool operator==(const SizeKey&) const = default;
};

// Sizes fall into bins, four to each power of two, so that most searches look at one entry.
//
// A pointer to an entry lasts until the next change.
class SizeIndex {
 public:
  struct Entry {
    SizeKey key;
    Block* block = nullptr;

    bool operator<(const Entry& other) const { return key < other.key; }
  };

  // The key must not be there yet.
  void insert(const Entry& entry);
  // The key must be there.
  void erase(const SizeKey& key);

  // The first entry that is not below `key`, or null.
  [[nodiscard]] const Entry* first_from(const SizeKey& key) const;
  // Null if it is empty.
  [[nodiscard]] const Entry* last() const;
  // In order.
  [[nodiscard]] std::vector<Block*> blocks() const;

 private:
  // Nearly every change is to a bin's lowest entries, so those are in an array that ends with the lowest.
  class Bin {
   public:
    void insert(const Entry& entry);
    void erase(const SizeKey& key);
    [[nodiscard]] bool empty() const { return lowest_.empty(); }
    [[nodiscard]] const Entry* first_from(const SizeKey& key) const;
    // These two are for a bin that is not empty.
    [[nodiscard]] const Entry& first() const { return lowest_.back(); }
    [[nodiscard]] const Entry& last() const { return rest_.empty() ? lowest_.front() : *rest_.rbegin(); }
    void append_to(std::vector<Block*>& blocks) const;

   private:
    [[nodiscard]] bool is_among_rest(const SizeKey& key) const { return !rest_.empty() && lowest_.front().key < key; }
    [[nodiscard]] std::vector<Entry>::const_iterator first_below(const SizeKey& key) const;

    std::vector<Entry> lowest_;  // empty only if the rest is
    std::set<Entry> rest_;
  };

  static constexpr std::size_t kBins = 256;
  static constexpr std::size_t kBinsInWord = 64;

  // For a bin that has been made.
  [[nodiscard]] const Bin& bin(std::size_t number) const { return made_[places_[number] - 1U]; }
  // The first bin from `number` on that is not empty, or kBins.
  [[nodiscard]] std::size_t next_filled(std::size_t number) const;

  std::vector<Bin> made_;                                    // most indexes only ever use a few
  std::array<std::uint8_t, kBins> places_{};                 // of each bin in `made_`, counted from 1
  std::array<std::uint64_t, kBins / kBinsInWord> filled_{};  // a bit for each bin
};

}  // namespace vramplan::alloc
