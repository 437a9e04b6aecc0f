// The changes to a job that might save memory, each simulated on its own.
#pragma once

#include "plan/scenario.hpp"

namespace vramplan::plan {

// What is compared between a prediction and that of a change. The amounts are summed over the GPUs.
struct Totals {
  result::Verdict verdict = result::Verdict::fits;  // as simulated
  std::optional<result::FailureKind> failure;
  std::size_t gpus = 0;
  Bytes peak = 0;
  std::optional<Bytes> required;

  static Totals of(const result::Prediction& prediction);
};

struct TriedChange {
  std::string change;
  std::vector<result::OptionValue> to_try;
  Totals after;
  std::string cost;
  std::optional<result::Verdict> own_verdict;  // with its doubts, where the change can alter those
};

// "a=1,b=2"
std::string assignments(const Settings& settings);

// Gives the change the options that make these settings. No option outranks what was set for one model alone, so
// there its text names them.
void spell(const Settings& settings, const Scenario& scenario, TriedChange& tried);

// Whether or not they help. `before` may be a sim::Draft's.
std::vector<TriedChange> try_changes(const Scenario& scenario, const std::vector<Job>& jobs,
                                     const result::Prediction& before);

}  // namespace vramplan::plan
