#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "result/failure.hpp"

// docs/commands.md defines each of these numbers.
namespace vramplan::result {

enum class Verdict { fits, tight, does_not_fit };  // from best to worst
inline constexpr Words<Verdict, 3> kVerdicts{"verdict", {"fits", "tight", "does_not_fit"}};

// One line of a breakdown.
struct Row {
  std::string name;
  std::string category;
  Bytes bytes = 0;                 // taken from the card
  std::optional<Bytes> requested;  // what the program asked for; none for overheads
  std::string arithmetic;
  std::string basis;  // of the card's or framework's figure behind it, where there is one
  Bytes stale = 0;    // the part left from an earlier iteration, which lives only until its name is assigned again
};

// Where the bytes are at the peak. The four add up to it.
struct Shares {
  Bytes requested = 0;
  Bytes rounding = 0;  // allocated beyond the requests
  Bytes unused = 0;    // reserved by the allocator but not allocated
  Bytes outside = 0;   // outside the pool
};

inline constexpr Count kMostTimelinePoints = 2048;

// One process's memory over time. A long run is thinned, and each point is then the highest of its stretch.
struct Timeline {
  struct Point {
    Moment at;
    std::vector<Bytes> bytes;  // for each category
  };
  Names categories;
  std::vector<Point> points;
  Bytes peak = 0;
};

// A change that was simulated, and helped.
struct Advice {
  std::string change;
  std::string flags;  // that try it, where flags can
  std::optional<Bytes> saved;
  Verdict verdict = Verdict::fits;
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
  std::vector<Row> breakdown;                // largest first; adds up to `peak`
  std::shared_ptr<const Timeline> timeline;  // of the process that fails, or else the largest

  // "buffer 2.00 GiB, context 112.8 MiB", largest first.
  [[nodiscard]] std::string by_category() const;

  // The sum of the rows' requests.
  [[nodiscard]] Bytes asked() const {
    Bytes total = 0;
    for (const Row& row : breakdown) total += row.requested.value_or(0);
    return total;
  }
};

struct GpuPrediction {
  int index = 0;
  std::string card;
  Verdict verdict = Verdict::fits;
  Count processes = 0;
  Bytes capacity = 0;
  Bytes occupied = 0;
  Bytes margin = 0;
  std::optional<Bytes> required = 0;  // none where more memory would not help
  Usage usage;

  [[nodiscard]] std::optional<Bytes> headroom() const {
    return required ? std::optional(capacity - occupied - margin - *required) : std::nullopt;
  }
};

// Some models on one card or node.
struct Prediction {
  std::string models;
  std::string device;
  std::string product;
  bool pooled = false;  // some allocator keeps a pool
  Verdict verdict = Verdict::fits;
  std::optional<Failure> failure;
  std::string doubt;  // why it is `tight`
  std::vector<GpuPrediction> gpus;
  Names warnings;
  std::vector<Advice> advice;

  [[nodiscard]] bool fits() const { return verdict != Verdict::does_not_fit; }

  // The GPU that fails first, or else the used one with the least to spare.
  [[nodiscard]] const GpuPrediction& critical_gpu() const;
};

bool all_fit(const std::vector<Prediction>& predictions);

}  // namespace vramplan::result
