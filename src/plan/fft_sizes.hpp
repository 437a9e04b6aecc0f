// Other sizes of a grid, at which cuFFT's plans take far less.
#pragma once

#include "plan/changes.hpp"

namespace vramplan::plan {

// The nearest such size above the present one, and the nearest below, whether or not they help.
std::vector<TriedChange> try_fft_sizes(const Scenario& scenario, const std::vector<Job>& jobs);

}  // namespace vramplan::plan
