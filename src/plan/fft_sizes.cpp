#include "plan/fft_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace vramplan::plan {
namespace {

constexpr Count kEventsLookedAt = 20'000;  // plans are made early
constexpr Count kFurthestStep = 256;       // and a quarter of the side

struct FftPlans {
  Bytes workspace = 0;
  std::set<Count> sides;
};

FftPlans plans_of(const std::vector<Job>& jobs) {
  FftPlans plans;
  for (const Job& job : jobs) {
    Count events = 0;
    if (!job.traits.plans_ffts) continue;
    job.process(0).events([&](const Event& event) {
      if (const auto* block = std::get_if<Allocate>(&event.action); block != nullptr && block->most > 0) {
        plans.workspace = std::max(plans.workspace, block->bytes);
        plans.sides.insert(block->shape.sides.begin(), block->shape.sides.end());
      }
      return ++events < kEventsLookedAt;
    });
  }
  return plans;
}

Names settings_equal_to(const std::vector<Job>& jobs, Count value) {
  Names names;
  for (const Job& job : jobs) {
    for (const Output& setting : job.settings()) {
      if (setting.number == Number(value)) add_once(names, setting.name);
    }
  }
  return names;
}

struct Resized {
  Scenario scenario;
  Settings settings;
};

Resized resized(const Scenario& scenario, const std::map<Count, Names>& sides, const std::map<Count, Count>& to) {
  Resized changed{scenario};
  for (const auto& [side, wanted] : to) {
    const std::string value = std::to_string(wanted);
    for (const std::string& name : sides.at(side)) {
      changed.scenario.set(name, value, typed_position(name, value));
      changed.settings.push_back({name, value});
    }
  }
  return changed;
}

// The parameters that have a side's value, which are changed together; or just one, where the others follow it.
Names parameters_of_side(const Scenario& scenario, const std::vector<Job>& jobs, Count side) {
  Names names = settings_equal_to(jobs, side);
  for (const std::string& name : names) {
    try {
      const Scenario doubled = resized(scenario, {{side, {name}}}, {{side, 2 * side}}).scenario;
      if (settings_equal_to(doubled.jobs(), side).empty()) return {name};
    } catch (const InputError&) {  // the model forbids that size
    }
  }
  return names;
}

// Moves each side in turn to the nearest at which the workspace is least.
std::optional<Resized> nearest_cheap(const Scenario& scenario, const std::map<Count, Names>& sides, Bytes workspace,
                                     Count direction) {
  std::map<Count, Count> chosen;
  for (const auto& [side, names] : sides) {
    std::map<Count, Count> tried = chosen;
    for (Count step = 1; step <= std::min(side / 4, kFurthestStep) && workspace > 0 && !names.empty(); ++step) {
      tried[side] = side + direction * step;
      try {
        const Bytes smaller = plans_of(resized(scenario, sides, tried).scenario.jobs()).workspace;
        if (smaller > workspace / 2) continue;
        workspace = smaller;
        chosen = tried;
      } catch (const InputError&) {  // the model forbids this size
      }
    }
  }
  return chosen.empty() ? std::nullopt : std::optional(resized(scenario, sides, chosen));
}

}  // namespace

std::vector<TriedChange> try_fft_sizes(const Scenario& scenario, const std::vector<Job>& jobs) {
  std::vector<TriedChange> tried;
  const FftPlans plans = plans_of(jobs);
  if (plans.workspace == 0) return tried;
  std::map<Count, Names> sides;
  for (const Count side : plans.sides) sides[side] = parameters_of_side(scenario, jobs, side);
  for (const Count direction : {1, -1}) {
    const std::optional<Resized> cheap = nearest_cheap(scenario, sides, plans.workspace, direction);
    if (!cheap) continue;
    const result::Prediction after = cheap->scenario.predict(sim::Effort::required);
    tried.push_back({.change = fmt::format("use {}, where cuFFT's workspace is small", assignments(cheap->settings)),
                     .after = Totals::of(after),
                     .cost = direction > 0 ? "a finer grid" : "a coarser grid",
                     .own_verdict = after.verdict});
    spell(cheap->settings, scenario, tried.back());
  }
  return tried;
}

}  // namespace vramplan::plan
