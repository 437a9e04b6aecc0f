// The live bytes under each label, now and as they were at two chosen moments.
#pragma once

#include <array>
#include <vector>

#include "sim/listener.hpp"

namespace vramplan::sim {

class Ledger final : public RunListener {
 public:
  enum class Slot : std::uint8_t { peak, fullest };

  // Follows the outermost loop, to tell which blocks are left from its earlier iterations.
  void on_event(Count number, const StepLocation& location) override;
  void on_allocate(const HeldBlock& block, const Allocate& request, ScratchShares shares) override;
  void on_free(const HeldBlock& block, bool replaced) override;

  [[nodiscard]] Bytes requested() const { return requested_; }

  // Chooses this moment. It costs only as much as has changed since the last.
  void keep(Slot slot);
  [[nodiscard]] std::vector<result::Row> kept_rows(Slot slot) const;

 private:
  static constexpr std::size_t kSlots = 2;
  static constexpr std::size_t kLongestShape = 6;  // that a row's arithmetic writes out

  // The numbers of the events with which the current outermost loop, and its current iteration, began. The stretch
  // between two loops counts as a loop of one iteration.
  struct Beginnings {
    Count loop = 0;
    Count round = 0;
  };

  // Bytes allocated since some beginning. They count as none once there is a newer one.
  struct SinceBeginning {
    Count beginning = -1;
    Bytes bytes = 0;

    [[nodiscard]] Bytes since(Count current) const { return beginning == current ? bytes : 0; }
    void add(Count current, Bytes change) { *this = {current, since(current) + change}; }
  };

  // For a row's arithmetic.
  struct LatestBlock {
    Bytes size = 0;
    Count shares = 0;  // of scratch
    ScratchUnit unit = ScratchUnit::thread;
    bool pitched = false;
    std::uint8_t dimensions = 0;
    Count element_bits = 0;  // 0 where no shape is shown
    std::array<Count, kLongestShape> sides{};
  };

  struct Tally {
    Count blocks = 0;
    Bytes requested = 0;
    Bytes allocated = 0;
    SinceBeginning in_loop;
    SinceBeginning in_round;
    LatestBlock latest;
  };

  struct Account {
    const Label* label = nullptr;
    std::array<bool, kSlots> changed{};  // since `keep`
    bool reassigned = false;             // a later iteration has replaced one of its blocks
    Tally now;
    std::array<Tally, kSlots> kept;
  };

  Account& account_to_change(const Label& label);
  static std::string size_text(const LatestBlock& block);
  static std::string arithmetic(const Tally& tally);

  std::vector<Account> accounts_;                         // by the labels' numbers
  std::array<std::vector<std::size_t>, kSlots> changed_;  // those numbers
  Bytes requested_ = 0;
  Round round_;
  Beginnings began_;
  std::array<Beginnings, kSlots> kept_began_;
};

}  // namespace vramplan::sim
