// Adds up the processes that share one GPU.
#pragma once

#include "core/quantity.hpp"
#include "device/node.hpp"
#include "sim/assess.hpp"

namespace vramplan::sim {

using AssessmentPtr = std::shared_ptr<const Assessment>;

// Processes start in order, and each finds the earlier ones at their peaks.
class GpuTally {
 public:
  GpuTally(const device::Node& node, std::size_t place, const Allowance& margin);

  // Why the next process cannot open it; empty if it can.
  [[nodiscard]] std::string why_closed() const { return installed_.why_closed(gpu_.processes); }

  // For the next process.
  [[nodiscard]] GpuAvailability availability() const;

  // Rows get `row_prefix` before their names, and only those of one `job` are merged. A job with a doubt that could
  // make it larger is `doubted`.
  struct Arrival {
    AssessmentPtr assessment;
    std::size_t job = 0;
    std::string row_prefix;
    bool doubted = false;
  };
  void add(const Arrival& arrival);

  [[nodiscard]] Bytes peak() const { return gpu_.usage.peak; }
  [[nodiscard]] Bytes margin() const { return gpu_.margin; }
  [[nodiscard]] result::GpuPrediction finish();

 private:
  // Consecutive processes that do the same.
  struct AlikeProcesses {
    Arrival first;
    Count count = 1;
  };

  void merge_rows();
  void gather_deciding_rows();

  const device::NodeGpu& installed_;
  const device::Card& card_;
  Bytes host_room_;
  result::GpuPrediction gpu_;
  Bytes largest_peak_ = 0;
  std::vector<AlikeProcesses> processes_;
};

}  // namespace vramplan::sim
