#include "sim/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace vramplan::sim {

void Ledger::on_event(Count number, const StepLocation& location) {
  const Round round = location.round();
  if (round == round_) return;
  began_.round = number;
  if (round.loop != round_.loop) began_.loop = number;
  round_ = round;
}

Ledger::Account& Ledger::account_to_change(const Label& label) {
  if (label.number >= accounts_.size()) accounts_.resize(label.number + 1);
  Account& account = accounts_[label.number];
  account.label = &label;
  for (std::size_t slot = 0; slot < kSlots; ++slot) {
    if (!std::exchange(account.changed.at(slot), true)) changed_.at(slot).push_back(label.number);
  }
  return account;
}

void Ledger::on_allocate(const HeldBlock& block, const Allocate& request, ScratchShares shares) {
  Tally& tally = account_to_change(*block.label).now;
  ++tally.blocks;
  tally.requested += block.requested;
  tally.allocated += block.allocated;
  tally.in_loop.add(began_.loop, block.allocated);
  tally.in_round.add(began_.round, block.allocated);
  requested_ += block.requested;

  tally.latest = {
      .size = block.requested, .shares = shares.count, .unit = shares.unit, .pitched = request.pitched_rows > 0};
  if (request.shape.sides.size() > kLongestShape) return;
  tally.latest.dimensions = static_cast<std::uint8_t>(request.shape.sides.size());
  tally.latest.element_bits = request.shape.element_bits;
  std::copy(request.shape.sides.begin(), request.shape.sides.end(), tally.latest.sides.begin());
}

void Ledger::on_free(const HeldBlock& block, bool replaced) {
  Account& account = account_to_change(*block.label);
  Tally& tally = account.now;
  --tally.blocks;
  tally.requested -= block.requested;
  tally.allocated -= block.allocated;
  requested_ -= block.requested;
  if (block.made_at < began_.loop) return;
  tally.in_loop.add(began_.loop, -block.allocated);
  if (block.made_at >= began_.round) {
    tally.in_round.add(began_.round, -block.allocated);
  } else if (replaced) {
    account.reassigned = true;
  }
}

void Ledger::keep(Slot slot) {
  const auto index = static_cast<std::size_t>(slot);
  for (const std::size_t number : changed_.at(index)) {
    Account& account = accounts_[number];
    account.kept.at(index) = account.now;
    account.changed.at(index) = false;
  }
  changed_.at(index).clear();
  kept_began_.at(index) = began_;
}

// "4 KiB × 256 threads", "128 × 64 × 4 B", or the size alone.
std::string Ledger::size_text(const LatestBlock& block) {
  if (block.shares > 0) {
    std::string unit(kScratchUnits[block.unit]);
    std::replace(unit.begin(), unit.end(), '_', ' ');
    return fmt::format("{} × {}", format_exact(block.size / block.shares), plural(block.shares, unit));
  }
  if (block.element_bits == 0) return format_exact(block.size);
  std::string text;
  for (const Count side : std::span(block.sides).first(block.dimensions)) text += with_commas(side) + " × ";
  return text +
         (block.element_bits % 8 == 0 ? format_exact(block.element_bits / 8) : plural(block.element_bits, "bit"));
}

std::string Ledger::arithmetic(const Tally& tally) {
  const LatestBlock& latest = tally.latest;
  if (tally.requested % tally.blocks != 0 || tally.requested / tally.blocks != latest.size)
    return plural(tally.blocks, "block") + (tally.blocks > 1 ? " of mixed sizes" : "");

  std::string text = size_text(latest);
  if (tally.blocks > 1 && latest.element_bits > 0) text = "(" + text + ")";
  if (tally.blocks > 1) text = fmt::format("{} × {}", with_commas(tally.blocks), text);
  if (latest.pitched) text += ", rows padded";
  if (tally.allocated == tally.requested || tally.allocated % tally.blocks != 0) return text;
  return fmt::format("{}, {}rounded up to {}", text, tally.blocks > 1 ? "each " : "",
                     format_exact(tally.allocated / tally.blocks));
}

std::vector<result::Row> Ledger::kept_rows(Slot slot) const {
  const auto index = static_cast<std::size_t>(slot);
  const Beginnings& began = kept_began_.at(index);
  std::vector<result::Row> rows;
  for (const Account& account : accounts_) {
    const Tally& tally = account.kept.at(index);
    if (tally.blocks == 0) continue;
    const Bytes from_earlier_rounds = tally.in_loop.since(began.loop) - tally.in_round.since(began.round);
    rows.push_back({.name = account.label->name,
                    .category = account.label->category,
                    .bytes = tally.allocated,
                    .requested = tally.requested,
                    .arithmetic = arithmetic(tally),
                    .stale = account.reassigned ? from_earlier_rounds : 0});
  }
  return rows;
}

}  // namespace vramplan::sim
