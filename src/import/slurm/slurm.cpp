#include "import/slurm/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/quantity.hpp"
#include "import/slurm/rows.hpp"

namespace vramplan::importing {
namespace {

constexpr Count kMostGpusOfNode = 1024;
constexpr std::size_t kMostNodeKinds = 256;

// Without the sockets that may follow a GRES in brackets, and the star that marks the default partition.
Names slurm_list(std::string_view text) {
  Names items;
  for (std::string_view item : split(text, ',')) {
    item = item.substr(0, item.find('('));
    if (item.ends_with('*')) item.remove_suffix(1);
    if (!item.empty() && item != "N/A") items.push_back(printable(item));
  }
  return items;
}

struct GpuGres {
  std::string type;
  Count count = 0;
};

// gpu:4, gpu:a100:4 or gpu:a100:no_consume:4. Nothing for any other resource.
std::optional<GpuGres> gpu_gres(const std::string& gres) {
  const std::vector<std::string_view> parts = split(gres, ':');
  if (parts.front() != "gpu") return std::nullopt;
  const std::string_view count = parts.back();
  if (count.empty() || count.size() > 4 || count.find_first_not_of("0123456789") != std::string_view::npos ||
      parse_count(count) > kMostGpusOfNode) {
    throw InputError(fmt::format("the GRES '{}' does not end in a number of GPUs", gres),
                     "a column of a fixed width cuts it short; `sinfo -o '%P %D %G %m %f'` has none");
  }
  const bool has_type = parts.size() > 2 && parts[1] != "no_consume" && !parts[1].empty();
  return GpuGres{has_type ? std::string(parts[1]) : "", parse_count(count)};
}

Count allocated_gpus(const std::string& tres, const GpuGres& gres, bool is_only_type) {
  const std::string key = is_only_type ? "gres/gpu=" : fmt::format("gres/gpu:{}=", gres.type);
  for (const std::string& item : slurm_list(tres)) {
    if (item.starts_with(key)) return std::min(parse_count(item.substr(key.size())), gres.count);
  }
  return 0;
}

// A + means that some of the nodes have more.
std::optional<Bytes> slurm_memory(std::string_view mebibytes) {
  if (mebibytes.ends_with('+')) mebibytes.remove_suffix(1);
  return mebibytes.empty() ? std::nullopt : std::optional(total_size(parse_count(mebibytes), kMiB));
}

void add_kind(device::Cluster& cluster, const device::NodeKind& kind) {
  const auto identity = [](const device::NodeKind& one) {
    return std::tie(one.names.partition, one.names.gres_type, one.names.features, one.gpus);
  };
  const auto same = std::ranges::find(cluster.kinds, identity(kind), identity);
  if (same == cluster.kinds.end()) {
    if (cluster.kinds.size() == kMostNodeKinds)
      throw LimitError(fmt::format("a cluster is limited to {} kinds of node", kMostNodeKinds), "list one partition");
    return cluster.kinds.push_back(kind);
  }
  same->nodes = std::min(same->nodes + kind.nodes, device::kMaxGpus);
  same->host_memory = std::min(same->host_memory, kind.host_memory);
  if (same->allocated) *same->allocated += kind.allocated.value_or(0);
}

void add_row(device::Cluster& cluster, const SlurmRow& row) {
  std::vector<GpuGres> gpus;
  for (const std::string& item : slurm_list(row.gres)) {
    if (const std::optional<GpuGres> gres = gpu_gres(item); gres && gres->count > 0) gpus.push_back(*gres);
  }
  Names partitions = slurm_list(row.partitions);
  if (partitions.empty()) partitions.emplace_back();
  for (const GpuGres& gres : gpus) {
    device::NodeKind kind{.names = {"", gres.type, slurm_list(row.features)},
                          .gpus = gres.count,
                          .nodes = std::min(parse_count(row.nodes), device::kMaxGpus),
                          .host_memory = slurm_memory(row.memory)};
    if (row.allocated) kind.allocated = allocated_gpus(*row.allocated, gres, gpus.size() == 1);
    for (const std::string& partition : partitions) {
      kind.names.partition = partition;
      if (kind.nodes > 0) add_kind(cluster, kind);
    }
  }
}

}  // namespace

std::optional<device::Cluster> read_slurm(std::string_view text) {
  for (const auto read : {slurm_json_rows, scontrol_rows, sinfo_rows}) {
    const SlurmRows rows = read(text);
    if (rows.empty()) continue;
    device::Cluster cluster;
    for (const SlurmRow& row : rows) add_row(cluster, row);
    return cluster;
  }
  return std::nullopt;
}

}  // namespace vramplan::importing
