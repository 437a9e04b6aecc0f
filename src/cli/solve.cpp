#include "plan/solve.hpp"

#include "cli/scenarios.hpp"

namespace vramplan::cli {
namespace {

Exit run_solve(const Arguments& arguments) {
  const bool maximize = arguments.has("maximize");
  if (maximize == arguments.has("minimize"))
    throw InputError("give one of --maximize and --minimize", "for example, --maximize batch or --minimize gpus");
  const Argument& goal = *arguments.find(maximize ? "maximize" : "minimize");
  const plan::Axis axis = plan::Axis::parse(goal.text, goal.position);
  const std::vector<result::Solution> solutions = answer_each(
      read_scenarios(arguments), [&](const plan::Scenario& scenario) { return plan::solve(scenario, axis, maximize); });
  write_report(arguments, report::of_solutions(solutions));
  return exit_if_all(solutions, [](const result::Solution& solution) { return solution.value.has_value(); });
}

}  // namespace

Command solve_command() {
  const Options own = {{"maximize", Option::Kind::one, "P[=RANGE]", "The parameter, or gpus, to make as large as fits"},
                       {"minimize", Option::Kind::one, "P[=RANGE]", "The parameter, or gpus, to make as small as fits"},
                       kLayersOption};
  return {"solve", "Find the largest or smallest value of a parameter that fits",
          "solve stencil --maximize n --device 12GB --margin 5%", scenario_options(Option::Kind::operands, own),
          run_solve};
}

}  // namespace vramplan::cli
