// Jobs on a node: starts their processes in order, and gives the verdict.
#pragma once

#include "core/quantity.hpp"
#include "device/node.hpp"
#include "result/prediction.hpp"
#include "sim/assess.hpp"

namespace vramplan::sim {

// Each process finds the earlier ones at their peaks. `margin` is kept free on each GPU.
result::Prediction predict(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin,
                           Effort effort = Effort::full);

// A prediction whose slowest part may still be to do, so that other work can go on beside that.
class Draft {
 public:
  Draft(result::Prediction prediction, std::function<Bytes()> find_required)
      : prediction_(std::move(prediction)), find_required_(std::move(find_required)) {}

  // It is whole, but that `required` may be too high. Threads may read it during `search`.
  [[nodiscard]] const result::Prediction& prediction() const { return prediction_; }

  [[nodiscard]] bool has_search_left() const { return find_required_ && !required_; }
  void search() { required_ = find_required_(); }

  // Does the search if it is left, and gives the prediction away.
  result::Prediction finish();

 private:
  result::Prediction prediction_;
  std::function<Bytes()> find_required_;  // of the only GPU; empty where the prediction is whole
  std::optional<Bytes> required_;
};

// The search is left only for one process on one GPU. The node must outlive the draft. `effort` is `required` or
// `full`.
Draft draft(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin,
            Effort effort = Effort::full);

}  // namespace vramplan::sim
