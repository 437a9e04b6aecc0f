#include <fmt/format.h>

#include <algorithm>

#include "report/json.hpp"
#include "report/report.hpp"

namespace vramplan::report {
namespace {

using result::Learning;

constexpr std::size_t kMostDoubtsShown = 12;

Table runs_table(const Learning& learning) {
  Table table{{"run", "settings", "recorded " + learning.quantity, "fitted", "left out", "error"}};
  for (const result::LearnedRun& run : learning.runs) {
    const std::optional<double> error = run.left_out_error();
    table.rows.push_back({text_cell(run.file), text_cell(run.settings), size_cell(run.recorded), size_cell(run.fitted),
                          size_cell(run.left_out),
                          text_cell(error ? fmt::format("{:.2f}%", std::abs(*error) * 100) : "")});
  }
  return table;
}

void add_doubts(Document& document, const Learning& learning) {
  if (learning.doubts.empty()) return;
  document.emplace_back(Heading{"Sizes that are not settled (the bounds allow for the last column)"});
  Table table{{"name", "times", "size", "why", "taken as", "or"}};
  for (const result::Doubt& doubt : learning.doubts) {
    if (table.rows.size() == kMostDoubtsShown) break;
    std::string reason = doubt.reason;
    std::replace(reason.begin(), reason.end(), '_', ' ');
    table.rows.push_back({text_cell(doubt.name), count_cell(doubt.allocations), size_cell(doubt.bytes),
                          text_cell(reason), text_cell(doubt.formula), text_cell(join(doubt.alternatives, "; "))});
  }
  const std::size_t more = learning.doubts.size() - table.rows.size();
  document.emplace_back(std::move(table));
  if (more > 0)
    document.emplace_back(Lines{{fmt::format("And {} smaller, which --format json lists.", more)}, Tone::quiet});
}

Document learning_document(const Learning& learning) {
  const std::optional<double> worst = learning.worst_error();
  Document document = {
      Headline{learning.fails_its_check() ? "UNRELIABLE" : "LEARNED",
               learning.fails_its_check() ? Tone::bad
               : learning.doubts.empty()  ? Tone::good
                                          : Tone::warning,
               fmt::format("{}: {} from {}; {}", learning.model, plural(learning.allocations, "allocation"),
                           plural(std::ssize(learning.runs), "run"),
                           worst ? fmt::format("a run that is left out is predicted within {:.2f}%", *worst * 100)
                                 : "too few to leave one out")},
      runs_table(learning)};
  if (learning.fails_its_check()) {
    document.emplace_back(Lines{
        {"Check each run's values, and add more runs. Until then the model is never better than tight."}, Tone::bad});
  }
  add_doubts(document, learning);
  if (learning.further_run)
    document.emplace_back(
        Lines{{fmt::format("A run with {} would settle the most of what is ambiguous.", *learning.further_run)},
              Tone::warning});
  Lines notes{{}, Tone::quiet};
  for (const std::string& note : learning.notes) notes.lines.push_back("Note: " + note + ".");
  document.emplace_back(std::move(notes));
  return document;
}

std::string learning_json(const Learning& learning) {
  Json runs = Json::array();
  for (const result::LearnedRun& run : learning.runs) {
    runs.push_back({{"file", run.file},
                    {"settings", run.settings},
                    {"recorded_bytes", run.recorded},
                    {"fitted_bytes", run.fitted},
                    {"left_out_bytes", or_null(run.left_out)}});
  }
  Json doubts = Json::array();
  for (const result::Doubt& doubt : learning.doubts) {
    doubts.push_back({{"name", doubt.name},
                      {"reason", doubt.reason},
                      {"allocations", doubt.allocations},
                      {"bytes", doubt.bytes},
                      {"formula", doubt.formula},
                      {"alternatives", doubt.alternatives}});
  }
  return json_text({{"version", 1},
                    {"model", learning.model},
                    {"quantity", learning.quantity},
                    {"allocations", learning.allocations},
                    {"reliable", !learning.fails_its_check()},
                    {"left_out_error", or_null(learning.worst_error())},
                    {"runs", runs},
                    {"unsettled", doubts},
                    {"further_run", or_null(learning.further_run)},
                    {"notes", learning.notes}});
}

}  // namespace

Report of_learning(const Learning& learning) {
  return {[&] { return learning_document(learning); }, [&] { return learning_json(learning); },
          [&] { return to_csv(runs_table(learning)); }};
}

}  // namespace vramplan::report
