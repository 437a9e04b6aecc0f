#include "trace/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/csv.hpp"
#include "core/quantity.hpp"
#include "trace/dry_run_rows.hpp"
#include "trace/recorded_process.hpp"
#include "trace/trace_comments.hpp"
#include "trace/trace_csv.hpp"

namespace vramplan::trace {
namespace {

// What CUPTI adds to each context. Measured on an H100 and an H200, with and without `record`.
constexpr Bytes kCuptiBytes = 12 * kMiB;
constexpr Bytes kSmallestContext = 32 * kMiB;  // below any card's in configs/cards/contexts.csv
constexpr Count kMaxRecordedGpus = 1024;

device::CardSpec recorded_card(const RecordedRow& row) {
  device::CardSpec card{.name = std::string(row.name),
                        .products = {std::string(row.name)},
                        .compute_capability = ComputeCapability::parse(row.setting("compute_capability"))};
  for (const auto& [property, value] :
       {std::pair{device::Property::capacity, row.size()},
        {device::Property::sms, parse_count(row.setting("sms"))},
        {device::Property::threads_per_sm, parse_count(row.setting("threads_per_sm"))}}) {
    if (value == 0) throw InputError("a card's figure cannot be 0");
    card.slot(property) = device::Figure::exactly(value, device::Basis::measured, "the recording");
  }
  return card;
}

class RecordingReader {
 public:
  explicit RecordingReader(const SourcePtr& source) : table_(source, "op") { recording_.trace.source = source; }

  Recording run() {
    while (table_.next_row() && !table_.is_cut_short())
      located(table_.position(0), [&] { take(RecordedRow::at(table_)); });
    for (const auto& [comment, position] : table_.comments())
      located(position, [&text = comment] { check_trace_version(text); });
    for (const Running& process : processes_) {
      for (RecordedPart& part : process.rows.parts()) {
        const int line = deciding_line(part.gpu);
        part.at_peak = process.first_line <= line && (!process.ended || line <= process.last_line);
        part.pooled = process.pooled && !dry_run_;
        if (dry_run_)
          dry_run_->describe(part, process.pooled, {process.first_line, process.ended ? process.last_line : kNoEnd});
        recording_.parts.push_back(std::move(part));
      }
    }
    Trace& trace = recording_.trace;
    if (dry_run_) dry_run_->finish();
    if (recording_.exit_status != 0 || !recording_.progress.not_reached.empty())
      trace.doubts.push_back({Doubt::Direction::larger, recording_.early_end(), {trace.source, 0}});
    if (recording_.refused && !recording_.ran_out() && !dry_run_) {
      notes_.insert(fmt::format("a request for {} was refused, and is left out since the program ended well",
                                format_bytes(*recording_.refused)));
    }
    for (const Doubt& doubt : table_.doubts_of_header(kRecordingColumns)) trace.doubts.push_back(doubt);
    trace.notes.assign(notes_.begin(), notes_.end());
    return std::move(recording_);
  }

 private:
  struct Running {
    RecordedProcess rows;
    int first_line = 0;
    int last_line = 0;
    bool said_end = false;  // one that crashes or calls _exit does not
    bool ended = false;
    bool pooled = false;
    std::map<std::string_view, int> gpus;  // by its own numbers
  };

  struct Refusal {
    int gpu = 0;
    int line = 0;
  };

  // Where the program ran out of this GPU's memory, or else where that peaked.
  [[nodiscard]] int deciding_line(int gpu) const {
    if (recording_.ran_out() && gpu == last_refusal_.gpu) return last_refusal_.line;
    return recording_.gpus[static_cast<std::size_t>(gpu)].peak_line;
  }

  // By the recording's numbers, and 0 for a row about none.
  [[nodiscard]] int gpu_of(const RecordedRow& row) const {
    const auto process = running_.find(row.pid);
    if (process == running_.end()) return 0;
    const std::map<std::string_view, int>& gpus = processes_[process->second].gpus;
    const auto gpu = gpus.find(table_["gpu"]);
    return gpu != gpus.end() ? gpu->second : 0;
  }

  void take(RecordedRow row) {
    if (row.op == RecordedOp::dry_run && processes_.empty()) dry_run_.emplace(recording_);
    if (dry_run_ && dry_run_->take(row, gpu_of(row))) return;
    if (row.op >= RecordedOp::dry_run && !dry_run_)
      throw InputError(fmt::format("a `{}` row belongs after a first row of `dry_run`", kRecordedOps[row.op]));
    if (row.op == RecordedOp::idle) {
      idle_[row.id] = parse_trace_size(table_["used"]);
    } else if (row.op == RecordedOp::exit) {
      recording_.exit_status = parse_count(table_["status"]);
    } else if (row.op == RecordedOp::start) {
      running_[table_["pid"]] = processes_.size();
      processes_.push_back({.rows = {recording_.trace, static_cast<int>(processes_.size())},
                            .first_line = row.line,
                            .pooled = !row.setting("pool").empty()});
    } else if (row.op == RecordedOp::error) {
      doubt_once(fmt::format("process {} was not recorded: {}", table_["pid"], row.name));
    } else if (const auto known = running_.find(table_["pid"]); known != running_.end()) {
      take(row, processes_[known->second]);
    } else if (row.op != RecordedOp::end) {  // a forked child's exit
      throw InputError(fmt::format("process '{}' has no `start` row", table_["pid"]));
    }
  }

