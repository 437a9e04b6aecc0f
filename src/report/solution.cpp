// What `solve` found, and what limits it.
#include <fmt/format.h>

#include "report/doubts.hpp"
#include "report/flags.hpp"
#include "report/lead.hpp"
#include "report/prediction_parts.hpp"
#include "report/sbatch.hpp"

namespace vramplan::report {
namespace {

using result::Solution;

std::string assignment_text(const Solution& solution, const result::Value& value) {
  return fmt::format("{} = {}", solution.parameter, value_text(value));
}

// What stops the answer from being better.
std::string limit_text(const Solution& solution) {
  if (solution.at_bound) return fmt::format("The bound was reached: that is {}.", solution.bound);
  if (!solution.failing) return "No value could be simulated to its end.";
  return fmt::format("{} fails. {}", assignment_text(solution, *solution.failing_value),
                     failure_text(*solution.failing));
}

std::string answer_text(const Solution& solution) {
  if (!solution.value) return fmt::format("no value of {} fits on {}", solution.parameter, solution.device);
  return fmt::format("{} is the {} {} on {}", assignment_text(solution, *solution.value),
                     solution.maximized ? "largest" : "smallest", solution.is_exhaustive ? "that fits" : "found to fit",
                     solution.device);
}

Lines solution_notes(const Solution& solution) {
  Lines notes{{limit_text(solution)}};
  if (!solution.value) return notes;
  if (!solution.is_exhaustive && solution.failing)
    notes.lines.emplace_back("Each run is long, so the values between were not tried; give a range to try them.");
  if (!solution.holes.empty()) {
    Names holes;
    for (const result::Value& hole : solution.holes) holes.push_back(value_text(hole));
    notes.lines.push_back(fmt::format("Some {} values fail, though this one passes: {}.",
                                      solution.maximized ? "smaller" : "larger", join(holes, "; ")));
  }
  if (solution.prediction->verdict == result::Verdict::tight) {
    notes.lines.push_back(solution.safe_value
                              ? fmt::format("It is tight; {} is not.", assignment_text(solution, *solution.safe_value))
                              : "It is tight, as is every value that was tried.");
  }
  if (solution.incomplete_runs > 0) {
    notes.lines.push_back(fmt::format("{} of its dry runs did not reach the program's end, and passed only so far.",
                                      solution.incomplete_runs));
  }
  notes.lines.push_back("To use it: " + flags_of(solution.to_use));
  return notes;
}

Table solution_table(const std::vector<Solution>& solutions) {
  Table table{{"card", solutions[0].parameter, "verdict", "not tight", "peak", "headroom", "flags"}};
  table.spare_columns = {6};
  for (const Solution& one : solutions) {
    const result::GpuPrediction* gpu = one.prediction ? &one.prediction->critical_gpu() : nullptr;
    table.rows.push_back(
        {text_cell(one.device),
         {Cell::Kind::count,
          one.value ? (one.is_exhaustive || !one.maximized ? "" : "≥ ") + value_text(*one.value) : "none"},
         verdict_cell(one.prediction ? one.prediction->verdict : result::Verdict::does_not_fit),
         {Cell::Kind::count, one.safe_value ? value_text(*one.safe_value) : ""},
         size_cell(gpu != nullptr ? std::optional(gpu->usage.peak) : std::nullopt),
         size_cell(gpu != nullptr ? gpu->headroom() : std::nullopt),
         text_cell(flags_of(one.to_use))});
  }
  return table;
}

// The run whose warnings count: the answer's, or the one that fails where there is none.
const result::Prediction& shown_run(const Solution& solution) {
  static const result::Prediction none;
  if (solution.prediction) return *solution.prediction;
  return solution.failing ? *solution.failing : none;
}

Lines solution_cautions(const std::vector<Solution>& solutions) {
  std::vector<const result::Prediction*> predictions;
  predictions.reserve(solutions.size());
  for (const Solution& one : solutions) predictions.push_back(&shown_run(one));
  return caution_lines(predictions);
}

Document solution_document(const std::vector<Solution>& solutions) {
  const Solution& first = solutions[0];
  const auto solved =
      std::count_if(solutions.begin(), solutions.end(), [](const Solution& one) { return one.value.has_value(); });
  const bool all = solved == std::ssize(solutions);
  const std::string summary = solutions.size() == 1 ? answer_text(first)
                                                    : fmt::format("the {} {}, found on {} of {} cards",
                                                                  first.maximized ? "largest" : "smallest",
                                                                  first.parameter, solved, solutions.size());
  Document document = {Headline{all          ? "SOLVED"
                                : solved > 0 ? "PARTLY SOLVED"
                                             : "NOTHING FITS",
                                all          ? Tone::good
                                : solved > 0 ? Tone::warning
                                             : Tone::bad,
                                fmt::format("{}: {}", first.models, summary)}};
  if (solutions.size() == 1) {
    if (first.prediction) document.emplace_back(lead_of(*first.prediction, false));
    document.emplace_back(solution_notes(first));
    if (first.prediction) add_details(document, *first.prediction);
    document.emplace_back(solution_cautions(solutions));
    if (first.prediction) add_command(document, *first.prediction);
    return document;
  }
  document.emplace_back(solution_table(solutions));
  for (const Solution& one : solutions) {
    Lines notes = solution_notes(one);
    if (one.value) notes.lines.resize(one.holes.empty() ? 1 : 2);  // the table has the rest
    document.insert(document.end(), {Heading{one.device}, std::move(notes)});
    if (one.prediction && !one.prediction->command.empty())
      document.emplace_back(ShellCommand{one.prediction->command});
  }
  document.emplace_back(solution_cautions(solutions));
  return document;
}

Json solution_json(const Solution& solution) {
  const auto maybe = [](const std::optional<result::Value>& value) { return value ? value_json(*value) : Json(); };
  Json holes = Json::array();
  for (const result::Value& hole : solution.holes) holes.push_back(value_json(hole));
  Json object = {
      {"device", solution.device},
      {"parameter", solution.parameter},
      {"value", maybe(solution.value)},
      {"nodes", or_null(solution.prediction ? solution.prediction->nodes() : std::nullopt)},
      {"at_bound", solution.at_bound},
      {"exhaustive", solution.is_exhaustive},
      {"verdict",
       result::kVerdicts[solution.prediction ? solution.prediction->verdict : result::Verdict::does_not_fit]},
      {"safe_value", maybe(solution.safe_value)},
      {"failing_values", holes},
      {"flags", or_null(flags_of(solution.to_use))},
      {"limited_by", nullptr},
      {"warnings", caution_texts(shown_run(solution).warnings, shown_run(solution).doubts)},
      {"prediction", solution.prediction ? prediction_json(*solution.prediction) : Json()}};
  if (solution.failing)
    object["limited_by"] = {{"value", maybe(solution.failing_value)}, {"failure", failure_json(*solution.failing)}};
  return object;
}

}  // namespace

std::string value_text(const result::Value& value) {
  if (!value.number || !value.number->is_whole() || value.text != value.number->text()) return value.text;
  return with_commas(value.number->floor());
}

Json value_json(const result::Value& value) {
  if (!value.number) return value.text;
  return value.number->is_whole() ? Json(value.number->floor()) : Json(static_cast<double>(value.number->real()));
}

Cell value_cell(const result::Value& value) {
  return value.number && value.number->is_whole() ? count_cell(value.number->floor()) : text_cell(value.text);
}

std::string render(const std::vector<Solution>& solutions, const Rendering& rendering) {
  const auto csv = [&] {
    Table table{{"device", "parameter", "value", "at_bound", "safe_value", "flags", "limit", "warnings"}};
    const auto maybe = [](const std::optional<result::Value>& value) { return value ? value_cell(*value) : Cell{}; };
    for (const Solution& one : solutions) {
      table.rows.push_back({text_cell(one.device), text_cell(one.parameter), maybe(one.value),
                            text_cell(one.at_bound ? "true" : "false"), maybe(one.safe_value),
                            text_cell(flags_of(one.to_use)), text_cell(limit_text(one)),
                            caution_cell(shown_run(one).warnings, shown_run(one).doubts)});
    }
    return to_csv(table);
  };
  const auto test = [&](const Solution& one) {
    return TestCase{
        one.models, fmt::format("{} on {}", one.parameter, one.device),
        rendering.strict ? one.safe_value.has_value() : one.value.has_value(),
        answer_text(one) + ". " + limit_text(one) + caution_suffix(shown_run(one).warnings, shown_run(one).doubts)};
  };
  const auto sbatch = [&] {
    std::vector<PlannedRun> runs;
    runs.reserve(solutions.size());
    for (const Solution& one : solutions)
      runs.push_back({one.prediction ? &*one.prediction : nullptr, answer_text(one)});
    return to_sbatch(runs);
  };
  const Forms forms{.document = [&] { return solution_document(solutions); },
                    .json = [&] { return results_json(solutions, solution_json); },
                    .csv = csv,
                    .tests = [&] { return tests_of(solutions, test); },
                    .sbatch = sbatch};
  return render_forms(forms, rendering);
}

}  // namespace vramplan::report
