#include <fmt/format.h>

#include "report/json.hpp"
#include "report/report.hpp"

namespace vramplan::report {
namespace {

// Written directly and not through a Table, since a trace may have millions of rows.
std::string replay_csv(const Trace& trace, const result::Replay& replay) {
  std::string text = trace.level == TraceLevel::driver ? "# level: driver\n" : "";
  text += "op,id,bytes,stream,status,allocated,reserved\n";
  const auto number = [&](bool shown, std::int64_t value, char end) {
    if (shown) text += fmt::format_int(value).c_str();
    text += end;
  };
  for (std::size_t index = 0; index < trace.rows.size(); ++index) {
    const TraceRow& row = trace.rows[index];
    const result::ReplayedRow& after = replay.rows[index];
    text.append(kTraceOps[row.op]).append(",").append(csv_text(row.id)).append(",");
    number(row.op == TraceOp::alloc, row.bytes, ',');
    number(row.op == TraceOp::alloc, row.stream, ',');
    text += after.granted ? "ok," : "oom,";
    number(replay.counts_allocated, after.allocated, ',');
    number(true, after.reserved, '\n');
  }
  return text;
}

struct ReplaySummary {
  Count refused = 0;
  std::optional<int> first_refused;
  std::optional<Bytes> peak_allocated;
  Bytes peak_reserved = 0;
};

ReplaySummary summarise(const Trace& trace, const result::Replay& replay) {
  ReplaySummary summary;
  for (std::size_t index = 0; index < replay.rows.size(); ++index) {
    const result::ReplayedRow& row = replay.rows[index];
    if (!row.granted && summary.refused++ == 0) summary.first_refused = trace.rows[index].line;
    if (replay.counts_allocated) summary.peak_allocated = std::max(summary.peak_allocated.value_or(0), row.allocated);
    summary.peak_reserved = std::max(summary.peak_reserved, row.reserved);
  }
  return summary;
}

}  // namespace

Report of_replay(const Trace& trace, const result::Replay& replay) {
  const auto document = [&]() -> Document {
    const ReplaySummary summary = summarise(trace, replay);
    return {Table{{"rows", "refused", "first refused row", "peak allocated", "peak reserved"},
                  {{count_cell(std::ssize(replay.rows)), count_cell(summary.refused), count_cell(summary.first_refused),
                    size_cell(summary.peak_allocated), size_cell(summary.peak_reserved)}}}};
  };
  const auto json = [&] {
    const ReplaySummary summary = summarise(trace, replay);
    return json_text({{"version", 1},
                      {"rows", replay.rows.size()},
                      {"refused", summary.refused},
                      {"first_refused_row", or_null(summary.first_refused)},
                      {"peak_allocated_bytes", or_null(summary.peak_allocated)},
                      {"peak_reserved_bytes", summary.peak_reserved}});
  };
  return {document, json, [&] { return replay_csv(trace, replay); }, nullptr};
}

}  // namespace vramplan::report
