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

// The parameters that are a plan's sides, by their value. Those of one value are changed together.
std::map<Count, Names> sides_among_settings(const std::vector<Job>& jobs, const FftPlans& plans) {
  std::map<Count, Names> sides;
  for (const Job& job : jobs) {
    for (const Output& setting : job.settings()) {
      if (setting.number && setting.number->is_whole() && plans.sides.contains(setting.number->floor()))
        add_once(sides[setting.number->floor()], setting.name);
    }
  }
  return sides;
}

struct Resized {
  Scenario scenario;
  Names settings;
};

// A parameter that follows an earlier one, as `ny: n` does, needs no setting of its own.
Resized resized(const Scenario& scenario, const std::map<Count, Names>& sides, const std::map<Count, Count>& to) {
  Resized changed{scenario};
  for (const auto& [side, wanted] : to) {
    const std::string value = std::to_string(wanted);
    for (const std::string& name : sides.at(side)) {
      const auto has_followed = [&](const Job& job) {
        return std::ranges::any_of(job.settings(), [&](const Output& one) { return one.name == name && one.text == value; });
      };
      if (!changed.settings.empty() && std::ranges::any_of(changed.scenario.jobs(), has_followed)) continue;
      changed.scenario.set(name, value, typed_position(name, value));
      changed.settings.push_back(name + "=" + value);
    }
  }
  return changed;
}

// Moves each side in turn to the nearest at which the workspace is least.
std::optional<Resized> nearest_cheap(const Scenario& scenario, const std::map<Count, Names>& sides, Bytes workspace,
                                     Count direction) {
  std::map<Count, Count> chosen;
  for (const auto& [side, names] : sides) {
    std::map<Count, Count> tried = chosen;
    for (Count step = 1; step <= std::min(side / 4, kFurthestStep) && workspace > 0; ++step) {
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
  const std::map<Count, Names> sides = sides_among_settings(jobs, plans);
  for (const Count direction : {1, -1}) {
    const std::optional<Resized> cheap = nearest_cheap(scenario, sides, plans.workspace, direction);
    if (!cheap) continue;
    const result::Prediction after = cheap->scenario.predict(sim::Effort::required);
    const std::string settings = join(cheap->settings, ",");
    const auto is_outranked = [&](const model::Request& request) {
      return std::ranges::any_of(cheap->settings, [&](const std::string& one) {
        return std::ranges::count(request.own, one.substr(0, one.find('='))) > 0;
      });
    };
    tried.push_back({.change = fmt::format("use {}, where cuFFT's workspace is small", settings),
                     .after = Totals::of(after),
                     .cost = direction > 0 ? "a finer grid" : "a coarser grid",
                     .own_verdict = after.verdict});
    if (std::ranges::none_of(scenario.requests, is_outranked)) tried.back().to_try = {{"set", settings}};
  }
  return tried;
}

}  // namespace vramplan::plan
