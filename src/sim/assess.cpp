#include "sim/assess.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/event_tape.hpp"

namespace vramplan::sim {
namespace {

using result::FailureKind;
using Outcomes = std::map<int, Outcome>;
using FreeMemory = std::map<int, Bytes>;

bool ran_out(const Outcome& outcome) { return outcome.ended_by == FailureKind::out_of_memory; }

Bytes overheads_in(const result::Usage& usage) {
  Bytes bytes = usage.shares.outside;
  for (const result::Row& row : usage.breakdown) bytes -= row.category == "granularity" ? row.bytes : 0;
  return bytes;
}

// The least free memory that passes is above `fails` and at most `passes`.
struct Bracket {
  Bytes fails = 0;
  Bytes passes = 0;
  Bytes precision = 1;
};

// GPUs do not affect each other, so one pass over the events can try a different amount of memory on each.
class Assessor {
 public:
  Assessor(const Process& process, const alloc::Recipe& recipe, const Seating& seating, Effort effort)
      : process_(process), recipe_(recipe), seating_(seating), effort_(effort) {}

  std::map<int, Assessment> run() {
    real_ = simulate(nullptr, Purpose::shown);
    shown_ = real_;
    if (effort_ != Effort::verdict) give_enough_memory();
    if (effort_ == Effort::required || effort_ == Effort::full) find_required();
    const Outcomes worst = simulate_worst();
    std::map<int, Assessment> assessments;
    for (auto& [gpu, real] : real_) {
      Outcome& shown = shown_[gpu];
      Assessment& one = assessments[gpu];
      one.failure = real.failure;
      if (!shown.failure) one.required = brackets_.contains(gpu) ? brackets_[gpu].passes : shown.needed;
      if (real.heap_depends_on_order)
        one.doubt = "the heap holds these mallocs only if threads make them in a good order";
      if (worst.contains(gpu) && worst.at(gpu).failure) {
        one.doubt =
            fmt::format("it fails if the overheads{} are at their high bounds ({} more) and the card at its smallest",
                        process_.uncertainty > 0 ? " and the model's own sizes" : "", format_bytes(uncertainty(real)));
      }
      if (!real.free_was_asked && !real.first_change) one.same_from = real.needed + uncertainty(real);
      one.usage = std::move(shown.usage);
      one.warnings = std::move(shown.warnings);
    }
    return assessments;
  }

 private:
  enum class Purpose { probe, shown, worst };

  static Bytes uncertainty(const Outcome& outcome) { return outcome.usage.peak_high - outcome.usage.peak; }

  // The model's own uncertainty is of its requests, so it counts against a pool's limit too.
  [[nodiscard]] Bytes doubt_in_pool() const { return recipe_.pools && !recipe_.driver_own ? process_.uncertainty : 0; }

  [[nodiscard]] Room room_for(int gpu, const FreeMemory* amounts, Purpose purpose) const {
    const Seat seat = seating_.seat(gpu);
    const device::Figure& capacity = seat.card->figure(device::Property::capacity);
    const Bytes free = amounts != nullptr ? amounts->at(gpu) : seat.free;
    return purpose == Purpose::worst ? Room{capacity.low, free + doubt_in_pool(), doubt_in_pool()}
                                     : Room{capacity.value, free};
  }

  [[nodiscard]] Detail detail_for(Purpose purpose) const {
    return purpose != Purpose::shown ? Detail::none : effort_ == Effort::full ? Detail::timeline : Detail::breakdown;
  }

  // With `amounts`, only those GPUs and with that much free; without, every GPU that the process touches, as it is.
  [[nodiscard]] Outcomes simulate(const FreeMemory* amounts, Purpose purpose = Purpose::probe) const {
    std::map<int, GpuRun> runs;
    const auto start = [&](int gpu) -> GpuRun* {
      if (amounts != nullptr && !amounts->contains(gpu)) return nullptr;
      return &runs.try_emplace(gpu, *seating_.seat(gpu).card, process_, recipe_, room_for(gpu, amounts, purpose),
                               detail_for(purpose))
                  .first->second;
    };
    if (amounts != nullptr && amounts->empty()) return {};
    Count running = amounts != nullptr ? std::ssize(*amounts) : seating_.reachable;
    Count number = 0;
    process_.events([&](const Event& event) {
      const auto found = runs.find(event.gpu);
      GpuRun* run = found != runs.end() ? &found->second : start(event.gpu);
      if (run != nullptr && !run->ended()) {
        run->apply(event, number);
        if (run->ended()) --running;
      }
      ++number;
      return running > 0;
    });
    for (int gpu = 0; recipe_.opens_every_gpu && gpu < seating_.seen; ++gpu) {
      if (GpuRun* run = runs.contains(gpu) ? nullptr : start(gpu)) run->open_unused();
    }
    Outcomes outcomes;
    for (const auto& [gpu, run] : runs) outcomes[gpu] = run.finish();
    return outcomes;
  }

