// predict, solve, sweep, split and place: the commands that simulate models on cards.
#include <algorithm>

#include "commands/console.hpp"
#include "commands/shared_options.hpp"
#include "engine/engine.hpp"

namespace vramplan::commands {
namespace {

const Option kLayersOption{"layers", Option::Kind::one, "N,N,...", "How many layers each GPU owns (default: even)"};

Options planning_options(Option::Kind models, const Options& own) {
  return combine({{model_operand(models)}, own, machine_options(), program_options(), report_options()});
}

template <typename Results, typename Test>
Exit yes_if_all(const Results& results, Test test) {
  return std::all_of(results.begin(), results.end(), test) ? Exit::yes : Exit::no;
}

Exit run_predict(const Arguments& arguments, Console& console) {
  const engine::PredictRequest request{program_of(arguments), machines_of(arguments), !arguments.has("no-advice")};
  const auto answer = engine::predict(request, console.environment());
  console.write_report(answer);
  const result::Verdict worst = arguments.has("strict") ? result::Verdict::fits : result::Verdict::tight;
  return yes_if_all(answer.result, [&](const result::Prediction& one) { return one.verdict <= worst; });
}

Command predict_command() {
  const Options own = {kLayersOption, kStrictOption, kNoAdviceOption};
  return {.name = "predict",
          .summary = "Say whether a model fits, with its peak and where the memory goes",
          .example = "predict neuroevolution --device gtx-1650 --device 12GB --set population=600",
          .options = planning_options(Option::Kind::operands, own),
          .run = run_predict};
}

Exit run_solve(const Arguments& arguments, Console& console) {
  const engine::SolveRequest request{.program = program_of(arguments),
                                     .machines = machines_of(arguments),
                                     .maximize = arguments.last("maximize"),
                                     .minimize = arguments.last("minimize")};
  console.show_progress("solving", std::chrono::seconds(2));
  const auto answer = engine::solve(request, console.environment());
  console.write_report(answer);
  return yes_if_all(answer.result, [](const result::Solution& solution) { return solution.value.has_value(); });
}

Command solve_command() {
  const Options own = {{"maximize", Option::Kind::one, "P[=RANGE]", "The parameter, or gpus, to make as large as fits"},
                       {"minimize", Option::Kind::one, "P[=RANGE]", "The parameter, or gpus, to make as small as fits"},
                       kLayersOption};
  return {.name = "solve",
          .summary = "Find the largest or smallest value of a parameter that fits",
          .example = "solve stencil --maximize n --device 12GB --margin 5%",
          .options = planning_options(Option::Kind::operands, own),
          .run = run_solve};
}

Exit run_sweep(const Arguments& arguments, Console& console) {
  const engine::SweepRequest request{.program = program_of(arguments),
                                     .machines = machines_of(arguments),
                                     .vary = arguments.all("vary"),
                                     .allocators = arguments.all("allocator")};
  console.show_progress("sweeping", std::chrono::seconds(1));
  const auto answer = engine::sweep(request, console.environment());
  console.write_report(answer);
  return yes_if_all(answer.result.cells, [](const result::SweepCell& cell) { return !cell.failure; });
}

Command sweep_command() {
  const Options own = {
      {"vary", Option::Kind::many, "P=RANGE", "A parameter, gpus or allocator, with 1..64, 8..64:8 or 1,2,4"},
      {"allocator", Option::Kind::many, kAllocatorOption.value_name, "The allocator; give several to compare them"},
      kLayersOption};
  return {.name = "sweep",
          .summary = "Give a table of peaks over parameters, allocators and cards",
          .example = "sweep stencil --vary n=128..768:64 --vary dtype=f32,f64 --device 12GB -o sweep.html",
          .options = planning_options(Option::Kind::operands, own),
          .run = run_sweep};
}

Exit run_split(const Arguments& arguments, Console& console) {
  const auto answer = engine::split({program_of(arguments), machines_of(arguments)}, console.environment());
  console.write_report(answer);
  return yes_if_all(answer.result, [](const result::Split& split) { return split.prediction.fits(); });
}

Command split_command() {
  return {.name = "split",
          .summary = "Share a model's layers among GPUs, so that the fullest is least full",
          .example = "split pipeline --device rtx-3090 --gpus 4",
          .options = planning_options(Option::Kind::operand, {}),
          .run = run_split};
}

Exit run_place(const Arguments& arguments, Console& console) {
  const auto answer = engine::place({program_of(arguments), machines_of(arguments)}, console.environment());
  console.write_report(answer);
  return yes_if_all(answer.result, [](const result::Placement& placement) { return placement.complete(); });
}

Command place_command() {
  return {.name = "place",
          .summary = "Put jobs on a node's GPUs, around what is already there",
          .example = "place starter fft stencil:n=384 --node busy-2080-ti",
          .options = planning_options(Option::Kind::operands, {}),
          .run = run_place};
}

}  // namespace

Commands planning_commands() {
  return {predict_command(), solve_command(), sweep_command(), split_command(), place_command()};
}

}  // namespace vramplan::commands
