// measure, compare, calibrate, record and learn: the commands that make or use measurements of real runs.
#include <fmt/format.h>

#include <filesystem>

#include "commands/console.hpp"
#include "commands/shared_options.hpp"
#include "engine/engine.hpp"

namespace vramplan::commands {
namespace {

constexpr const char* kRecordHint = "vramplan record -o run.csv -- ./program";

Options bench_options() {
  return {{"allow-busy", Option::Kind::toggle, "", "Measure even if others are using the GPU"},
          {"timeout", Option::Kind::one, "SECONDS", "The longest wait for any one step (default: 120)"}};
}

engine::Bench bench_of(const Arguments& arguments) { return {arguments.has("allow-busy"), arguments.last("timeout")}; }

// What is written takes the name of its file.
std::string output_stem(const Console& console) {
  return std::filesystem::path(console.output_file().value_or("")).stem().string();
}

void summarise(const result::Measurement& measured, Console& console) {
  console.remark("measured", fmt::format("a peak of {} ({} B) over {} on {}", format_bytes(measured.peak()),
                                         measured.peak(), plural(measured.events, "event"), measured.card.product));
  for (const std::string& part : measured.not_measured) console.remark("not measured", part);
  if (const std::optional<result::Failure>& failure = measured.failure)
    console.remark("failure", fmt::format("{} at {}", result::kFailureKinds[failure->kind], failure->at.describe()));
  if (measured.drift != 0)
    console.remark("warning",
                   fmt::format("others' use of the GPU drifted by {} during the run", format_bytes(measured.drift)));
}

Exit run_measure(const Arguments& arguments, Console& console) {
  console.show_progress("measuring");
  const auto answer = engine::measure({program_of(arguments), bench_of(arguments)}, console.environment());
  console.write(answer.result.json);
  summarise(answer.result.measurement, console);
  return Exit::yes;
}

Command measure_command() {
  return {
      .name = "measure",
      .summary = "Do a model's events on the real GPU, and record the memory in use after each",
      .example = "measure stencil -o stencil.json",
      .options = combine({{model_operand(Option::Kind::operand)}, program_options(), bench_options(), {kOutputOption}}),
      .run = run_measure};
}

Exit run_compare(const Arguments& arguments, Console& console) {
  const engine::CompareRequest request{.program = program_of(arguments),
                                       .measurements = arguments.all("measurement"),
                                       .devices = arguments.all("device"),
                                       .tolerance = arguments.last("tolerance")};
  const auto answer = engine::compare(request, console.environment());
  console.write_report(answer);
  return result::all_agree(answer.result) ? Exit::yes : Exit::no;
}

Command compare_command() {
  const Options own = {
      model_operand(Option::Kind::operand),
      {"measurement", Option::Kind::operands, "FILE",
       "What `measure` or `record` wrote, a PyTorch snapshot, or a trace; FILE:k=v,k=v sets the parameters for it"},
      {"tolerance", Option::Kind::one, "SIZE|PERCENT", "The error allowed at the peak and at every step (default: 1%)"},
      {"device", Option::Kind::many, "NAME|FILE",
       "The card's profile (default: the catalogue's, for the measured card)"}};
  return {.name = "compare",
          .summary = "Check a prediction against measurements; needs no GPU",
          .example = "compare stencil stencil.json --tolerance 4MiB --format junit -o report.xml",
          .options = combine({own, program_options(), report_options()}),
          .run = run_compare};
}

Exit run_calibrate(const Arguments& arguments, Console& console) {
  console.show_progress("calibrating");
  const engine::CalibrateRequest request{output_stem(console), arguments.last("sold-as"), bench_of(arguments)};
  const auto answer = engine::calibrate(request, console.environment());
  console.write(answer.result.profile);
  console.remark("calibrated", answer.result.product);
  return Exit::yes;
}

Command calibrate_command() {
  const Option sold_as{"sold-as", Option::Kind::one, "SIZE",
                       "For a catalogue entry: the size on the box, such as '80 GB'"};
  return {.name = "calibrate",
          .summary = "Measure this machine's card, and write a profile for --device",
          .example = "calibrate -o my-card.yaml",
          .options = combine({bench_options(), {sold_as, kOutputOption}}),
          .run = run_calibrate};
}

void check_recording_path(const std::optional<std::string>& path, const Names& command) {
  namespace fs = std::filesystem;
  if (!path || path->starts_with("/dev/std") || (fs::exists(*path) && !fs::is_regular_file(*path)))
    throw InputError("`record` needs a file to write to", kRecordHint);
  std::error_code absent;
  for (const std::string& word : command) {
    if (fs::equivalent(word, *path, absent))
      throw InputError(fmt::format("-o would overwrite the program's '{}'", word));
  }
}

Exit run_record(const Arguments& arguments, Console& console) {
  Names command;
  for (const engine::Input& word : arguments.all("program")) command.push_back(word.text);
  if (command.empty()) throw InputError("a program is needed", kRecordHint);
  check_recording_path(console.output_file(), command);
  const auto answer = engine::record({command, *console.output_file()}, console.environment());
  for (const std::string& finding : answer.result.findings) console.remark("recorded", finding);
  return static_cast<Exit>(answer.result.exit_status);
}

Command record_command() {
  return {.name = "record",
          .summary = "Run a CUDA program and record its use of memory; its output and exit status pass through",
          .example = "record -o run.csv -- ./solver --size 128",
          .options = {{"program", Option::Kind::program, "PROGRAM", "After --: the program and its arguments"},
                      {"output", Option::Kind::one, "FILE", "Where the recording goes"}},
          .run = run_record};
}

// The model is the output, so the report goes wherever that does not.
Exit run_learn(const Arguments& arguments, Console& console) {
  engine::LearnRequest request{arguments.all("run"), arguments.last("gpu")};
  request.allow_failed = arguments.has("allow-failed");
  if (console.output_file()) request.name = output_stem(console);
  const auto answer = engine::learn(request, console.environment());
  console.write(answer.result.yaml);
  console.show_report(engine::Answer<result::Learning>{answer.result.learning, answer.notes});
  return Exit::yes;
}

Command learn_command() {
  return {.name = "learn",
          .summary = "Write a model from runs of a program at several small sizes",
          .example =
              "learn a.pickle:batch=2,seq=64 b.pickle:batch=3,seq=64 c.pickle:batch=2,seq=128 "
              "d.pickle:batch=5,seq=192 -o model.yaml",
          .options = {{"run", Option::Kind::operands, "RUN",
                       "FILE:k=v,k=v: a recording, a PyTorch snapshot or a trace, and the sizes that it was made with"},
                      {"gpu", Option::Kind::one, "N", "Which GPU, where the runs have several (default: the busiest)"},
                      {"allow-failed", Option::Kind::toggle, "",
                       "Take recordings of a program that exits with another status than 0"},
                      {"format", Option::Kind::one, "FORMAT", "Of the report: text, json, csv, markdown or html"},
                      {"output", Option::Kind::one, "MODEL",
                       "Where the model goes. Without this it is printed, and the report goes to standard error"}},
          .run = run_learn};
}

}  // namespace

Commands measuring_commands() {
  return {measure_command(), compare_command(), calibrate_command(), record_command(), learn_command()};
}

}  // namespace vramplan::commands
