#include "plan/split.hpp"

#include "cli/scenarios.hpp"

namespace vramplan::cli {
namespace {

Exit run_split(const Arguments& arguments) {
  const std::vector<result::Split> splits = answer_each(read_scenarios(arguments), plan::split_layers);
  write_report(arguments, report::of_splits(splits));
  return exit_if_all(splits, [](const result::Split& split) { return split.prediction.fits(); });
}

}  // namespace

Command split_command() {
  return {"split", "Share a model's layers among GPUs, so that the fullest is least full",
          "split pipeline --device rtx-3090 --gpus 4", scenario_options(Option::Kind::operand, {}), run_split};
}

}  // namespace vramplan::cli
