// A prediction beside a real run, check by check and step by step.
#include <fmt/format.h>

#include "report/flags.hpp"
#include "report/forms.hpp"

namespace vramplan::report {
namespace {

using result::Comparison;

std::string part_text(const result::PartError& part) {
  return fmt::format("{} is predicted {} too {}, first at {}", part.part, format_bytes(std::abs(part.error)),
                     part.error > 0 ? "high" : "low", part.first.describe());
}

// A long run is thinned to the highest step of each stretch, or its worst where one disagrees.
Chart comparison_chart(const Comparison& comparison) {
  Chart chart{.stacked = false, .series = {{"measured", {}}, {"predicted", {}}}};
  const std::vector<result::ComparedStep>& steps = comparison.steps;
  const auto weight = [](const result::ComparedStep& step) {
    return std::pair(!step.agrees, std::max(step.measured, step.predicted.used));
  };
  const Count stretch = ceil_div(std::ssize(steps), result::kMaxTimelinePoints);
  for (auto first = steps.begin(); first != steps.end();) {
    const auto end = first + std::min<Count>(stretch, steps.end() - first);
    const result::ComparedStep& shown =
        *std::max_element(first, end, [&](const auto& a, const auto& b) { return weight(a) < weight(b); });
    if (!shown.agrees && chart.marks.empty())
      chart.marks.push_back({chart.steps.size(), "first disagreement", Tone::bad});
    chart.steps.push_back(shown.predicted.at.describe());
    chart.series[0].values.push_back(shown.measured);
    chart.series[1].values.push_back(shown.predicted.used);
    first = end;
  }
  return chart;
}

void add_comparison(Document& document, const Comparison& comparison) {
  const bool agrees = comparison.agrees();
  document.emplace_back(Headline{agrees ? "AGREES" : "DISAGREES", agrees ? Tone::good : Tone::bad,
                                 fmt::format("{} against {}, on {}, to within {}", comparison.model, comparison.file,
                                             comparison.device, comparison.tolerance)});
  document.emplace_back(Table{{"predicted peak", "measured peak", "error"},
                              {{size_cell(comparison.predicted_peak), size_cell(comparison.measured_peak),
                                size_cell(comparison.predicted_peak - comparison.measured_peak)}},
                              true});
  Table checks{{"check", "result", "detail"}};
  for (const result::Check& check : comparison.checks) {
    checks.rows.push_back({text_cell(check.name),
                           check.passed ? text_cell("ok", Tone::good) : text_cell("FAILED", Tone::bad),
                           text_cell(check.summary)});
  }
  document.emplace_back(std::move(checks));
  if (!comparison.steps.empty()) document.emplace_back(comparison_chart(comparison));
  Lines parts{{}, agrees ? Tone::plain : Tone::bad};
  for (const result::PartError& part : comparison.parts) parts.lines.push_back("Off: " + part_text(part) + ".");
  document.emplace_back(std::move(parts));
  document.emplace_back(note_lines(comparison.notes));
}

Json comparison_json(const Comparison& comparison) {
  Json checks = Json::array();
  for (const result::Check& check : comparison.checks)
    checks.push_back({{"name", check.name}, {"passed", check.passed}, {"summary", check.summary}});
  Json parts = Json::array();
  for (const result::PartError& part : comparison.parts)
    parts.push_back({{"part", part.part}, {"error_bytes", part.error}, {"step", part.first.step}});
  return {{"model", comparison.model},
          {"file", comparison.file},
          {"device", comparison.device},
          {"agrees", comparison.agrees()},
          {"tolerance", comparison.tolerance},
          {"predicted_peak_bytes", comparison.predicted_peak},
          {"measured_peak_bytes", comparison.measured_peak},
          {"checks", checks},
          {"parts", parts},
          {"notes", with_flags(comparison.notes)}};
}

Table steps_table(const std::vector<Comparison>& comparisons) {
  Table table{{"file", "event", "line", "step", "part", "predicted_bytes", "measured_bytes", "error_bytes", "agrees"}};
  for (const Comparison& comparison : comparisons) {
    for (const result::ComparedStep& step : comparison.steps) {
      const auto& [at, used, part] = step.predicted;
      table.rows.push_back({text_cell(comparison.file), count_cell(at.event),
                            count_cell(at.line > 0 ? std::optional(at.line) : std::nullopt), text_cell(at.step),
                            text_cell(part), size_cell(used), size_cell(step.measured), size_cell(step.error()),
                            text_cell(step.agrees ? "true" : "false")});
    }
  }
  return table;
}

std::vector<TestCase> comparison_tests(const std::vector<Comparison>& comparisons) {
  std::vector<TestCase> cases;
  for (const Comparison& comparison : comparisons) {
    for (const result::Check& check : comparison.checks) {
      const bool blames = !check.passed && !comparison.parts.empty();
      cases.push_back({comparison.model, fmt::format("{}: {}", comparison.file, check.name), check.passed,
                       blames ? check.summary + "; " + part_text(comparison.parts[0]) : check.summary});
    }
  }
  return cases;
}

}  // namespace

std::string render(const std::vector<Comparison>& comparisons, const Rendering& rendering) {
  const Json summary = {{"agrees", result::all_agree(comparisons)}};
  const Forms forms{.document = [&] { return document_of(comparisons, add_comparison); },
                    .json = [&] { return results_json(comparisons, comparison_json, summary); },
                    .csv = [&] { return to_csv(steps_table(comparisons)); },
                    .tests = [&] { return comparison_tests(comparisons); }};
  return render_forms(forms, rendering);
}

}  // namespace vramplan::report
