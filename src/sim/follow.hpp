#pragma once

#include "device/profile.hpp"
#include "result/comparison.hpp"

namespace vramplan::sim {

// The prediction for a process on one GPU, event by event: wherever it changes, and at each of `sampled` too.
result::PredictedRun follow(const Process& process, const device::Profile& card, Bytes free,
                            const std::vector<Count>& sampled);

}  // namespace vramplan::sim
