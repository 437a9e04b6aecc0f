#include "cli/scenarios.hpp"

namespace vramplan::cli {

Options scenario_options(Option::Kind models, const Options& own) {
  Options all = combine({{model_operand(models)}, own});
  for (const Option& shared : combine({node_options(), model_options(), report_options()})) {
    if (std::none_of(own.begin(), own.end(), [&](const Option& option) { return option.name == shared.name; }))
      all.push_back(shared);
  }
  return all;
}

std::vector<plan::Scenario> read_scenarios(const Arguments& arguments) {
  const std::vector<model::Request> requests = read_requests(arguments);
  const Allowance margin = read_allowance(arguments, "margin");
  std::vector<plan::Scenario> scenarios;
  for (device::Node& node : read_nodes(arguments)) scenarios.push_back({requests, std::move(node), margin});
  return scenarios;
}

}  // namespace vramplan::cli
