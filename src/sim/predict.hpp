#pragma once

#include "core/quantity.hpp"
#include "device/node.hpp"
#include "result/prediction.hpp"
#include "sim/assess.hpp"

namespace vramplan::sim {

// The jobs' processes start in order, and each finds the earlier ones at their peaks. `margin` is kept free on each
// GPU.
result::Prediction predict(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin,
                           Effort effort = Effort::full);

}  // namespace vramplan::sim
