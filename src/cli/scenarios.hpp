#pragma once

#include "cli/model_options.hpp"
#include "cli/node_options.hpp"
#include "cli/output.hpp"
#include "plan/parallel.hpp"
#include "plan/scenario.hpp"

// What the commands that simulate share.
namespace vramplan::cli {

// The model operand, then the command's own options, then all the shared ones.
Options scenario_options(Option::Kind models, const Options& own);

// The same models on each card or node that was asked for.
std::vector<plan::Scenario> read_scenarios(const Arguments& arguments);

// `answer` for each scenario, on all cores.
template <typename Answer>
auto answer_each(const std::vector<plan::Scenario>& scenarios, Answer answer) {
  std::vector<decltype(answer(scenarios.front()))> answers(scenarios.size());
  plan::for_each_index(std::ssize(scenarios), [&](std::size_t index) { answers[index] = answer(scenarios[index]); });
  return answers;
}

template <typename Results, typename Test>
Exit exit_if_all(const Results& results, Test test) {
  return std::all_of(results.begin(), results.end(), test) ? Exit::yes : Exit::no;
}

}  // namespace vramplan::cli
