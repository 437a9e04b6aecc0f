#include "report/sbatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/option.hpp"
#include "report/doubts.hpp"
#include "report/prediction_parts.hpp"

namespace vramplan::report {
namespace {

constexpr Count kMostGpusOfUsualNode = 8;
constexpr std::size_t kLongestJobName = 64;

bool is_plain_to_slurm(unsigned char letter) {
  return std::isalnum(letter) != 0 ||
         std::string_view("._-:").find(static_cast<char>(letter)) != std::string_view::npos;
}

// Any other character could end the option, or be one of Slurm's operators.
std::string slurm_name(const std::string& name) {
  if (std::ranges::all_of(name, is_plain_to_slurm)) return name;
  throw InputError(fmt::format("'{}' cannot be written safely in a request to Slurm", printable(name)));
}

// With the space, neither the shell nor Slurm reads what follows.
std::string sbatch_comment(const std::string& text) { return "# " + printable(text) + "\n"; }

std::string directives_of(const result::Prediction& plan) {
  const result::ClusterRequest& cluster = plan.cluster;
  const Count gpus = std::ssize(plan.gpus);
  if (cluster.gpus_per_node == 0 && gpus > kMostGpusOfUsualNode)
    throw InputError(fmt::format("how many nodes are {} GPUs?", gpus), "say so with " + option("gpus-per-node"));
  const Count nodes = plan.nodes().value_or(1);
  if (nodes > 1 && cluster.tasks < nodes) {
    throw InputError(fmt::format("{} cannot use the GPUs of {} nodes", plural(cluster.tasks, "process"), nodes),
                     "a model with `ranks: gpus` has one for each GPU");
  }
  const std::string name = as_identifier(plan.models).substr(0, kLongestJobName);
  std::vector<std::pair<std::string_view, std::string>> options = {
      {"job-name", name.empty() ? "job" : name},
      {"nodes", std::to_string(nodes)},
      {"ntasks", std::to_string(cluster.tasks)},
      {"ntasks-per-node", std::to_string(ceil_div(cluster.tasks, nodes))},
      {"gres", fmt::format("gpu:{}{}", cluster.gres_type.empty() ? "" : slurm_name(cluster.gres_type) + ":",
                           ceil_div(gpus, nodes))}};
  if (!cluster.partition.empty()) options.emplace_back("partition", slurm_name(cluster.partition));
  Names features;
  std::ranges::transform(cluster.features, std::back_inserter(features), slurm_name);
  if (!features.empty()) options.emplace_back("constraint", '"' + join(features, "&") + '"');
  std::string text;
  for (const auto& [key, value] : options) text += fmt::format("#SBATCH --{}={}\n", key, value);
  return text;
}

std::string sbatch_remarks(const PlannedRun& run) {
  const result::Prediction& plan = *run.prediction;
  const result::GpuPrediction& gpu = plan.critical_gpu();
  std::string text = sbatch_comment(fmt::format("{}: {} on {} × {}, with a peak of {} of {} on the fullest.",
                                                plan.models, result::kVerdicts[plan.verdict], plan.gpus.size(),
                                                gpu.card, format_bytes(gpu.usage.peak), format_bytes(gpu.capacity)));
  if (!run.finding.empty()) text += sbatch_comment(run.finding + ".");
  if (!plan.why_tight.empty()) text += sbatch_comment(fmt::format("It is tight: {}.", plan.why_tight));
  for (const std::string& caution : caution_texts(plan.warnings, plan.doubts))
    text += sbatch_comment("Warning: " + caution + ".");
  if (plan.cluster.gres_type.empty() && plan.cluster.features.empty())
    text +=
        sbatch_comment("Nothing here asks for that card: add the partition or the constraint that your cluster uses.");
  return text + sbatch_comment("Give the program after this file's name: sbatch FILE PROGRAM ARGUMENTS");
}

}  // namespace

std::string to_sbatch(const std::vector<PlannedRun>& runs) {
  const auto cost = [](const PlannedRun& run) {
    const result::Prediction* plan = run.prediction;
    return plan != nullptr ? std::pair(plan->verdict, plan->gpus.size())
                           : std::pair(result::Verdict::does_not_fit, std::size_t{0});
  };
  const PlannedRun& best = *std::ranges::min_element(runs, {}, cost);
  std::string text = "#!/bin/bash\n";
  if (cost(best).first != result::Verdict::does_not_fit)
    return text + directives_of(*best.prediction) + "\n" + sbatch_remarks(best) + "srun \"$@\"\n";
  for (const PlannedRun& run : runs) {
    const result::Prediction* plan = run.prediction;
    text += sbatch_comment(
        plan != nullptr ? fmt::format("{} does not fit on {}. {}", plan->models, plan->device, failure_text(*plan))
                        : run.finding + ".");
  }
  return text + "echo 'vramplan found no plan that fits' >&2\nexit 1\n";
}

}  // namespace vramplan::report
