// The changes that a model's own `advice` declares, simulated alone and together.
#pragma once

#include "core/executor.hpp"
#include "plan/changes.hpp"

namespace vramplan::plan {

// Those that apply, in the models' order, but for some that cannot help. One that repeats is made only as often as it
// must be. If none is enough alone, the last is a combination that is, and from which no change can be left out.
// `before` may be a sim::Draft's.
std::vector<TriedChange> try_declared_changes(const Scenario& scenario, const result::Prediction& before,
                                              const Executor& executor);

}  // namespace vramplan::plan
