// Predictions for programs to read: JSON, CSV and JUnit. prediction_document.cpp has them for people.
#include <fmt/format.h>

#include "report/doubts.hpp"
#include "report/dry_run.hpp"
#include "report/flags.hpp"
#include "report/prediction_parts.hpp"
#include "report/sbatch.hpp"

namespace vramplan::report {
namespace {

using Figures = std::vector<std::pair<std::string, std::optional<Bytes>>>;

// Under the same names in JSON and CSV.
Figures figures_of(const result::GpuPrediction& gpu) {
  const result::Usage& usage = gpu.usage;
  return {{"capacity_bytes", gpu.capacity},
          {"occupied_bytes", gpu.occupied},
          {"margin_bytes", gpu.margin},
          {"required_bytes", gpu.required},
          {"headroom_bytes", gpu.headroom()},
          {"peak_bytes", usage.peak},
          {"peak_low_bytes", usage.peak_low},
          {"peak_high_bytes", usage.peak_high},
          {"peak_allocated_bytes", usage.peak_allocated},
          {"peak_reserved_bytes", usage.peak_reserved}};
}

Json line_json(int line) { return line > 0 ? Json(line) : Json(); }

// Adds `file` and `calls`, which place a moment among a model's imports.
Json with_place(Json object, const result::Moment& moment) {
  object["file"] = or_null(moment.file);
  Json& calls = object["calls"] = Json::array();
  for (const result::Call& call : moment.calls)
    calls.push_back({{"routine", call.routine}, {"file", call.file}, {"line", line_json(call.line)}});
  return object;
}

Json outputs_json(const std::vector<result::OutputValue>& outputs) {
  Json object = Json::object();
  for (const result::OutputValue& output : outputs) object[output.name] = value_json({output.text, output.number});
  return object;
}

Json settings_json(const std::vector<result::OutputValue>& settings) {
  Json object = Json::object();
  for (const result::OutputValue& setting : settings) object[setting.name] = setting_json(setting);
  return object;
}

Json gpu_json(const result::GpuPrediction& gpu) {
  Json object = {{"index", gpu.id.index}, {"mig_instance", or_null(gpu.id.instance)},  {"uuid", or_null(gpu.id.uuid)},
                 {"device", gpu.card},    {"verdict", result::kVerdicts[gpu.verdict]}, {"processes", gpu.processes}};
  for (const auto& [name, bytes] : figures_of(gpu)) object[name] = or_null(bytes);
  object["managed"] = gpu.managed ? Json{{"bytes", gpu.managed->bytes},
                                         {"resident_bytes", gpu.managed->resident},
                                         {"spilled_bytes", gpu.managed->spilled}}
                                  : Json();
  const auto& [requested, rounding, unused, outside] = gpu.usage.shares;
  object["at_peak"] = with_place({{"line", line_json(gpu.usage.peak_at.line)},
                                  {"step", or_null(gpu.usage.peak_at.step)},
                                  {"requested_bytes", requested},
                                  {"allocated_bytes", requested + rounding},
                                  {"reserved_unused_bytes", unused},
                                  {"outside_pool_bytes", outside}},
                                 gpu.usage.peak_at);
  Json& categories = object["categories"] = Json::object();
  for (const auto& [category, bytes] : result::by_category(gpu.usage.deciding_rows())) categories[category] = bytes;
  Json& rows = object["breakdown"] = Json::array();
  for (const result::Row& row : gpu.usage.breakdown) {
    rows.push_back({{"name", row.name},
                    {"category", row.category},
                    {"bytes", row.bytes},
                    {"requested_bytes", or_null(row.requested)},
                    {"stale_bytes", row.stale},
                    {"arithmetic", row.arithmetic},
                    {"basis", or_null(row.basis)}});
  }
  return object;
}

// One line for each row of each breakdown, with its GPU's figures repeated.
Table prediction_table(const std::vector<result::Prediction>& predictions) {
  Table table{{"device", "verdict", "failure", "gpu"}};
  for (const auto& [name, bytes] : figures_of({})) table.titles.push_back(name);
  table.titles.insert(table.titles.end(), {"name", "category", "bytes", "requested_bytes", "arithmetic", "warnings"});
  const std::vector<result::Row> nothing(1);
  for (const result::Prediction& prediction : predictions) {
    for (const result::GpuPrediction& gpu : prediction.gpus) {
      std::vector<Cell> start = {text_cell(prediction.device), text_cell(result::kVerdicts[prediction.verdict]),
                                 text_cell(prediction.failure ? result::kFailureKinds[prediction.failure->kind] : ""),
                                 count_cell(gpu.id.index)};
      for (const auto& [name, bytes] : figures_of(gpu)) start.push_back(size_cell(bytes));
      for (const result::Row& row : gpu.usage.breakdown.empty() ? nothing : gpu.usage.breakdown) {
        std::vector<Cell>& cells = table.rows.emplace_back(start);
        cells.insert(cells.end(),
                     {text_cell(row.name), text_cell(row.category), size_cell(row.bytes), size_cell(row.requested),
                      text_cell(row.arithmetic), caution_cell(prediction.warnings, prediction.doubts)});
      }
    }
  }
  return table;
}

}  // namespace

Json setting_json(const result::OutputValue& setting) {
  if (setting.text == "true" || setting.text == "false") return setting.text == "true";
  return value_json({setting.text, setting.number});
}

TestCase prediction_test(const result::Prediction& prediction, bool strict) {
  const result::GpuPrediction& gpu = prediction.critical_gpu();
  const std::string outcome = prediction.failure
                                  ? failure_text(prediction)
                                  : fmt::format("{}: a peak of {} B, of {} B", result::kVerdicts[prediction.verdict],
                                                gpu.usage.peak, gpu.capacity);
  const bool passed = strict ? prediction.verdict == result::Verdict::fits : prediction.fits();
  return {prediction.models, "fits " + prediction.device, passed,
          outcome + caution_suffix(prediction.warnings, prediction.doubts)};
}

Json failure_json(const result::Prediction& prediction) {
  const std::optional<result::Failure>& failure = prediction.failure;
  if (!failure) return {};
  return with_place({{"kind", result::kFailureKinds[failure->kind]},
                     {"gpu", prediction.critical_gpu().id.index},
                     {"line", line_json(failure->at.line)},
                     {"step", failure->at.step},
                     {"requested_bytes", failure->requested},
                     {"process", or_null(failure->process)},
                     {"reason", failure->reason}},
                    failure->at);
}

Json prediction_json(const result::Prediction& prediction) {
  Json advice = Json::array();
  for (const result::Advice& one : prediction.advice) {
    advice.push_back({{"change", one.change},
                      {"flags", or_null(flags_of(one.to_try))},
                      {"saved_bytes", or_null(one.saved)},
                      {"verdict", result::kVerdicts[one.verdict]},
                      {"cost", or_null(one.cost)}});
  }
  Json gpus = Json::array();
  for (const result::GpuPrediction& gpu : prediction.gpus) gpus.push_back(gpu_json(gpu));
  Json object = {{"device", prediction.device},
                 {"model", prediction.models},
                 {"params", prediction.sources},
                 {"settings", settings_json(prediction.settings)},
                 {"verdict", result::kVerdicts[prediction.verdict]},
                 {"failure", failure_json(prediction)},
                 {"warnings", caution_texts(prediction.warnings, prediction.doubts)},
                 {"doubts", doubts_json(prediction.doubts)},
                 {"outputs", outputs_json(prediction.outputs)},
                 {"command", or_null(prediction.command)},
                 {"nodes", or_null(prediction.nodes())},
                 {"advice", std::move(advice)},
                 {"gpus", std::move(gpus)}};
  if (prediction.dry_run) object["dry_run"] = extent_json(*prediction.dry_run);
  return object;
}

std::string render(const std::vector<result::Prediction>& predictions, const Rendering& rendering) {
  const Json summary = {{"fits", result::all_fit(predictions)}};
  const auto test = [&](const result::Prediction& one) { return prediction_test(one, rendering.strict); };
  const auto sbatch = [&] {
    std::vector<PlannedRun> runs;
    runs.reserve(predictions.size());
    for (const result::Prediction& one : predictions) runs.push_back({&one});
    return to_sbatch(runs);
  };
  const Forms forms{.document = [&] { return prediction_document(predictions); },
                    .json = [&] { return results_json(predictions, prediction_json, summary); },
                    .csv = [&] { return to_csv(prediction_table(predictions)); },
                    .tests = [&] { return tests_of(predictions, test); },
                    .sbatch = sbatch};
  return render_forms(forms, rendering);
}

}  // namespace vramplan::report
