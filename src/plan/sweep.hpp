#pragma once

#include "plan/parallel.hpp"
#include "plan/range.hpp"
#include "plan/scenario.hpp"

namespace vramplan::plan {

inline constexpr Count kMostCells = 100'000;

// Every combination of the axes' values, in each scenario. The scenarios differ only in their nodes.
result::Sweep sweep(const std::vector<Scenario>& scenarios, const std::vector<Axis>& axes,
                    const ProgressSink& progress);

}  // namespace vramplan::plan
