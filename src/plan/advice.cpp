#include "plan/advice.hpp"

#include <algorithm>

#include "plan/changes.hpp"
#include "plan/declared_changes.hpp"
#include "plan/fft_sizes.hpp"

namespace vramplan::plan {
namespace {

using result::FailureKind;
using result::Prediction;
using result::Verdict;

constexpr Bytes kLeastWaste = 256 * kMiB;       // and a quarter of the peak
constexpr Count kLongestRunForWaste = 200'000;  // events; a run that fits is not kept waiting for advice

bool wastes_much(const Scenario& scenario, const Prediction& prediction) {
  return std::any_of(prediction.gpus.begin(), prediction.gpus.end(), [&](const result::GpuPrediction& gpu) {
    if (gpu.usage.timeline && gpu.usage.timeline->points.back().event > kLongestRunForWaste) return false;
    Bytes waste = 0;
    for (const result::Row& row : gpu.usage.breakdown) {
      const bool unavoidable = row.kind == result::RowKind::context || row.kind == result::RowKind::framework ||
                               row.kind == result::RowKind::library;
      if (!unavoidable) waste += row.bytes - row.requested.value_or(0) + row.stale;
    }
    waste -= scenario.node.gpus[static_cast<std::size_t>(gpu.index)].card->idle_local_memory() * gpu.processes;
    return waste > std::max(gpu.usage.peak / 4, kLeastWaste);
  });
}

bool needs_advice(const Scenario& scenario, const Prediction& prediction, Advise when) {
  if (when == Advise::never) return false;
  return prediction.simulated_verdict != Verdict::fits ||
         (when == Advise::on_waste_too && wastes_much(scenario, prediction));
}

// Of what the run needs where that is the trouble, and otherwise of what it takes. None if the GPUs are others.
std::optional<Bytes> saving(const Totals& before, const Totals& after) {
  if (before.gpus != after.gpus) return std::nullopt;
  if (before.verdict != Verdict::fits && before.required && after.required) return *before.required - *after.required;
  return before.peak - after.peak;
}

// The better verdict comes first. Of a model's own changes that are enough, the cheapest does, which it lists first;
// of any others, the one that saves most.
std::vector<result::Advice> those_that_help(std::vector<TriedChange> tried, const Prediction& prediction) {
  const Totals before = Totals::of(prediction);
  const auto rank = [&](const TriedChange& one) {
    const bool keeps_its_place = one.own_verdict && one.after.verdict == Verdict::fits;
    return std::tuple(one.after.verdict, one.own_verdict.value_or(prediction.with_doubts(one.after.verdict)),
                      !keeps_its_place, keeps_its_place ? 0 : -saving(before, one.after).value_or(0));
  };
  std::ranges::stable_sort(tried, {}, rank);

  const Bytes least_saving = std::max(prediction.critical_gpu().usage.peak / 100, 2 * kMiB);
  std::vector<result::Advice> advice;
  for (TriedChange& one : tried) {
    const Totals& after = one.after;
    const std::optional<Bytes> saved = saving(before, after);
    // Memory that is saved does nothing for a run that fails for another reason.
    const bool lacks_memory = after.failure == FailureKind::out_of_memory ||
                              (after.failure == FailureKind::cannot_run && before.required && after.required);
    const bool saves = after.verdict == before.verdict && saved >= least_saving && (!after.failure || lacks_memory);
    if (after.verdict >= before.verdict && !saves) continue;
    advice.push_back({std::move(one.change), std::move(one.to_try), saved,
                      one.own_verdict.value_or(prediction.with_doubts(after.verdict)), std::move(one.cost)});
  }
  return advice;
}

}  // namespace

Prediction predict_and_advise(const Scenario& scenario, Advise when, const CardSource& cards,
                              const Executor& executor) {
  const std::vector<Job> jobs = scenario.logged_jobs();
  sim::Draft draft = sim::draft(jobs, scenario.node, scenario.margin);
  const bool is_needed = needs_advice(scenario, draft.prediction(), when);
  const bool looks_at_ffts = is_needed || when == Advise::on_waste_too;
  const std::vector<TriedChange> resized = looks_at_ffts ? try_fft_sizes(scenario, jobs) : std::vector<TriedChange>();
  if (resized.empty() && !is_needed) return draft.finish();

  std::optional<result::Advice> card;
  std::vector<TriedChange> tried;
  std::vector<TriedChange> declared;
  // The longest come first.
  std::vector<std::function<void()>> searches = {
      [&] { card = smallest_card(scenario, jobs, draft.prediction(), cards); },
      [&] { tried = try_changes(scenario, jobs, draft.prediction()); }};
  if (draft.prediction().simulated_verdict != Verdict::fits)
    searches.insert(searches.begin(), [&] { declared = try_declared_changes(scenario, draft.prediction(), executor); });
  if (draft.has_search_left()) searches.insert(searches.begin(), [&] { draft.search(); });
  executor.for_each(
      searches.size(), [&](std::size_t index) { searches[index](); }, nullptr);

  Prediction prediction = draft.finish();
  tried.insert(tried.end(), declared.begin(), declared.end());
  tried.insert(tried.end(), resized.begin(), resized.end());
  prediction.advice = those_that_help(std::move(tried), prediction);
  if (card) prediction.advice.push_back(std::move(*card));
  return prediction;
}

}  // namespace vramplan::plan
