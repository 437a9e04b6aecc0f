#include "sim/assess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "event/event_log.hpp"
#include "sim/bracket.hpp"
#include "sim/steady_need.hpp"
#include "sim/trials.hpp"

namespace vramplan::sim {
namespace {

// What has been found out about one GPU so far.
struct GpuSearch {
  GpuAvailability available;
  Outcome real;                         // step 1's
  std::vector<result::Row> at_failure;  // of that run
  Bytes uncertainty = 0;                // how far that run's high bound is above its peak
  Trial shown;                          // the run whose breakdown is reported: step 1's, or else one with enough memory
  Bytes shown_free = 0;                 // what was free for it
  bool sizes_itself = false;            // it ran out, and its pool takes more when more is free
  std::optional<Bracket> bracket;       // step 3's
  bool fails_at_worst = false;          // step 4's
  std::optional<Bytes> resident;        // where it has managed memory, and passes with all of that on the host
};
using Searches = std::map<int, GpuSearch>;

// Step 1.
Searches run_as_it_is(const Trials& trials, const VisibleGpus& gpus) {
  Searches searches;
  for (auto& [gpu, trial] : trials.observe_as_it_is()) {
    GpuSearch& search = searches[gpu];
    search.available = gpus.availability(gpu);
    search.real = trial.outcome;
    search.uncertainty = trial.usage.peak_high - trial.usage.peak;
    search.at_failure = std::move(trial.usage.at_failure);
    search.shown = std::move(trial);
    search.shown_free = search.available.free;
  }
  return searches;
}

void try_evicting(const Trials& trials, Searches& searches) {
  TrialOptions evicting;
  for (const auto& [gpu, search] : searches) {
    if (search.real.managed == 0) continue;
    evicting[gpu] = trials.with_free(gpu, search.available.free);
    evicting[gpu].evicts_managed = true;
  }
  for (const auto& [gpu, trial] : trials.probe(evicting)) {
    if (!trial.outcome.failure) searches[gpu].resident = trial.outcome.dependence.needed;
  }
}

// Step 2.
void give_enough_memory(const Trials& trials, Searches& searches) {
  TrialOptions pending;
  for (const auto& [gpu, search] : searches) {
    if (search.real.ran_out()) pending[gpu] = trials.with_free(gpu, driver::kPlenty);
  }
  while (!pending.empty()) {
    for (auto& [gpu, trial] : trials.observe(pending)) {
      GpuSearch& search = searches[gpu];
      Bytes& free = pending[gpu].memory.free;
      if (trial.outcome.dependence.free_was_asked && !search.sizes_itself) {
        search.sizes_itself = true;
        free = std::max<Bytes>(2 * search.available.free, kGiB);
      } else if (!trial.outcome.ran_out()) {
        search.shown = std::move(trial);
        search.shown_free = free;
        pending.erase(gpu);
      } else if (free < driver::kPlenty) {
        free *= 2;
      } else if (search.sizes_itself && trial.outcome.failure->requested < driver::kPlenty / 4) {
        pending.erase(gpu);  // its pool leaves too little for the rest, however much there is
      } else {
        throw LimitError("overflow: the model's live buffers add up to more than can be counted");
      }
    }
  }
}

// What the driver and the framework take, which no shortage can reduce.
Bytes overheads_in(const result::Usage& usage) {
  Bytes bytes = usage.shares.outside;
  for (const result::Row& row : usage.breakdown) {
    if (row.kind == result::RowKind::granularity) bytes -= row.bytes;
  }
  return bytes;
}

Bracket first_bracket(const GpuSearch& search, bool borrows) {
  const driver::Dependence& dependence = search.shown.outcome.dependence;
  const result::Usage& usage = search.shown.usage;
  const Bytes surely_needed = borrows ? 0 : usage.shares.requested;
  Bracket bracket{.fails = search.real.ran_out() ? search.available.free : surely_needed,
                  .passes = search.shown_free,
                  .precision = (*search.available.card)[device::Property::page]};
  if (!dependence.free_was_asked) {
    bracket.fails = std::max(bracket.fails, surely_needed + overheads_in(usage));
    bracket.passes = dependence.needed;
  }
  return bracket;
}

void narrow(GpuSearch& search, Trial trial) {
  Bracket& bracket = *search.bracket;
  const Bytes tried = bracket.midpoint();
  const driver::Dependence& dependence = trial.outcome.dependence;
  if (trial.outcome.failure) {
    const bool same_with_more = !dependence.free_was_asked && dependence.first_change;
    bracket.fails = same_with_more ? *dependence.first_change - 1 : tried;
    return;
  }
  bracket.passes = dependence.free_was_asked ? tried : std::max(dependence.needed, bracket.fails + 1);
  // Such a pool fills whatever it is given, so the breakdown worth showing is that of the least which passes.
  if (search.sizes_itself) search.shown = std::move(trial);
}

// Step 3 begins. A GPU gets no bracket where more memory would not help.
void open_brackets(Searches& searches, bool borrows) {
  for (auto& [gpu, search] : searches) {
    if (!search.shown.outcome.failure) search.bracket = first_bracket(search, borrows);
  }
}

bool any_sizes_itself(const Searches& searches) {
  return std::any_of(searches.begin(), searches.end(), [](const auto& entry) { return entry.second.sizes_itself; });
}

// The rest of step 3.
void bisect(const Trials& trials, Searches& searches) {
  const bool observes = any_sizes_itself(searches);
  while (true) {
    TrialOptions midpoints;
    for (const auto& [gpu, search] : searches) {
      if (search.bracket && search.bracket->is_open())
        midpoints[gpu] = trials.with_free(gpu, search.bracket->midpoint());
    }
    if (midpoints.empty()) return;
    for (auto& [gpu, trial] : observes ? trials.observe(midpoints) : trials.probe(midpoints))
      narrow(searches[gpu], std::move(trial));
  }
}

// The end of step 3, for a process that borrows.
void allow_for_other_workspaces(const Trials& trials, const Process& process, Searches& searches) {
  Count events = 0;
  process.events([&](const Event& /*event*/) { return ++events > 0; });
  for (auto& [gpu, search] : searches) {
    if (!search.bracket) continue;
    Bytes& need = search.bracket->passes;
    need = steady_need(trials, gpu, need, search.shown.outcome.dependence.needed, events);
    search.bracket->fails = need - 1;
    search.fails_at_worst = !search.real.failure && need > search.available.free;
  }
}

// Step 4. Higher overheads and a smaller card leave less free, and a smaller card lowers any limit that is a share of
// it. `unknown_in_pool` is the part of the uncertainty that is of the model's requests, and so counts against a limit.
void try_the_worst(const Trials& trials, bool driver_own, Bytes unknown_in_pool, Searches& searches) {
  TrialOptions worst;
  for (auto& [gpu, search] : searches) {
    if (search.real.failure || search.fails_at_worst) continue;
    const driver::Dependence& dependence = search.real.dependence;
    const device::Figure& capacity = search.available.card->figure(device::Property::capacity);
    const Bytes free = search.available.worst_free - search.uncertainty;
    const bool sized_from_card =
        dependence.free_was_asked || (dependence.total_was_asked && capacity.low < capacity.value);
    const bool would_go_the_same = !sized_from_card && unknown_in_pool == 0 && dependence.needed <= free;
    if (would_go_the_same) continue;
    if (driver_own) {
      search.fails_at_worst = true;  // it has no way to make do with less
    } else {
      worst[gpu] = {.memory = {capacity.low, free + unknown_in_pool}, .taken_from_pool = unknown_in_pool};
    }
  }
  for (const auto& [gpu, trial] : trials.probe(worst)) searches[gpu].fails_at_worst = trial.outcome.failure.has_value();
}

// Step 3 for a process's only GPU, to be done later. It owns all that it needs but the card.
std::function<Bytes()> search_for_later(const Process& process, const framework::Framework& framework, int gpu,
                                        const GpuSearch& search) {
  GpuSearch start{.available = search.available, .bracket = search.bracket};
  return [process, framework, gpu, start] {
    const VisibleGpus gpus{.availability = [&](int /*gpu*/) { return start.available; }};
    Searches searches = {{gpu, start}};
    bisect(Trials(process, framework, gpus, false), searches);
    return searches[gpu].bracket->passes;
  };
}

// Once `required` is known.
void account_for_managed(const GpuSearch& search, Assessment& assessment) {
  const Bytes spilled = search.real.failure ? std::max<Bytes>(*assessment.required - search.available.free, 1) : 0;
  assessment.managed = {search.shown.outcome.managed, *search.resident, spilled};
  if (spilled == 0) return;
  if (spilled > search.available.host_room) {
    assessment.managed->spilled = 0;
    assessment.failure->reason +=
        search.available.host_room == 0
            ? "; managed memory does not go beyond the card here"
            : fmt::format("; the host has only {} for the {} of managed memory that would spill",
                          format_bytes(search.available.host_room), format_bytes(spilled));
    return;
  }
  assessment.failure.reset();
  assessment.usage.at_failure.clear();
  assessment.why_tight =
      fmt::format("{} of its managed memory spills to the host, which is many times slower", format_bytes(spilled));
}

Assessment assessment_of(GpuSearch search, const Process& process) {
  Assessment assessment{.usage = std::move(search.shown.usage),
                        .failure = search.real.failure,
                        .warnings = std::move(search.shown.outcome.warnings)};
  assessment.usage.at_failure = std::move(search.at_failure);
  Bytes& high = assessment.usage.peak_high;
  high = std::max(high, std::min(high + process.cache_uncertainty, search.available.free));  // a cache takes only that
  if (!search.shown.outcome.failure)
    assessment.required = search.bracket ? search.bracket->passes : search.shown.outcome.dependence.needed;
  if (search.fails_at_worst) {
    assessment.why_tight =
        fmt::format("it fails if the overheads{} are at their high bounds ({} more) and the card at its smallest",
                    process.uncertainty > 0 ? " and the model's own sizes" : "", format_bytes(search.uncertainty));
  } else if (search.real.heap_depends_on_order) {
    assessment.why_tight = "the heap holds these mallocs only if threads make them in a good order";
  }
  if (search.resident && assessment.required) account_for_managed(search, assessment);
  const driver::Dependence& dependence = search.real.dependence;
  if (!dependence.free_was_asked && !dependence.first_change)
    assessment.same_from = dependence.needed + search.uncertainty;
  return assessment;
}

}  // namespace

std::map<int, Assessment> assess(const Process& process, const framework::Framework& framework, const VisibleGpus& gpus,
                                 Effort effort) {
  const framework::AllocatorSpec& allocator = framework.allocator;
  // The driver's own allocators need exactly their peak.
  const bool bisects = effort >= Effort::required && !allocator.driver_own;
  Process repeated = process;
  if (bisects) repeated.events = logged(process.events);
  const Trials trials(repeated, framework, gpus, effort >= Effort::full);

  Searches searches = run_as_it_is(trials, gpus);
  try_evicting(trials, searches);
  const bool has_managed =
      std::ranges::any_of(searches, [](const auto& one) { return one.second.resident.has_value(); });
  if (effort >= Effort::peak || has_managed) give_enough_memory(trials, searches);
  if (bisects) open_brackets(searches, process.borrows);
  // A pool that sizes itself takes its breakdown from step 3, so that cannot wait.
  const bool may_wait = effort == Effort::sketch || effort == Effort::draft;
  const bool bisects_later = may_wait && !any_sizes_itself(searches) && !process.borrows && !has_managed;
  if (!bisects_later) bisect(trials, searches);
  if (bisects && process.borrows) allow_for_other_workspaces(trials, repeated, searches);
  try_the_worst(trials, allocator.driver_own, allocator.driver_own ? 0 : process.uncertainty, searches);

  std::map<int, Assessment> assessments;
  for (auto& [gpu, search] : searches) {
    std::function<Bytes()> later;
    if (search.bracket && search.bracket->is_open()) later = search_for_later(repeated, framework, gpu, search);
    assessments[gpu] = assessment_of(std::move(search), process);
    assessments[gpu].find_required = std::move(later);
  }
  return assessments;
}

}  // namespace vramplan::sim
