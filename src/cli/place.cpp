#include "plan/place.hpp"

#include "cli/scenarios.hpp"

namespace vramplan::cli {
namespace {

Exit run_place(const Arguments& arguments) {
  const std::vector<result::Placement> placements = answer_each(read_scenarios(arguments), plan::place);
  write_report(arguments, report::of_placements(placements));
  return exit_if_all(placements, [](const result::Placement& placement) { return placement.complete(); });
}

}  // namespace

Command place_command() {
  return {"place", "Put jobs on a node's GPUs, around what is already there",
          "place starter fft stencil:n=384 --node busy-2080-ti", scenario_options(Option::Kind::operands, {}),
          run_place};
}

}  // namespace vramplan::cli
