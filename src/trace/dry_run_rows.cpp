#include "trace/dry_run_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/quantity.hpp"

namespace vramplan::trace {

std::optional<Phase> phase_of_step(std::string_view step) {
  for (const std::string_view name : kPhases.spellings) {
    if (step.ends_with(fmt::format(" ({})", name))) return kPhases.parse(name);
  }
  return std::nullopt;
}

DryRunRows::DryRunRows(Recording& recording) : recording_(recording), header_(recording.trace.dry_run.emplace()) {
  look_ahead();
}

// What a block is for is often found out long after it is made, as when a tensor becomes a parameter. And whether
// PyTorch found another plan for a convolution, when it was refused a workspace, shows only in what follows.
void DryRunRows::look_ahead() {
  std::map<std::pair<std::string_view, std::string_view>, int> made_at;  // by pid and id
  std::map<std::string_view, std::vector<int>> refused_plans;            // by pid, since its last granted request
  CsvReader table(recording_.trace.source, "op");
  const std::size_t op = table.column("op");
  const std::size_t pid = table.column("pid");
  const std::size_t id = table.column("id");
  while (table.next_row() && !table.is_cut_short()) {
    progress_.look_ahead(table);
    const std::pair block(table.cell(pid), table.cell(id));
    if (table.cell(op) == kRecordedOps[RecordedOp::alloc]) {
      made_at[block] = table.line_number();
      std::vector<int>& refused = refused_plans[block.first];
      if (table["status"] != kRefused) {
        survived_.insert(refused.begin(), refused.end());
        refused.clear();
      } else if (table["detail"].find("convolution") != std::string_view::npos) {
        refused.push_back(table.line_number());
      }
    }
    if (table.cell(op) != kRecordedOps[RecordedOp::category]) continue;
    if (const auto made = made_at.find(block); made != made_at.end())
      categories_[made->second] = {table["name"], table["bytes"]};
  }
}

void DryRunRows::place(RecordedRow& row) {
  LabelTable& labels = *recording_.trace.labels;
  const auto later = categories_.find(row.line);
  const std::string_view category = later != categories_.end() ? later->second.name : row.setting("category");
  row.borrowed = category == kBorrowed;
  if (later != categories_.end() && !later->second.allowance.empty())
    row.allowance = parse_size(later->second.allowance);
  header_.borrows = header_.borrows || row.borrowed;
  if (category.empty()) {
    row.label = labels.label(row.name, "buffer");
  } else {
    row.label =
        labels.label(row.name.empty() ? std::string(category) : fmt::format("{} ({})", category, row.name), category);
  }

  const Position position = position_of(row.name);
  std::string step(row.setting("step").empty() ? "alloc" : row.setting("step"));
  if (!row.name.empty()) step += fmt::format(" in {}", position.source ? position.source->name : row.name);
  if (!row.setting("phase").empty()) step += fmt::format(" ({})", kPhases[kPhases.parse(row.setting("phase"))]);
  auto kept = steps_.find(step);
  if (kept == steps_.end()) kept = steps_.emplace(step, labels.keep(step)).first;
  row.location = StepLocation{position.source.get(), position.source ? position.line : 0, kept->second};
}

// A program that goes on after one may have left its work undone, as a script does whose Python has died.
void DryRunRows::note_refusal(const RecordedRow& row) {
  if (first_refusal_) return;
  first_refusal_ = {
      Doubt::Direction::larger,
      fmt::format(
          "a request for {} was refused, and the program caught that out-of-memory error and went on without it",
          format_bytes(row.size())),
      position_of(row.name)};
}

// Every rank raises much the same doubts.
void DryRunRows::add_doubt(const RecordedRow& row) {
  const Doubt doubt{kDoubtDirections.parse(row.setting("direction")), std::string(row.name), position_of(row.id)};

  Doubts& doubts = recording_.trace.doubts;
  const auto is_same = [&](const Doubt& other) { return other.text == doubt.text; };
  if (std::none_of(doubts.begin(), doubts.end(), is_same)) doubts.push_back(doubt);
}

void DryRunRows::add_setting(const RecordedRow& row) {
  const Position position{recording_.trace.source, row.line};
  Settings& settings = row.setting("variable").empty() ? pytorch_.settings : pytorch_.env;
  std::erase_if(settings, [&](const Setting& earlier) { return earlier.key == row.id; });
  settings.push_back({std::string(row.id), std::string(row.name), position, position});
}

bool DryRunRows::take(RecordedRow& row, int gpu) {
  DryRunProgress& progress = recording_.progress;
  if (row.op == RecordedOp::alloc) place(row);
  if (progress_.take(row, gpu)) return true;
  if (row.refused && !survived_.contains(row.line)) note_refusal(row);
  const bool may_widen = row.op == RecordedOp::doubt || row.op == RecordedOp::warning;
  if (may_widen && !row.bytes.empty()) {
    Bytes& widest = row.setting("cache").empty() ? header_.uncertainty : header_.cache_uncertainty;
    widest = std::max(widest, row.size());
  }
  switch (row.op) {
    case RecordedOp::dry_run: header_.card = row.id; break;
    case RecordedOp::category: break;
    case RecordedOp::setting: add_setting(row); break;
    case RecordedOp::doubt: add_doubt(row); break;
    case RecordedOp::obstacle: progress.obstacles.push_back({kObstacles.parse(row.id), std::string(row.name)}); break;
    case RecordedOp::warning:
      if (!row.setting("held").empty()) header_.holds_freed_blocks = true;
      if (!row.setting("timed").empty()) header_.times_plans = true;
      if (std::count(header_.warnings.begin(), header_.warnings.end(), row.name) == 0)
        header_.warnings.emplace_back(row.name);
      break;
    default: return false;
  }
  return true;
}

void DryRunRows::describe(RecordedPart& part, bool is_pytorch, Lifetime lifetime) {
  if (is_pytorch) part.allocator = pytorch_;
  lifetimes_.push_back(lifetime);
}

// Their timing on a real card is unknown, so processes that are alive together are taken to peak together.
void DryRunRows::choose_parts_at_peak(int gpu) {
  std::vector<RecordedPart>& parts = recording_.parts;
  const auto is_alive = [&](std::size_t part, int line) {
    return parts[part].gpu == gpu && lifetimes_[part].first <= line && line <= lifetimes_[part].last;
  };
  Bytes most = 0;
  int fullest_at = 0;
  for (const Lifetime& start : lifetimes_) {
    Bytes together = 0;
    for (std::size_t part = 0; part < parts.size(); ++part)
      together = checked_add(together, is_alive(part, start.first) ? parts[part].peak_used : 0);
    if (together > most) fullest_at = start.first;
    most = std::max(most, together);
  }
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].gpu == gpu) parts[part].at_peak = is_alive(part, fullest_at);
  }
  recording_.gpus[static_cast<std::size_t>(gpu)].peak = most;
}

void DryRunRows::finish() {
  progress_.finish();
  if (first_refusal_ && !recording_.ran_out()) recording_.trace.doubts.push_back(*first_refusal_);
  for (const MetObstacle& obstacle : recording_.progress.obstacles) {
    if (obstacle.kind != Obstacle::static_runtime) continue;
    recording_.trace.doubts.push_back(
        {Doubt::Direction::larger,
         fmt::format("{} has a CUDA runtime of its own, and was told that there is no GPU", obstacle.culprit)});
  }
  for (int gpu = 0; gpu < std::ssize(recording_.gpus); ++gpu) {
    // A run that ran out has already chosen: those that were alive at the refusal.
    if (!recording_.ran_out()) choose_parts_at_peak(gpu);
    header_.gpus.push_back(recording_.gpus[static_cast<std::size_t>(gpu)].card.facts());
  }
}

}  // namespace vramplan::trace
