#include "plan/sweep.hpp"

#include "cli/scenarios.hpp"

namespace vramplan::cli {
namespace {

Exit run_sweep(const Arguments& arguments) {
  std::vector<plan::Axis> axes;
  for (const Argument& varied : arguments.all("vary")) axes.push_back(plan::Axis::parse(varied.text, varied.position));
  if (const std::vector<Argument>& allocators = arguments.all("allocator"); allocators.size() > 1) {
    Names kinds;
    for (const Argument& allocator : allocators) kinds.push_back(allocator.text);
    axes.push_back({"allocator", plan::Range::of(kinds), allocators.back().position});
  }
  if (axes.empty()) throw InputError("say what to vary", "for example, --vary batch=1..64");
  Progress progress("sweeping", std::chrono::seconds(1));
  const result::Sweep sweep = plan::sweep(read_scenarios(arguments), axes,
                                          [&](Count done, Count total) { progress.show(done, total, "cells"); });
  progress.clear();
  write_report(arguments, report::of_sweep(sweep));
  return exit_if_all(sweep.cells, [](const result::SweepCell& cell) { return !cell.failure; });
}

}  // namespace

Command sweep_command() {
  const Options own = {
      {"vary", Option::Kind::many, "P=RANGE", "A parameter, gpus or allocator, with 1..64, 8..64:8 or 1,2,4"},
      {"allocator", Option::Kind::many, kAllocatorOption.value_name, "The allocator; give several to compare them"},
      kLayersOption};
  return {"sweep", "Give a table of peaks over parameters, allocators and cards",
          "sweep stencil --vary n=128..768:64 --vary dtype=f32,f64 --device 12GB -o sweep.html",
          scenario_options(Option::Kind::operands, own), run_sweep};
}

}  // namespace vramplan::cli
