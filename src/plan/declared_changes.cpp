#include "plan/declared_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::plan {
namespace {

constexpr Count kMostRepeats = 256;

struct Declared {
  std::size_t job = 0;
  const model::AdvisedChange* change = nullptr;
};

// A scenario, and what has been done to it.
struct Variant {
  Scenario scenario;
  Settings settings;  // the last value of each
  std::vector<Declared> made;
  mutable std::optional<result::Prediction> quick;  // at Effort::verdict, once that has been asked for
};

// Nothing where the change does not apply.
std::optional<Variant> made_once(Variant variant, const Declared& declared) {
  try {
    const Settings settings = model::advised_settings(*declared.change, variant.scenario.requests[declared.job],
                                                      variant.scenario.node.facts());
    if (settings.empty()) return std::nullopt;
    variant.quick.reset();
    for (const Setting& setting : settings) {
      variant.scenario.set(setting.key, setting.value, setting.key_position);
      std::erase_if(variant.settings, [&](const Setting& earlier) { return earlier.key == setting.key; });
      variant.settings.push_back(setting);
    }
  } catch (const InputError&) {  // the model or the node forbids the value
    return std::nullopt;
  }
  if (variant.made.empty() || variant.made.back().change != declared.change) variant.made.push_back(declared);
  return variant;
}

// The change made once, twice, and so on.
std::vector<Variant> degrees_of(const Variant& start, const Declared& declared) {
  std::vector<Variant> degrees;
  while (std::ssize(degrees) < (declared.change->repeats ? kMostRepeats : 1)) {
    std::optional<Variant> next = made_once(degrees.empty() ? start : degrees.back(), declared);
    if (!next) break;
    degrees.push_back(std::move(*next));
  }
  return degrees;
}

bool is_enough(const Variant& variant) {
  try {
    variant.quick = variant.scenario.predict(sim::Effort::verdict);
    return variant.quick->simulated_verdict == result::Verdict::fits;
  } catch (const InputError&) {
    return false;
  }
}

// The first that is enough, or else the last.
const Variant& mildest(const std::vector<Variant>& degrees, const std::function<bool(const Variant&)>& suffices) {
  return *std::partition_point(degrees.begin(), degrees.end() - 1, std::not_fn(suffices));
}

// Each in turn, as far as it goes.
Variant made_in_full(Variant variant, std::span<const Declared> changes) {
  for (const Declared& declared : changes) {
    std::vector<Variant> degrees = degrees_of(variant, declared);
    if (!degrees.empty()) variant = std::move(degrees.back());
  }
  return variant;
}

// Models list their cheapest changes first, so it takes the shortest list that is enough, drops the costliest of
// those that can be spared, and then makes each of the rest only as far as it must be made.
std::optional<Variant> least_combination(const Variant& start, const std::vector<Declared>& all) {
  Variant so_far = start;
  bool found = false;
  for (auto next = all.begin(); next != all.end() && !found; ++next) {
    const std::size_t made_before = so_far.made.size();
    so_far = made_in_full(std::move(so_far), {next, 1});
    found = so_far.made.size() > std::max<std::size_t>(made_before, 1) && is_enough(so_far);
  }
  if (!found) return std::nullopt;

  std::vector<Declared> needed = so_far.made;
  for (std::size_t at = needed.size() - 1; at-- > 0 && needed.size() > 2;) {
    std::vector<Declared> fewer = needed;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
    if (is_enough(made_in_full(start, fewer))) needed = std::move(fewer);
  }

  Variant least = start;
  for (std::size_t at = 0; at < needed.size(); ++at) {
    const std::vector<Variant> degrees = degrees_of(least, needed[at]);
    const std::span rest = std::span(needed).subspan(at + 1);
    if (!degrees.empty())
      least = mildest(degrees, [&](const Variant& degree) { return is_enough(made_in_full(degree, rest)); });
  }
  return least;
}

// The most that is live, with what lies outside any pool.
Bytes most_in_use(const result::Prediction& prediction) {
  Bytes bytes = 0;
  for (const result::GpuPrediction& gpu : prediction.gpus)
    bytes = checked_add(bytes, gpu.usage.peak_allocated + gpu.usage.shares.outside);
  return bytes;
}

// With no more effort than its advice needs. Nothing if a pool would be spared only by the chance of where its holes
// fall, and that is not enough.
std::optional<result::Prediction> outcome_of(const Variant& variant, const std::vector<Job>& jobs,
                                             const result::Prediction& before) {
  const Scenario& scenario = variant.scenario;
  if (scenario.node.gpus.size() != before.gpus.size())  // so no saving is given
    return variant.quick ? *variant.quick : sim::predict(jobs, scenario.node, scenario.margin, sim::Effort::verdict);
  sim::Draft draft = sim::draft(jobs, scenario.node, scenario.margin, sim::Effort::required);
  const result::Prediction& after = draft.prediction();
  const bool frees_little = most_in_use(before) - most_in_use(after) < most_in_use(before) / 200;
  if (after.pooled && frees_little && after.simulated_verdict >= before.simulated_verdict) return std::nullopt;
  return draft.finish();
}

// Nothing if the model, the card or its system rules the change out, or if it is of no use.
std::optional<TriedChange> simulate(const Variant& variant, const result::Prediction& before) {
  const Scenario& scenario = variant.scenario;
  try {
    const std::vector<Job> jobs = scenario.jobs();
    if (std::ranges::any_of(jobs, [](const Job& job) { return !job.cannot_run.empty() && !job.lacks; }))
      return std::nullopt;
    Names texts;
    Names costs;
    for (const auto& [job, change] : variant.made) {
      texts.push_back(model::advised_text(*change, scenario.requests[job], scenario.node.facts()));
      if (!change->cost.empty()) add_once(costs, change->cost);
    }
    const std::optional<result::Prediction> after = outcome_of(variant, jobs, before);
    if (!after) return std::nullopt;
    TriedChange tried{.change = join(texts, "; "),
                      .after = Totals::of(*after),
                      .cost = join(costs, "; "),
                      .own_verdict = after->verdict};
    spell(variant.settings, scenario, tried);
    return tried;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<TriedChange> try_declared_changes(const Scenario& scenario, const result::Prediction& before,
                                              const Executor& executor) {
  std::vector<Declared> all;
  for (std::size_t job = 0; job < scenario.requests.size(); ++job) {
    for (const model::AdvisedChange& change : scenario.requests[job].model->advice) all.push_back({job, &change});
  }
  const Variant start{scenario};
  std::vector<std::optional<TriedChange>> outcomes(all.size());
  const auto try_alone = [&](std::size_t turn) {
    const std::size_t index = all.size() - 1 - turn;  // the costliest changes mostly take longest to simulate
    const std::vector<Variant> degrees = degrees_of(start, all[index]);
    if (!degrees.empty()) outcomes[index] = simulate(mildest(degrees, is_enough), before);
  };
  executor.for_each(all.size(), try_alone, nullptr);

  const auto fits = [](const auto& one) { return one && one->after.verdict == result::Verdict::fits; };
  if (std::ranges::none_of(outcomes, fits)) {
    if (const std::optional<Variant> together = least_combination(start, all))
      outcomes.push_back(simulate(*together, before));
  }
  std::vector<TriedChange> tried;
  for (std::optional<TriedChange>& one : outcomes) {
    if (one) tried.push_back(std::move(*one));
  }
  return tried;
}

}  // namespace vramplan::plan
