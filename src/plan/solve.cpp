#include "plan/solve.hpp"

#include <fmt/format.h>

#include "model/parameters.hpp"
#include "plan/trial.hpp"

namespace vramplan::plan {
namespace {

constexpr Count kMaxGpusSought = 4096;
constexpr Count kLargestValueSought = Count{1} << 50;
constexpr std::size_t kMaxHolesListed = 8;

Range whole_nodes_in(const Axis& axis, Count gpus_per_node) {
  Names counts;
  for (Count index = 0; index < std::min(axis.range->size(), device::kMaxGpus); ++index) {
    const result::Value value = axis.range->at(index);
    if (value.number && value.number->is_whole() && value.number->floor() % gpus_per_node == 0)
      counts.push_back(value.text);
  }
  if (counts.empty())
    throw InputError(axis.position, fmt::format("the range has no whole number of nodes of {} GPUs", gpus_per_node));
  return Range::of(counts);
}

Range gpu_counts_of(const device::Node& node) {
  const Count step = std::max<Count>(node.gpus_per_node, 1);
  const Count most = node.is_uniform ? std::min(kMaxGpusSought, node.most_gpus) : std::ssize(node.gpus);
  return Range::between(Number(step), Number(std::max(most, step)), Number(step));
}

// The values to try, and what to call the end of them.
std::pair<Range, std::string> candidates(const Scenario& scenario, const Axis& axis, bool maximize) {
  if (axis.name != "gpus") static_cast<void>(scenario.find_parameter(axis.name, axis.position));
  if (axis.range) {
    const bool counts_nodes = axis.name == "gpus" && scenario.node.gpus_per_node > 1;
    return {counts_nodes ? whole_nodes_in(axis, scenario.node.gpus_per_node) : *axis.range, "the end of the range"};
  }
  if (axis.name == "gpus")
    return {gpu_counts_of(scenario.node), maximize ? "the most that are tried" : "the fewest there can be"};
  const auto [request, parameter] = scenario.find_parameter(axis.name, axis.position);
  const Names choices = model::spellings_of(parameter);
  if (!choices.empty() && !parameter.range) return {Range::of(choices), "the end of its choices"};
  const auto [least, most] = model::parameter_bounds(request, parameter, scenario.node.facts());
  if (!parameter.range && parameter.value && parameter.value->mentions().empty()) {
    const expr::Value usual = parameter.value->value({});
    if (!usual.is_number() || (!usual.number().is_whole() && usual.number() < Number(kKiB))) {
      throw InputError(axis.position, fmt::format("'{}' is not a whole number, so say which values to try", axis.name),
                       fmt::format("for example, {}=0.1..1:0.05", axis.name));
    }
  }
  return {located(axis.position,
                  [&, &least = least, &most = most] {
                    return Range::between(Number(least.value_or(Number(1)).ceil()),
                                          most.value_or(Number(kLargestValueSought)));
                  }),
          parameter.range             ? "the end of its `range`"
          : (maximize ? most : least) ? fmt::format("its `{}`", maximize ? "max" : "min")
                                      : "the end of what is tried"};
}

class Solver {
 public:
  Solver(const Scenario& scenario, const Axis& axis, bool maximize, const std::function<void()>& on_trial)
      : scenario_(scenario), axis_(axis), maximize_(maximize), on_trial_(on_trial) {
    std::tie(range_, end_name_) = candidates(scenario, axis, maximize);
    range_.sort();
  }

  result::Solution run() {
    const Found found = search(
        range_.size(), maximize_, [this](Count index) { return attempt(index); },
        axis_.range ? Patience::whole : Patience::limited);
    if (!simulated_) std::rethrow_exception(first_error_);
    result::Solution solution{.models = scenario_.model_names(),
                              .device = scenario_.node.name,
                              .parameter = axis_.name,
                              .maximized = maximize_};
    const bool blocked = found.blocker && !limits_.contains(*found.blocker);
    if (blocked) {
      solution.failing_value = range_.at(*found.blocker);
      solution.failing = at(*found.blocker).predict(sim::Effort::verdict);
    }
    if (!found.best) return solution;
    solution.value = range_.at(*found.best);
    solution.prediction = at(*found.best).predict(sim::Effort::full);
    if (found.safe) solution.safe_value = range_.at(*found.safe);
    solution.at_bound = !blocked;
    solution.is_exhaustive = !found.flat_from && !found.full_near && !found.is_coarse;
    if (!blocked) solution.bound = bound_of(found);
    for (const Count hole : found.holes) {
      if (solution.holes.size() < kMaxHolesListed) solution.holes.push_back(range_.at(hole));
    }
    solution.to_use = axis_.name == "gpus" ? result::OptionValue{"gpus", solution.value->text}
                                           : result::OptionValue{"set", axis_.name + "=" + solution.value->text};
    return solution;
  }

 private:
  // What ends the search, where no failure does.
  [[nodiscard]] std::string bound_of(const Found& found) const {
    if (found.flat_from) {
      return fmt::format("as far as is worth trying, since the peak does not grow with {} from {} to here", axis_.name,
                         range_.at(*found.flat_from).text);
    }
    if (found.full_near) {
      return fmt::format(
          "as far as is tried without a range, since each run is long; the peak's growth would fill the card near {} = "
          "{} (inferred)",
          axis_.name, range_.at(*found.full_near).text);
    }
    if (found.blocker) return limits_.at(*found.blocker);
    const bool at_end = *found.best == (maximize_ ? range_.size() - 1 : 0);
    return at_end ? end_name_ : "the last value that the model allows";
  }

  [[nodiscard]] Scenario at(Count index) const {
    Scenario changed = scenario_;
    changed.set(axis_.name, range_.at(index).text, axis_.position);
    return changed;
  }

  // A value with which the model makes no sense, such as one that leaves a size negative, is passed over like one that
  // it forbids. If that is so of every value, the first such error is the answer.
  Trial attempt(Count index) {
    try {
      const Trial trial = trial_of(at(index));
      simulated_ = true;
      if (on_trial_) on_trial_();
      return trial;
    } catch (const InputError& error) {
      if (!first_error_) first_error_ = std::current_exception();
      if (dynamic_cast<const LimitError*>(&error) != nullptr) {
        limits_[index] = fmt::format("the last that can be simulated ({})", error.what());
        return {Trial::Kind::past_limit};
      }
      // Any other error that comes this often, with no value working, is the model's and not the values'.
      const bool forbidden = dynamic_cast<const model::ForbiddenValue*>(&error) != nullptr;
      if (!simulated_ && ++refusals_ > (forbidden ? kMaxForbidden : kExhaustiveUpTo))
        std::rethrow_exception(first_error_);
      return {Trial::Kind::not_allowed};
    }
  }

  static constexpr Count kMaxForbidden = 100'000;

  const Scenario& scenario_;
  const Axis& axis_;
  bool maximize_;
  const std::function<void()>& on_trial_;
  Range range_;
  std::string end_name_;
  bool simulated_ = false;
  Count refusals_ = 0;
  std::exception_ptr first_error_;
  std::map<Count, std::string> limits_;
};

}  // namespace

result::Solution solve(const Scenario& scenario, const Axis& axis, bool maximize,
                       const std::function<void()>& on_trial) {
  // Otherwise any size would pass, by spilling.
  Scenario on_the_card = scenario;
  on_the_card.node.lets_managed_spill = false;
  return Solver(on_the_card, axis, maximize, on_trial).run();
}

}  // namespace vramplan::plan
