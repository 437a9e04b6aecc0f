// dry-run: the command that runs a program on pretend cards.
#include <algorithm>

#include "commands/console.hpp"
#include "commands/shared_options.hpp"
#include "engine/engine.hpp"

namespace vramplan::commands {
namespace {

constexpr const char* kDryRunExample = "dry-run --device rtx-3060 --device a100-40gb -- python train.py --batch 16";

engine::DryRunRequest dry_run_request(const Arguments& arguments) {
  engine::DryRunRequest request{.machines = machines_of(arguments),
                                .sets = arguments.all("set"),
                                .env = arguments.all("env"),
                                .time_limit = arguments.last("time-limit"),
                                .steps = arguments.last("steps"),
                                .every_step = arguments.has("every-step"),
                                .allow_writes = arguments.has("allow-writes"),
                                .allow_network = arguments.has("allow-network"),
                                .advice = !arguments.has("no-advice"),
                                .saves = arguments.has("save"),
                                .offline = arguments.has("offline")};
  for (const engine::Input& word : arguments.all("program")) request.command.push_back(word.text);
  if (request.command.empty())
    throw InputError("a program is needed", std::string("for example, vramplan ") + kDryRunExample);
  return request;
}

// A run that was cut short passes only if the user asked for that, so that CI never passes by accident.
bool passes(const result::Prediction& prediction, const Arguments& arguments) {
  const result::Verdict worst = arguments.has("strict") ? result::Verdict::fits : result::Verdict::tight;
  return prediction.verdict <= worst && (!prediction.is_incomplete() || prediction.dry_run->stopped_as_asked);
}

bool passes(const result::Solution& solution, const Arguments& arguments) {
  return solution.prediction && passes(*solution.prediction, arguments);
}

template <typename Result>
Exit finish_dry_run(engine::Answer<result::DryRuns<Result>> answer, const Arguments& arguments, Console& console) {
  const auto& [results, saved, was_interrupted] = answer.result;
  if (!saved.empty()) console.save(arguments.last("save")->text, saved);
  if (saved.empty() && arguments.has("save")) console.remark("warning", "there is no run to save");
  console.write_report(engine::Answer<std::vector<Result>>{results, std::move(answer.notes)});
  const bool all_pass =
      std::all_of(results.begin(), results.end(), [&](const Result& one) { return passes(one, arguments); });
  return all_pass && !was_interrupted ? Exit::yes : Exit::no;
}

void check_files_to_write(const Arguments& arguments, const Console& console, const Names& command) {
  const engine::MaybeInput save = arguments.last("save");
  if (save && save->text == "-")
    throw InputError(save->position, "--save needs a file, since the report goes to standard output");
  if (save) engine::Disk::check_writable(save->text);
  Names paths;
  if (save) paths.push_back(save->text);
  if (console.output_file()) paths.push_back(*console.output_file());
  for (const engine::Input& file : arguments.all("also")) {
    engine::Disk::check_writable(file.text);
    paths.push_back(file.text);
  }
  Names others = command;
  for (const std::string& path : paths) {
    const auto is_same = [&](const std::string& other) { return engine::Disk::is_same_file(path, other); };
    if (std::any_of(others.begin(), others.end(), is_same))
      throw InputError("'" + path + "' would be written over, and this command uses it for something else");
    others.push_back(path);
  }
}

Exit run_dry_run(const Arguments& arguments, Console& console) {
  const engine::DryRunRequest request = dry_run_request(arguments);
  check_files_to_write(arguments, console, request.command);
  engine::Environment environment = console.environment();
  // The program's own output follows each of these, so they cannot share one line as progress does.
  environment.on_progress = [&](Count, Count, std::string_view run) { console.remark("running", run); };
  if (const engine::MaybeInput goal = arguments.last("maximize"))
    return finish_dry_run(engine::dry_solve({request, *goal}, environment), arguments, console);
  return finish_dry_run(engine::dry_run(request, environment), arguments, console);
}

}  // namespace

Command dry_run_command() {
  using Kind = Option::Kind;
  const Options own = {
      {"maximize", Kind::one, "NAME[=RANGE]", "Find the largest value of {NAME} in the program's command that fits"},
      {"set", Kind::many, "K=V", "The value of {K} in the program's command"},
      kEnvOption,
      {"save", Kind::one, "FILE", "Keep the run, for predict, learn and compare"},
      {"also", Kind::many, "FILE", "Write the report here too, in the format of the file's extension"},
      {"time-limit", Kind::one, "SECONDS", "Stop the program after this long (default: 120)"},
      {"steps", Kind::one, "N", "Stop it after this many optimiser steps"},
      {"every-step", Kind::toggle, "", "Skip no step, and load every batch"},
      {"allow-writes", Kind::toggle, "", "Let it really change files"},
      {"allow-network", Kind::toggle, "", "Let it use the network"},
      kOfflineOption,
      kStrictOption,
      kNoAdviceOption,
      kConfigOption};
  const Option program{"program", Kind::program, "PROGRAM", "After --: the program and its arguments"};
  return {.name = "dry-run",
          .summary = "Run an unchanged PyTorch or CUDA program on a pretend card, and say whether it fits",
          .example = kDryRunExample,
          .options = combine({{program}, machine_options(), own, report_options()}),
          .run = run_dry_run};
}

}  // namespace vramplan::commands