  // A pool that sizes itself from the free memory would swallow any amount, so that one is given twice as much at a
  // time.
  void give_enough_memory() {
    FreeMemory amounts;
    for (const auto& [gpu, real] : real_) {
      if (ran_out(real)) amounts[gpu] = kPlenty;
      enough_[gpu] = seating_.seat(gpu).free;
    }
    while (!amounts.empty()) {
      for (auto& [gpu, outcome] : simulate(&amounts, Purpose::shown)) {
        Bytes& amount = amounts[gpu];
        if (outcome.free_was_asked && amount == kPlenty && !doubling_.contains(gpu)) {
          amount = doubling_[gpu] = std::max<Bytes>(2 * enough_[gpu], kGiB);
        } else if (!ran_out(outcome)) {
          shown_[gpu] = std::move(outcome);
          enough_[gpu] = amount;
          amounts.erase(gpu);
        } else if (amount >= kPlenty) {
          throw LimitError("overflow: the model's live buffers add up to more than can be counted");
        } else {
          amount *= 2;
        }
      }
    }
  }

  // Bisection. A run shows over what range of free memory it would be the same, which narrows the bracket further.
  void find_required() {
    for (const auto& [gpu, shown] : shown_) {
      if (shown.failure || recipe_.driver_own) continue;
      const Seat seat = seating_.seat(gpu);
      const Bytes passes = shown.free_was_asked ? enough_[gpu] : shown.needed;
      // Nothing passes with less than the live blocks and the overheads, unless the pool sizes itself.
      const result::Shares& shares = shown.usage.shares;
      const Bytes least = shown.free_was_asked ? 0 : shares.requested + overheads_in(shown.usage);
      const Bytes fails = std::max(least, ran_out(real_[gpu]) ? seat.free : shares.requested);
      brackets_[gpu] = {fails, passes, (*seat.card)[device::Property::page]};
    }
    for (FreeMemory amounts = midpoints(); !amounts.empty(); amounts = midpoints()) {
      for (auto& [gpu, outcome] : simulate(&amounts, doubling_.empty() ? Purpose::probe : Purpose::shown))
        narrow(gpu, amounts[gpu], std::move(outcome));
    }
  }

  [[nodiscard]] FreeMemory midpoints() const {
    FreeMemory amounts;
    for (const auto& [gpu, bracket] : brackets_) {
      const Bytes width = bracket.passes - bracket.fails;
      if (width > bracket.precision) amounts[gpu] = bracket.fails + width / 2;
    }
    return amounts;
  }

  void narrow(int gpu, Bytes amount, Outcome outcome) {
    Bracket& bracket = brackets_[gpu];
    if (outcome.failure) {
      bracket.fails = outcome.free_was_asked ? amount : outcome.first_change.value_or(amount + 1) - 1;
      return;
    }
    bracket.passes = outcome.free_was_asked ? amount : std::max(outcome.needed, bracket.fails + 1);
    if (outcome.free_was_asked && ran_out(real_[gpu])) shown_[gpu] = std::move(outcome);
  }

  // Higher overheads and a smaller card leave less free, and a smaller card lowers any limit that is a share of it.
  [[nodiscard]] Outcomes simulate_worst() const {
    FreeMemory amounts;
    Outcomes known;
    for (const auto& [gpu, real] : real_) {
      const Bytes free = seating_.seat(gpu).worst_free - uncertainty(real);
      const device::Figure& capacity = seating_.seat(gpu).card->figure(device::Property::capacity);
      const bool sized_from_card = real.free_was_asked || (real.total_was_asked && capacity.low < capacity.value);
      if (real.failure || (!sized_from_card && doubt_in_pool() == 0 && real.needed <= free)) continue;
      if (recipe_.driver_own) {
        known[gpu].failure.emplace();
      } else {
        amounts[gpu] = free;
      }
    }
    known.merge(simulate(&amounts, Purpose::worst));
    return known;
  }

  const Process& process_;
  const alloc::Recipe& recipe_;
  const Seating& seating_;
  Effort effort_;
  Outcomes real_;
  Outcomes shown_;
  FreeMemory enough_;
  FreeMemory doubling_;
  std::map<int, Bracket> brackets_;
};

}  // namespace

std::map<int, Assessment> assess(const Process& process, const alloc::Recipe& recipe, const Seating& seating,
                                 Effort effort) {
  if (recipe.driver_own || effort < Effort::required) return Assessor(process, recipe, seating, effort).run();
  Process searched = process;
  searched.events = taped(process.events);
  return Assessor(searched, recipe, seating, effort).run();
}

}  // namespace vramplan::sim
