// `scontrol show node --json` has a list of nodes, and so had `sinfo --json` before Slurm 23.02. Now that has groups.
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "import/slurm/rows.hpp"

namespace vramplan::importing {
namespace {

using SlurmJson = nlohmann::json;

// Releases differ in whether a list is an array or a text with commas, and in whether a number is wrapped.
std::string slurm_field(const SlurmJson& entry, const std::string& path) {
  const SlurmJson::json_pointer pointer(path);
  if (!entry.contains(pointer)) return "";
  const SlurmJson& value = entry.at(pointer);
  if (value.is_object()) return value.contains("number") && value["number"].is_number() ? value["number"].dump() : "";
  Names items;
  for (const SlurmJson& item : value) {
    if (item.is_string() || item.is_number()) items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  return join(items, ",");
}

SlurmRow row_of_node(const SlurmJson& node) {
  return {.partitions = slurm_field(node, "/partitions"),
          .gres = slurm_field(node, "/gres"),
          .features = slurm_field(node, "/features"),
          .memory = slurm_field(node, "/real_memory"),
          .allocated = slurm_field(node, "/tres_used")};
}

SlurmRow row_of_group(const SlurmJson& group) {
  return {.partitions = slurm_field(group, "/partition/name"),
          .gres = slurm_field(group, "/gres/total"),
          .features = slurm_field(group, "/features/total"),
          .memory = slurm_field(group, "/memory/minimum"),
          .nodes = slurm_field(group, "/nodes/total")};
}

}  // namespace

SlurmRows slurm_json_rows(std::string_view text) {
  SlurmRows rows;
  if (!trim(text).starts_with('{') || text.find("\"gres\"") == std::string_view::npos) return rows;
  const SlurmJson all = SlurmJson::parse(text, nullptr, false);
  if (all.is_discarded()) throw InputError("Slurm's JSON is damaged, or cut short");
  for (const auto& [key, read] : {std::pair{"nodes", &row_of_node}, {"sinfo", &row_of_group}}) {
    if (!all.contains(key)) continue;
    for (const SlurmJson& entry : all[key]) rows.push_back(read(entry));
  }
  return rows;
}

}  // namespace vramplan::importing
