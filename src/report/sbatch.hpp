// A plan as a script that asks Slurm for it.
#pragma once

#include "result/prediction.hpp"

namespace vramplan::report {

struct PlannedRun {
  const result::Prediction* prediction = nullptr;
  std::string finding;  // what a search found, if there was one
};

// Of the run that fits best, and then on the fewest GPUs. Where none fits, the script asks for nothing and fails.
std::string to_sbatch(const std::vector<PlannedRun>& runs);

}  // namespace vramplan::report
