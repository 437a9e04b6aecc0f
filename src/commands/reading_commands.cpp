// replay, explain, import, diff, params, devices and init: the commands that read files, or show what is built in.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "commands/console.hpp"
#include "commands/shared_options.hpp"
#include "engine/engine.hpp"

namespace vramplan::commands {
namespace {

Exit run_replay(const Arguments& arguments, Console& console) {
  const engine::ReplayRequest request{.trace = arguments.last("trace"),
                                      .allocator = arguments.last("allocator"),
                                      .env = arguments.all("env"),
                                      .devices = arguments.all("device"),
                                      .occupied = arguments.last("occupied")};
  console.write_report(engine::replay(request, console.environment()), report::Format::csv);
  return Exit::yes;
}

Command replay_command() {
  const Options own = {{"trace", Option::Kind::operand, "TRACE", "CSV with the columns op, id, bytes and stream, or -"},
                       {"allocator", Option::Kind::one, kAllocatorOption.value_name,
                        "The allocator (default: the trace's own, or cuda)"},
                       kEnvOption,
                       {"device", Option::Kind::many, "NAME|FILE", "The card (default: h100-80gb)"},
                       kOccupiedOption,
                       kConfigOption};
  return {.name = "replay",
          .summary = "Put a trace through an allocator, and give its counters after each row",
          .example = "replay trace.csv --allocator pytorch --env PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True",
          .options = combine({own, report_options()}),
          .run = run_replay};
}

Exit run_explain(const Arguments& arguments, Console& console) {
  const engine::ExplainRequest request{.log = arguments.last("log"),
                                       .program = program_of(arguments),
                                       .devices = arguments.all("device"),
                                       .gpus = arguments.last("gpus")};
  console.write_report(engine::explain(request, console.environment()));
  return Exit::yes;
}

Command explain_command() {
  const Options own = {
      {"log", Option::Kind::operand, "LOG", "A log with an out-of-memory error, or nvidia-smi's output, or -"},
      {"model", Option::Kind::one, "MODEL", "Set this model's prediction beside the log"},
      {"device", Option::Kind::many, "NAME|FILE", "The card, where the log does not say"},
      {"gpus", Option::Kind::one, "N", "That many of the card, for the model"}};
  return {.name = "explain",
          .summary = "Say why an out-of-memory error happened, or who is using a machine's GPUs",
          .example = "explain train.log",
          .options = combine({own, program_options(), report_options()}),
          .run = run_explain};
}

Exit run_import(const Arguments& arguments, Console& console) {
  const engine::ImportRequest request{.file = arguments.last("file"),
                                      .device = arguments.last("device"),
                                      .gpu = arguments.last("gpu"),
                                      .converts = console.format() != report::Format::json};
  console.write_report(engine::import_file(request, console.environment()));
  return Exit::yes;
}

Command import_command() {
  return {
      .name = "import",
      .summary = "Turn another tool's output into a node, a card's profile, a model or a trace",
      .example = "import build.log -o kernels.yaml",
      .options = {{"file", Option::Kind::operand, "FILE",
                   "nvidia-smi, deviceQuery, a compiler's log, NV_ACC_NOTIFY, RMM, a PyTorch snapshot; - or local"},
                  {"device", Option::Kind::one, "NAME|FILE", "The card, for any GPU that the catalogue cannot settle"},
                  {"gpu", Option::Kind::one, "N", "Which GPU, where a trace or deviceQuery has several"},
                  {"format", Option::Kind::one, "FORMAT", "text, for the file itself, or json, for what was read"},
                  kOutputOption},
      .run = run_import};
}

Exit run_diff(const Arguments& arguments, Console& console) {
  const auto answer = engine::diff({arguments.all("report"), arguments.last("max-growth")}, console.environment());
  console.write_report(answer);
  const auto passes = [](const result::Difference& one) { return one.objection.empty(); };
  return std::ranges::all_of(answer.result, passes) ? Exit::yes : Exit::no;
}

Command diff_command() {
  const Options own = {
      {"report", Option::Kind::operands, "REPORT", "The old and the new JSON of predict or dry-run"},
      {"max-growth", Option::Kind::one, "SIZE|PERCENT", "Exit 1 if the need grew by more (default: 0)"},
      kConfigOption};
  return {.name = "diff",
          .summary = "Say what grew between two saved predictions",
          .example = "diff main.json branch.json --max-growth 5%",
          .options = combine({own, report_options()}),
          .run = run_diff};
}

Exit run_params(const Arguments& arguments, Console& console) {
  console.write_report(engine::params({arguments.last("model")}, console.environment()));
  return Exit::yes;
}

Command params_command() {
  const Option model{"model", Option::Kind::operand, "MODEL", "A model's file, or a built-in model's name"};
  return {.name = "params",
          .summary = "List a model's parameters, with their defaults, choices and meanings",
          .example = "params hf-train",
          .options = combine({{model}, report_options()}),
          .run = run_params};
}

Exit run_devices(const Arguments& arguments, Console& console) {
  engine::DevicesRequest request{arguments.all("name")};
  for (const engine::Input& device : arguments.all("device")) request.devices.push_back(device);
  console.write_report(engine::devices(request, console.environment()));
  return Exit::yes;
}

Command devices_command() {
  const Options own = {
      {"name", Option::Kind::operands, "CARD", "A name, a file or a size; one card shows every figure and its source"},
      {"device", Option::Kind::many, "NAME|FILE|SIZE", "The same, as a flag"}};
  return {.name = "devices",
          .summary = "List the catalogue of cards",
          .example = "devices 12GB",
          .options = combine({own, report_options()}),
          .run = run_devices};
}

bool holds_something(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && std::filesystem::file_size(path, absent) > 0;
}

Exit run_init(const Arguments& arguments, Console& console) {
  const std::optional<std::string>& file = console.output_file();
  if (file && !arguments.has("force") && holds_something(*file))
    throw InputError(fmt::format("'{}' exists", *file), "--force replaces it");
  console.write(engine::init({arguments.last("example"), arguments.last("schema")}, console.environment()).result);
  return Exit::yes;
}

Command init_command() {
  return {.name = "init",
          .summary = "Write a model to start from, or a schema",
          .example = "init -o model.yaml",
          .options = {{"example", Option::Kind::operand, "EXAMPLE", "A built-in model to copy (default: starter)"},
                      {"schema", Option::Kind::one, "KIND",
                       "Write the JSON Schema of a `model` or a `config` instead, for an editor"},
                      {"force", Option::Kind::toggle, "", "Replace the file if it exists"},
                      kOutputOption},
          .run = run_init};
}

}  // namespace

Commands reading_commands() {
  return {replay_command(), explain_command(), import_command(), diff_command(),
          params_command(), devices_command(), init_command()};
}

}  // namespace vramplan::commands
