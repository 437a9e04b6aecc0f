#include "report/lead.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/flags.hpp"
#include "report/prediction_parts.hpp"

namespace vramplan::report {
namespace {

constexpr std::size_t kLargestNamed = 4;
constexpr std::size_t kMostSettingsNamed = 12;

std::string job_text(const result::Prediction& prediction) {
  Names parts = prediction.sources;
  for (const result::OutputValue& setting : prediction.settings) {
    if (setting.is_shown) parts.push_back(setting.name + "=" + setting.text);
  }
  if (parts.size() > kMostSettingsNamed + 1) {
    const std::size_t more = parts.size() - kMostSettingsNamed;
    parts.resize(kMostSettingsNamed);
    parts.push_back(fmt::format("and {} more", more));
  }
  return join(parts, ", ");
}

std::string output_text(const result::OutputValue& output) {
  const bool is_size = output.name.find("_bytes") != std::string::npos && output.number && output.number->is_whole();
  return is_size ? format_bytes(output.number->floor()) : value_text({output.text, output.number});
}

// X_low and X_high are the bounds of X.
std::string outputs_text(const std::vector<result::OutputValue>& outputs) {
  std::map<std::string, std::string> texts;
  for (const result::OutputValue& output : outputs) texts[output.name] = output_text(output);
  Names figures;
  for (const result::OutputValue& output : outputs) {
    const std::string& name = output.name;
    if (!texts.contains(name)) continue;
    figures.push_back(fmt::format("{} = {}", name, texts[name]));
    if (!texts.contains(name + "_low") || !texts.contains(name + "_high")) continue;
    figures.back() += fmt::format(" ({} to {})", texts[name + "_low"], texts[name + "_high"]);
    texts.erase(name + "_low");
    texts.erase(name + "_high");
  }
  return join(figures, "; ");
}

std::string need_text(const result::GpuPrediction& gpu) {
  const std::string room = format_bytes(gpu.capacity - gpu.occupied - gpu.margin);
  if (!gpu.required) return fmt::format("takes {} of {}", format_bytes(gpu.usage.peak), room);
  return fmt::format("needs {} of {}", format_bytes(*gpu.required), room);
}

std::string nodes_text(const result::Prediction& prediction) {
  if (!prediction.nodes()) return "";
  return fmt::format("{}, with {} in all", with_commas(*prediction.nodes()),
                     plural(std::ssize(prediction.gpus), "GPU"));
}

std::string managed_text(const std::optional<result::ManagedUse>& managed) {
  if (!managed) return "";
  return fmt::format(
      "{}{}; {} must stay on the card", format_bytes(managed->bytes),
      managed->spilled > 0 ? fmt::format(", of which {} spills to the host", format_bytes(managed->spilled)) : "",
      format_bytes(managed->resident));
}

// A block that has no category of the user's goes by its name.
std::string largest_text(const result::Usage& usage) {
  std::vector<result::Row> rows = usage.deciding_rows();
  for (result::Row& row : rows) {
    const bool is_unsorted = row.category == "buffer" || row.category == "trace" || row.category == "scratch";
    row.category = is_unsorted ? row.name : category_title(row.category);
  }
  Names parts;
  for (const auto& [title, bytes] : result::by_category(rows)) {
    if (parts.size() < kLargestNamed) parts.push_back(title + " " + format_bytes(bytes));
  }
  if (!usage.at_failure.empty()) return "when it fails, " + join(parts, ", ");
  return (usage.at_fullest.empty() ? "" : "when most is live, ") + join(parts, ", ");
}

std::string fix_text(const result::Prediction& prediction) {
  const auto best = std::ranges::min_element(prediction.advice, {}, &result::Advice::verdict);
  if (best == prediction.advice.end()) return "";
  const std::string flags = flags_of(best->to_try);
  if (prediction.simulated_verdict == result::Verdict::fits && best->saved)
    return fmt::format("{}{} (saves {})", best->change, flags.empty() ? "" : ": " + flags, format_bytes(*best->saved));
  const std::string_view then = best->verdict == result::Verdict::fits    ? "then it fits"
                                : best->verdict == result::Verdict::tight ? "then it is tight"
                                                                          : "which is not enough";
  return fmt::format("{}{} ({})", best->change, flags.empty() ? "" : ": " + flags, then);
}

}  // namespace

std::string category_title(const std::string& category) {
  if (category == "kv_cache") return "KV cache";
  if (category == "pool") return "reserved but unused";
  if (category == "granularity") return "partly used pages";
  return category == "local_memory" ? "local memory" : category;
}

Facts lead_of(const result::Prediction& prediction, bool names_card) {
  const result::GpuPrediction& gpu = prediction.critical_gpu();
  const bool is_refused = prediction.failure && prediction.failure->kind == result::FailureKind::cannot_run;
  std::string place = prediction.gpus.size() > 1 ? " on GPU " + gpu.id.name() : "";
  if (names_card) place += (place.empty() ? " on " : " of ") + prediction.device;
  using Fact = std::pair<std::string, std::string>;
  Facts lead{{{"Job", job_text(prediction)},
              {"Outputs", is_refused ? "" : outputs_text(prediction.outputs)},
              is_refused ? Fact("Refused", prediction.failure->reason + (place.empty() ? "" : "," + place))
                         : Fact("Memory", need_text(gpu) + place),
              {"Nodes", nodes_text(prediction)},
              {"Managed", managed_text(gpu.managed)},
              {"Largest", largest_text(gpu.usage)},
              {"Best fix", fix_text(prediction)}}};
  std::erase_if(lead.facts, [](const auto& fact) { return fact.second.empty(); });
  return lead;
}

}  // namespace vramplan::report
