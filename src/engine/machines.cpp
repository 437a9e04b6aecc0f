#include "engine/machines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/option.hpp"
#include "device/catalogue.hpp"
#include "engine/clusters.hpp"
#include "engine/local_gpus.hpp"
#include "engine/sources.hpp"
#include "import/nvidia_smi/nvidia_smi.hpp"
#include "import/recognise.hpp"
#include "import/slurm/slurm.hpp"
#include "io/built_in.hpp"
#include "yaml/reader.hpp"

namespace vramplan::engine {
namespace {

std::optional<Count> read_gpu_count(const MaybeInput& given, std::string_view name) {
  return if_given(given, [&](std::string_view text) {
    const Count count = parse_count(text);
    if (count < 1 || count > device::kMaxGpus)
      throw InputError(fmt::format("{} must be from 1 to {}", option(name), with_commas(device::kMaxGpus)));
    return count;
  });
}

bool needs_stand_in(const device::Listing& listing) {
  return std::ranges::any_of(listing.gpus,
                             [](const device::ListedGpu& gpu) { return device::matching_cards(gpu).size() != 1; });
}

std::string in_bytes(std::string_view name, const Input& given) {
  return fmt::format("{} {} is in bytes; write MiB, GiB or % if one is meant", option(name), given.text);
}

struct LoadedNodes {
  std::vector<device::Node> nodes;
  bool took_stand_in = false;
};

LoadedNodes node_of_listing(const device::Listing& listing, const std::string& path, const MaybeInput& stand_in,
                            Task& task) {
  return {{device::node_of(match_listing(listing, stand_in, task.files()), path)}, needs_stand_in(listing)};
}

// A node's YAML, a built-in node, nvidia-smi's or Slurm's output, or this machine.
LoadedNodes load_node(const std::string& path, const Inputs& devices, Task& task) {
  const MaybeInput stand_in = devices.empty() ? std::nullopt : MaybeInput(devices.back());
  const io::FileReader& files = task.files();
  if (means_local(path, files)) return node_of_listing(task.gpus().list(), path, stand_in, task);
  SourcePtr source = files.has(path) ? nullptr : io::find_built_in("configs/nodes", path);
  if (!source) source = files.read(path, yaml::kLargestFile);
  if (const std::optional<device::Cluster> cluster = importing::read_slurm(source->text))
    return {nodes_of(*cluster, read_cards(devices, files), task), true};
  if (!is_own_yaml(*source)) {
    require_utf8(source->name, source->text);
    const device::Listing listing = importing::read_nvidia_smi(source->text);
    if (!listing.gpus.empty()) return node_of_listing(listing, source->name, stand_in, task);
    if (source->text.find("gpus") == std::string::npos) throw importing::not_recognised(source->name);
  }
  return {{device::read_node(source, files)}};
}

// A card or a kind of Slurm's nodes stands for any number of GPUs, and one node's worth unless told.
void give_counts(device::Node& node, const Machines& machines) {
  const std::optional<Count> per_node = read_gpu_count(machines.gpus_per_node, "gpus-per-node");
  if (per_node && node.gpus_per_node > 0) {
    if (*per_node > node.gpus_per_node) {
      throw InputError(machines.gpus_per_node->position,
                       fmt::format("a node of {} has {}", node.name, plural(node.gpus_per_node, "GPU")));
    }
    node.most_gpus = node.most_gpus / node.gpus_per_node * *per_node;
  }
  node.gpus_per_node = per_node.value_or(node.gpus_per_node);
  const Count gpus = read_gpu_count(machines.gpus, "gpus").value_or(std::max<Count>(node.gpus_per_node, 1));
  node.gpus.assign(static_cast<std::size_t>(gpus), device::NodeGpu(node.gpus.front()));
  if (gpus > node.most_gpus)
    node.warnings.push_back(fmt::format("Slurm's listing has only {} of these GPUs", with_commas(node.most_gpus)));
}

}  // namespace

std::vector<device::CardPtr> read_cards(const Inputs& devices, const io::FileReader& files) {
  std::vector<device::CardPtr> cards;
  for (const Input& name : devices) {
    // Two files may hold different cards of one name.
    const bool from_file = files.has(parse_named_settings(name.text, name.position).name);
    for (device::CardSpec& card : device::select_cards(name.text, name.position, files)) {
      const auto is_same = [&](const device::CardPtr& other) { return other->name == card.name; };
      if (!from_file && std::any_of(cards.begin(), cards.end(), is_same)) continue;
      cards.push_back(located(name.position, [&] { return device::complete(std::move(card)); }));
    }
  }
  return cards;
}

device::CardPtr read_one_card(const Inputs& devices, const io::FileReader& files) {
  const std::vector<device::CardPtr> cards = read_cards(devices, files);
  if (cards.size() > 1)
    throw InputError(devices.back().position, "this command takes one card", "such as " + cards[0]->name);
  return cards.empty() ? nullptr : cards[0];
}

std::vector<device::Node> read_nodes(const Machines& machines, Task& task) {
  std::vector<device::Node> listed;
  bool device_is_stand_in = false;
  for (const Input& file : machines.nodes) {
    LoadedNodes loaded = file.as([&](const std::string& path) { return load_node(path, machines.devices, task); });
    device_is_stand_in = device_is_stand_in || loaded.took_stand_in;
    std::ranges::move(loaded.nodes, std::back_inserter(listed));
  }

  std::vector<device::Node> nodes;
  if (!device_is_stand_in) {
    for (const device::CardPtr& card : read_cards(machines.devices, task.files()))
      nodes.push_back(device::uniform_node(card, 1));
  }
  std::move(listed.begin(), listed.end(), std::back_inserter(nodes));
  if (nodes.empty()) {
    throw InputError(
        "say which card to use",
        fmt::format("for example, {0} 12GB or {0} a100-40gb; `vramplan devices` lists them", option("device")));
  }
  for (const auto& [name, given] : {std::pair{"gpus", machines.gpus}, {"gpus-per-node", machines.gpus_per_node}}) {
    const bool is_unused = std::ranges::none_of(nodes, &device::Node::is_uniform);
    if (given && is_unused && (machines.devices.empty() || machines.gpus_per_node))
      throw InputError(given->position,
                       fmt::format("{} goes with {}: a node lists its own GPUs", option(name), option("device")));
  }
  const Allowance occupied = read_allowance(machines.occupied, "occupied", task);
  for (device::Node& node : nodes) {
    if (node.is_uniform) give_counts(node, machines);
    for (device::NodeGpu& gpu : node.gpus) gpu.used += occupied.of(gpu.card->facts().memory);
    for (const auto& [name, given] : {std::pair{"occupied", machines.occupied}, {"margin", machines.margin}}) {
      if (given && lacks_unit(given->text)) node.doubts.push_back({Doubt::Direction::larger, in_bytes(name, *given)});
    }
  }
  return nodes;
}

bool is_of_a_class(const device::Node& node, const Machines& machines, const io::FileReader& files) {
  const auto names_it_alone = [&](const Input& device) {
    const bool is_class = device::is_size_class(parse_named_settings(device.text, device.position).name);
    return !is_class && device::select_cards(device.text, device.position, files).front().name == node.name;
  };
  return node.is_uniform && node.most_gpus == device::kMaxGpus &&
         std::none_of(machines.devices.begin(), machines.devices.end(), names_it_alone);
}

Allowance read_allowance(const MaybeInput& given, std::string_view name, Task& task, std::string_view usual) {
  if (!given) return Allowance::parse(usual);
  const Allowance allowance = given->as(Allowance::parse);
  if (lacks_unit(given->text)) task.warn(in_bytes(name, *given));
  return allowance;
}

bool means_local(const std::string& path, const io::FileReader& files) { return path == "local" && !files.has(path); }

void warn_of_listing(const device::Listing& listing, Task& task) {
  for (const std::string& warning : listing.warnings) task.warn(warning);
  for (const std::string& doubt : listing.doubts) task.warn(doubt);
}

device::MatchedNode match_listing(const device::Listing& listing, const MaybeInput& stand_in,
                                  const io::FileReader& files) {
  if (!stand_in || !needs_stand_in(listing)) return device::match_gpus(listing, std::nullopt);
  const std::vector<device::CardSpec> cards = device::select_cards(stand_in->text, stand_in->position, files);
  if (cards.size() > 1)
    throw InputError(stand_in->position, "a node's GPU is one card, and not a size", "such as " + cards[0].name);
  return device::match_gpus(listing, device::StandIn{stand_in->text, cards.front()});
}

}  // namespace vramplan::engine
