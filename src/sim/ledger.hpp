#pragma once

#include <array>
#include <vector>

#include "core/event.hpp"
#include "result/prediction.hpp"

namespace vramplan::sim {

// The live bytes under each label, now and as they were when `keep` was last called.
class Ledger {
 public:
  // What must be handed back with a block.
  struct Receipt {
    std::size_t label = 0;
    Bytes requested = 0;
    Bytes allocated = 0;
    Count round = 0;
  };

  // Follows the outermost loop, to tell which blocks are left from its earlier iterations.
  void move_to(const Place& place);

  // `units` and `unit` describe scratch: the block is that many threads' or blocks' shares.
  Receipt add(const Allocate& block, Bytes allocated, Count units = 0, ScratchUnit unit = ScratchUnit::thread);
  void remove(const Receipt& receipt, bool replaced);

  [[nodiscard]] Bytes requested() const { return requested_; }

  // Costs only as much as has changed since the last call.
  void keep();
  [[nodiscard]] std::vector<result::Row> kept_rows() const;

 private:
  static constexpr std::size_t kLongestShape = 7;

  // Allocated bytes that are counted only while `since` is current.
  struct Recent {
    Count since = -1;
    Bytes bytes = 0;

    [[nodiscard]] Bytes at(Count current) const { return since == current ? bytes : 0; }
    void add(Count current, Bytes change) { *this = {current, at(current) + change}; }
  };

  struct Tally {
    Count blocks = 0;
    Bytes requested = 0;
    Bytes allocated = 0;
    Recent in_loop;
    Recent in_round;
    // The latest block, for the row's arithmetic.
    Bytes size = 0;
    Count units = 0;
    ScratchUnit unit = ScratchUnit::thread;
    bool pitched = false;
    std::size_t shape_length = 0;
    std::array<Count, kLongestShape> shape{};
  };

  struct Account {
    const Label* label = nullptr;
    bool changed = false;
    bool reassigned = false;  // a later iteration has replaced one of its blocks
    Tally now;
    Tally kept;
  };

  Account& touch(std::size_t label);
  static std::string arithmetic(const Tally& tally);

  std::vector<Account> accounts_;
  std::vector<std::size_t> changed_;
  Bytes requested_ = 0;
  Place::Frame loop_;
  Count round_ = 0;       // goes up with each iteration of an outermost loop, and between loops
  Count loop_start_ = 0;  // the round in which that loop began
  Count kept_round_ = 0;
  Count kept_loop_start_ = 0;
};

}  // namespace vramplan::sim
