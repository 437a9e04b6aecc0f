#include "sim/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/id_pool.hpp"

namespace vramplan::sim {

void Ledger::move_to(const Place& place) {
  const Place::Frame loop = place.outermost_loop();
  if (loop == loop_) return;
  const bool same_loop = loop.name.data() == loop_.name.data() && loop.iteration > loop_.iteration;
  ++round_;
  if (!same_loop) loop_start_ = round_;
  loop_ = loop;
}

Ledger::Account& Ledger::touch(std::size_t label) {
  Account& account = entry_for(accounts_, label);
  if (!std::exchange(account.changed, true)) changed_.push_back(label);
  return account;
}

Ledger::Receipt Ledger::add(const Allocate& block, Bytes allocated, Count units, ScratchUnit unit) {
  Account& account = touch(block.label->number);
  account.label = block.label;
  Tally& tally = account.now;
  ++tally.blocks;
  tally.requested += block.bytes;
  tally.allocated += allocated;
  tally.in_loop.add(loop_start_, allocated);
  tally.in_round.add(round_, allocated);
  tally.size = block.bytes;
  tally.units = units;
  tally.unit = unit;
  tally.pitched = block.pitched_rows > 0;
  tally.shape_length = block.shape.size() <= kLongestShape ? block.shape.size() : 0;
  std::copy_n(block.shape.begin(), tally.shape_length, tally.shape.begin());
  requested_ += block.bytes;
  return {block.label->number, block.bytes, allocated, round_};
}

void Ledger::remove(const Receipt& receipt, bool replaced) {
  Account& account = touch(receipt.label);
  Tally& tally = account.now;
  --tally.blocks;
  tally.requested -= receipt.requested;
  tally.allocated -= receipt.allocated;
  requested_ -= receipt.requested;
  if (receipt.round < loop_start_) return;
  tally.in_loop.add(loop_start_, -receipt.allocated);
  if (receipt.round == round_) {
    tally.in_round.add(round_, -receipt.allocated);
  } else if (replaced) {
    account.reassigned = true;
  }
}

void Ledger::keep() {
  for (const std::size_t label : changed_) {
    accounts_[label].kept = accounts_[label].now;
    accounts_[label].changed = false;
  }
  changed_.clear();
  kept_round_ = round_;
  kept_loop_start_ = loop_start_;
}

std::string Ledger::arithmetic(const Tally& tally) {
  if (tally.requested % tally.blocks != 0 || tally.requested / tally.blocks != tally.size) {
    return plural(tally.blocks, "block") + (tally.blocks > 1 ? " of mixed sizes" : "");
  }
  std::string text = format_exact(tally.size);
  if (tally.units > 0) {
    std::string unit(kScratchUnits[tally.unit]);
    std::replace(unit.begin(), unit.end(), '_', ' ');
    text = fmt::format("{} × {}", format_exact(tally.size / tally.units), plural(tally.units, unit));
  } else if (tally.shape_length > 0) {
    text.clear();
    for (std::size_t side = 0; side + 1 < tally.shape_length; ++side) text += with_commas(tally.shape.at(side)) + " × ";
    const Count bits = tally.shape.at(tally.shape_length - 1);
    text += bits % 8 == 0 ? format_exact(bits / 8) : plural(bits, "bit");
  }
  if (tally.blocks > 1)
    text = fmt::format(fmt::runtime(tally.shape_length > 0 ? "{} × ({})" : "{} × {}"), with_commas(tally.blocks), text);
  if (tally.pitched) text += ", rows padded";
  if (tally.allocated == tally.requested || tally.allocated % tally.blocks != 0) return text;
  return fmt::format("{}, {}rounded up to {}", text, tally.blocks > 1 ? "each " : "",
                     format_exact(tally.allocated / tally.blocks));
}

std::vector<result::Row> Ledger::kept_rows() const {
  std::vector<result::Row> rows;
  for (const Account& account : accounts_) {
    const Tally& tally = account.kept;
    if (tally.blocks == 0) continue;
    const Bytes stale = account.reassigned ? tally.in_loop.at(kept_loop_start_) - tally.in_round.at(kept_round_) : 0;
    rows.push_back(
        {account.label->name, account.label->category, tally.allocated, tally.requested, arithmetic(tally), "", stale});
  }
  return rows;
}

}  // namespace vramplan::sim
