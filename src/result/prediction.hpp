// What `predict` finds. docs/commands.md defines each of these numbers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/doubt.hpp"
#include "core/number.hpp"
#include "event/gpu_id.hpp"
#include "result/dry_run.hpp"
#include "result/failure.hpp"

namespace vramplan::result {

enum class Verdict { fits, tight, does_not_fit };  // from best to worst
inline constexpr EnumNames<Verdict, 3> kVerdicts{"verdict", {"fits", "tight", "does_not_fit"}};

// What a row's bytes are. A block's category is the user's own word, so nothing is decided by that.
enum class RowKind { block, context, local_memory, heap, library, framework, unused_pool, granularity };

// One line of a breakdown.
struct Row {
  std::string name;
  std::string category;
  RowKind kind = RowKind::block;
  Bytes bytes = 0;                 // taken from the card
  std::optional<Bytes> requested;  // what the program asked for; none for overheads
  std::string arithmetic;
  std::string basis;  // of the card's or framework's figure behind it, where there is one
  Bytes stale = 0;    // the part left from an earlier iteration, which lives only until its name is assigned again
};

// The rows' bytes in each category, largest first.
std::vector<std::pair<std::string, Bytes>> by_category(const std::vector<Row>& rows);

// Where the bytes are at the peak. The four add up to it.
struct Shares {
  Bytes requested = 0;
  Bytes rounding = 0;  // allocated beyond the requests
  Bytes unused = 0;    // reserved by the allocator but not allocated
  Bytes outside = 0;   // outside the pool
};

inline constexpr Count kMaxTimelinePoints = 2048;

// One process's memory over time. A long run is thinned, and each point is then the highest of its stretch.
struct Timeline {
  struct Point {
    Count event = 0;
    std::string where;         // as Moment::describe has it
    std::vector<Bytes> bytes;  // for each category
  };
  Names categories;
  std::vector<Point> points;
  Bytes peak = 0;
};

// A value for an option of a request, such as `n=4` for `set`. The front end spells it.
struct OptionValue {
  std::string option;
  std::string value;
};

// A change that was simulated, and helped.
struct Advice {
  std::string change;
  std::vector<OptionValue> to_try;  // where options can make the change
  std::optional<Bytes> saved;
  Verdict verdict = Verdict::fits;
  std::string cost;  // in time, or in the results
};

// One process's use of one GPU, or the sum of several.
struct Usage {
  Bytes peak = 0;
  Bytes peak_low = 0;
  Bytes peak_high = 0;
  Bytes peak_allocated = 0;
  Bytes peak_reserved = 0;
  Moment peak_at;
  Shares shares;
  std::vector<Row> breakdown;   // largest first; adds up to `peak`
  std::vector<Row> at_failure;  // where memory ran out: what was held then, with the request that was refused
  std::vector<Row> at_fullest;  // where more was live at another moment than the breakdown's
  std::shared_ptr<const Timeline> timeline;  // of the process that fails, or else the largest

  // "buffer 2.00 GiB, context 112.8 MiB", largest first.
  [[nodiscard]] std::string categories_text() const;

  // The rows of the moment that decides the verdict.
  [[nodiscard]] const std::vector<Row>& deciding_rows() const {
    if (!at_failure.empty()) return at_failure;
    return at_fullest.empty() ? breakdown : at_fullest;
  }

  // The sum of the rows' requests.
  [[nodiscard]] Bytes asked() const {
    Bytes total = 0;
    for (const Row& row : breakdown) total += row.requested.value_or(0);
    return total;
  }
};

// Where a run has managed memory, which the driver moves to the host when the card is short.
struct ManagedUse {
  Bytes bytes = 0;     // the most at once
  Bytes resident = 0;  // what the run needs with all of that on the host
  Bytes spilled = 0;   // what the card has no room for
};

struct GpuPrediction {
  int index = 0;  // its place in the node
  GpuId id;
  std::string card;
  Verdict verdict = Verdict::fits;
  Count processes = 0;
  Bytes capacity = 0;
  Bytes occupied = 0;
  Bytes margin = 0;
  std::optional<Bytes> required = 0;  // none where more memory would not help
  std::optional<ManagedUse> managed;
  Usage usage;

  [[nodiscard]] std::optional<Bytes> headroom() const {
    return required ? std::optional(capacity - occupied - margin - *required) : std::nullopt;
  }
};

// A parameter, or a figure that a model reports beside the memory.
struct OutputValue {
  std::string name;
  std::string text;
  std::optional<Number> number;  // none for a word or a list
  bool is_shown = true;          // otherwise only JSON has it
};

// What to ask of a cluster. The names are Slurm's own, and are empty unless a listing of it gave them.
struct ClusterRequest {
  Count tasks = 1;
  Count gpus_per_node = 0;  // 0 where nobody has said
  std::string partition;
  std::string gres_type;
  Names features;
};

// Some models on one card or node.
struct Prediction {
  std::string models;
  std::string device;
  std::string product;
  bool pooled = false;  // some allocator keeps a pool
  Verdict verdict = Verdict::fits;
  Verdict simulated_verdict = Verdict::fits;  // before any doubt held it back
  std::optional<Failure> failure;
  std::string why_tight;  // where the simulated verdict is
  std::vector<GpuPrediction> gpus;
  Names sources;  // of the parameters: files, shapes and names on the Hub
  std::vector<OutputValue> settings;
  std::vector<OutputValue> outputs;
  std::string command;  // that runs the real program with these settings, where the model gives one
  Names warnings;
  Doubts doubts;
  std::vector<Advice> advice;
  std::optional<DryRunExtent> dry_run;
  ClusterRequest cluster;

  [[nodiscard]] bool fits() const { return verdict != Verdict::does_not_fit; }

  [[nodiscard]] std::optional<Count> nodes() const {
    return cluster.gpus_per_node > 0 ? std::optional(ceil_div(std::ssize(gpus), cluster.gpus_per_node)) : std::nullopt;
  }

  [[nodiscard]] bool is_incomplete() const { return dry_run && !dry_run->complete(); }

  // What a simulated verdict becomes with these doubts.
  [[nodiscard]] Verdict with_doubts(Verdict simulated) const;
  // The GPU that fails first, or else the used one with the least to spare.
  [[nodiscard]] const GpuPrediction& critical_gpu() const;
};

// Appends those that are not there yet.
void add_new(Doubts& doubts, const Doubts& more);

bool all_fit(const std::vector<Prediction>& predictions);

}  // namespace vramplan::result