  void take(const RecordedRow& row, Running& process) {
    process.last_line = row.line;
    if (row.op == RecordedOp::end) process.said_end = true;
    process.ended = process.said_end;  // one that was taken to have ended silently has not, since it speaks
    if (row.op == RecordedOp::end) return;
    if (row.op == RecordedOp::context) open_context(row, process);
    const auto gpu = process.gpus.find(table_["gpu"]);
    if (gpu == process.gpus.end()) throw InputError(fmt::format("GPU '{}' has no `context` row", table_["gpu"]));
    if (row.refused) {
      recording_.refused = row.size();
      last_refusal_ = {gpu->second, row.line};
    }
    if (row.setting("api") == "managed") notes_.insert("managed memory is counted as if kernels touched all of it");
    doubt_unseen_graph(row);
    process.rows.take(row, gpu->second);
    if (table_["used"].empty()) return;
    RecordedGpu& seen = recording_.gpus[static_cast<std::size_t>(gpu->second)];
    Bytes used = parse_trace_size(table_["used"]) - seen.others;
    if (dry_run_) {
      process.rows.saw_in_use(gpu->second, used);
    } else {
      used -= count_processes_on(gpu->second, process, used) * kCuptiBytes;
    }
    if (row.op == RecordedOp::context) seen.context = seen.peak_line == 0 ? std::optional(used) : std::nullopt;
    if (used > seen.peak || seen.peak_line == 0) {
      seen.peak = std::max<Bytes>(used, 0);
      seen.peak_line = row.line;
    }
  }

  void doubt_once(const std::string& text) {
    if (doubted_.insert(text).second)
      recording_.trace.doubts.push_back(
          {Doubt::Direction::larger, text, {recording_.trace.source, table_.line_number()}});
  }

  void doubt_unseen_graph(const RecordedRow& row) {
    if (row.op == RecordedOp::sample && row.name.starts_with("cuGraphInstantiate") && row.setting("nodes").empty())
      doubt_once(
          "the program has CUDA graphs, whose allocation nodes and kernels the release that made this recording did "
          "not "
          "see; record it again");
  }

  // A process that has not said so has ended all the same if a sample has no room for what it holds. The longest
  // silent goes first.
  Count count_processes_on(int gpu, Running& sampler, Bytes sampled) {
    std::set<Running*>& present = present_[gpu];
    std::erase_if(present, [](const Running* one) { return one->ended; });
    present.erase(&sampler);
    const auto held = [&](const Running* one) { return one->rows.live_on(gpu) + kSmallestContext; };
    Bytes total = held(&sampler);
    for (const Running* other : present) total += held(other);
    while (total > sampled && !present.empty()) {
      Running* silent = *std::min_element(present.begin(), present.end(), [](const Running* a, const Running* b) {
        return a->last_line < b->last_line;
      });
      silent->ended = true;
      total -= held(silent);
      present.erase(silent);
    }
    present.insert(&sampler);
    return std::ssize(present);
  }

  // A GPU keeps the program's number, unless another process has given that number to another GPU.
  void open_context(const RecordedRow& row, Running& process) {
    std::vector<RecordedGpu>& gpus = recording_.gpus;
    const auto own = static_cast<std::size_t>(parse_count(table_["gpu"]));
    if (std::max(own, gpus.size()) >= kMaxRecordedGpus)
      throw LimitError(fmt::format("a recording is limited to {} GPUs", with_commas(kMaxRecordedGpus)));
    const bool taken = own < gpus.size() && gpus[own].peak_line > 0;
    const auto [known, added] = uuids_.try_emplace(row.id, taken ? gpus.size() : own);
    if (added) {
      const RecordedGpu seen{recorded_card(row), idle_[row.id]};
      gpus.resize(std::max(gpus.size(), known->second + 1), {seen.card});
      gpus[known->second] = seen;
      if (seen.others > 0)
        notes_.insert(fmt::format("others held {} of GPU {}, and any change in that is counted as the program's",
                                  format_bytes(seen.others), known->second));
    }
    process.gpus[table_["gpu"]] = static_cast<int>(known->second);
  }

  CsvReader table_;
  Recording recording_;
  std::deque<Running> processes_;
  std::map<std::string_view, std::size_t> running_;  // by pid, which may be used again
  std::map<std::string_view, std::size_t> uuids_;
  std::map<std::string_view, Bytes> idle_;
  std::map<int, std::set<Running*>> present_;  // of each GPU
  std::optional<DryRunRows> dry_run_;
  Refusal last_refusal_;
  std::set<std::string> notes_;
  std::set<std::string> doubted_;
};

}  // namespace

std::string Recording::early_end() const {
  if (!progress.not_reached.empty()) return "it did not reach " + join(progress.not_reached, ", or ");
  return exit_status ? fmt::format("the program ended with status {}, so its peak may be missing", *exit_status)
                     : "the recording was cut short, so its peak may be missing";
}

const RecordedPart& Recording::busiest(std::optional<Count> gpu) const {
  const RecordedPart* best = nullptr;
  for (const RecordedPart& part : parts) {
    if (gpu && part.gpu != *gpu) continue;
    if (best == nullptr || part.peak_requested > best->peak_requested) best = &part;
  }
  if (best == nullptr) throw InputError(fmt::format("no process in '{}' used GPU {}", name(), *gpu));
  return *best;
}

bool is_recording(std::string_view text) { return has_columns(text, {"pid", "used", "detail"}); }

Recording read_any_recording(const SourcePtr& source) { return RecordingReader(source).run(); }

Recording read_recording(const SourcePtr& source) {
  Recording recording = read_any_recording(source);
  if (recording.gpus.empty())
    throw InputError(fmt::format("no process in '{}' used a GPU", recording.name()),
                     join(recording.trace.remarks(), "; "));
  return recording;
}

}  // namespace vramplan::trace
