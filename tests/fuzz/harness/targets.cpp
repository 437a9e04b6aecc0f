// libFuzzer targets, one for each reader. FUZZ_TARGET chooses. An InputError is a right answer; nothing else may
// escape.
#include <cstdlib>
#include <map>

#include "compare/differences.hpp"
#include "compare/measurement_file.hpp"
#include "compare/saved_report.hpp"
#include "device/profile_file.hpp"
#include "engine/engine.hpp"
#include "explain/explain.hpp"
#include "import/cuda_tools/device_query.hpp"
#include "import/cuda_tools/kernels.hpp"
#include "import/nvidia_smi/nvidia_smi.hpp"
#include "import/recognise.hpp"
#include "import/slurm/slurm.hpp"
#include "model/job.hpp"
#include "model/load.hpp"
#include "trace/recording.hpp"
#include "trace/trace_csv.hpp"
#include "weights/safetensors.hpp"
#include "yaml/reader.hpp"

namespace vramplan {
namespace {

void fuzz_expression(const SourcePtr& source) {
  expr::Symbols symbols;
  const expr::Expression expression = expr::parse(source->text, {source}, symbols);
  static_cast<void>(expression.value(expr::Scope(symbols.size(), expr::Value(7))).text());
}

void fuzz_model(const SourcePtr& source) {
  const auto no_traces = [](const std::string& /*path*/) -> trace::TracePtr { throw InputError("no files here"); };
  const io::MemoryFiles no_files;
  const model::Request request{.model = model::load(source, {no_files, no_traces}), .event_limit = 2000};
  model::make_job(request, {{{10, 1000, kGiB}}, {{20, 1000, kGiB}}}).process(0).events([](const Event&) {
    return true;
  });
}

// What a reader writes, vramplan must read.
void fuzz_import(const SourcePtr& source) {
  const importing::Recognised found = importing::recognise(*source);
  if (const auto* log = std::get_if<importing::CompilerLog>(&found)) importing::kernels_model(*log, "log");
  if (const auto* imported = std::get_if<importing::ImportedTrace>(&found))
    trace::parse_trace(make_source("imported", trace::write_trace(imported->trace, imported->reserved)));
}

weights::HeaderSource header_of(const SourcePtr& source) {
  return {"fuzz", [source](Bytes offset, Bytes length) {
            return source->text.substr(std::min(source->text.size(), static_cast<std::size_t>(offset)),
                                       static_cast<std::size_t>(length));
          }};
}

void fuzz_gguf(const SourcePtr& source) {
  const io::MemoryFiles files{{"m.gguf", source->text}};
  const engine::Program program{.models = {{"llama-cpp"}}, .params = {{"m.gguf"}}};
  engine::predict({program, {.devices = {{"t4"}}}, false}, {.files = &files});
}

void fuzz_safetensors(const SourcePtr& source) {
  if (source->text.starts_with('{')) weights::shards_of_index(*source);
  weights::read_safetensors(header_of(source));
}

void fuzz_report(const SourcePtr& source) {
  const std::vector<result::Prediction> report = compare::read_saved_report(*source);
  compare::differences(report, report, Allowance::parse("5%"));
}

using Target = void (*)(const SourcePtr&);

Target chosen_target() {
  const std::map<std::string_view, Target> targets = {
      {"yaml", [](const SourcePtr& source) { yaml::parse(source); }},
      {"expression", fuzz_expression},
      {"model", fuzz_model},
      {"measurement", [](const SourcePtr& source) { compare::read_measurement(source); }},
      {"trace", [](const SourcePtr& source) { trace::parse_trace(source); }},
      {"recording", [](const SourcePtr& source) { trace::read_recording(source); }},
      {"oom",
       [](const SourcePtr& source) {
         explain::explain(importing::read_oom_log(source->text), std::nullopt, importing::read_monitor(source->text));
       }},
      {"nvidia-smi", [](const SourcePtr& source) { explain::survey_gpus(importing::read_nvidia_smi(source->text)); }},
      {"slurm", [](const SourcePtr& source) { importing::read_slurm(source->text); }},
      {"devicequery",
       [](const SourcePtr& source) {
         for (const device::CardSpec& card : importing::read_device_query(source->text)) device::write_profile(card);
       }},
      {"gguf", fuzz_gguf},
      {"safetensors", fuzz_safetensors},
      {"report", fuzz_report},
      {"compiler", fuzz_import},
      {"acc-notify", fuzz_import},
      {"rmm", fuzz_import},
      {"snapshot", fuzz_import},
  };
  const char* name = std::getenv("FUZZ_TARGET");
  return targets.at(name != nullptr ? name : "yaml");
}

}  // namespace
}  // namespace vramplan

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const vramplan::Target target = vramplan::chosen_target();
  try {
    target(vramplan::make_source("fuzz", std::string(data, data + size)));
  } catch (const vramplan::InputError& error) {
    static_cast<void>(error.describe());
  }
  return 0;
}
