#include "engine/clusters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/option.hpp"

namespace vramplan::engine {
namespace {

std::string cards_text(const std::vector<device::CardSpec>& cards) {
  Names names;
  for (const device::CardSpec& card : cards) names.push_back(card.name);
  if (names.empty()) return "Slurm names no card that is in the catalogue";
  return (names.size() == 1 ? "the card is " : "the card may be ") + join(names, " or ");
}

// Boards of one chip and size count as one.
bool may_be(const device::NamedCards& named, const device::Card& card) {
  return std::ranges::any_of(named.cards, [&](const device::CardSpec& one) {
    return one.compute_capability == card.compute_capability && one.sold_as == card.sold_as &&
           one[device::Property::sms] == card.facts().sms;
  });
}

// Kinds that differ only in features that name no card are one to the planner.
void add_node(std::vector<device::Node>& nodes, device::Node node) {
  const auto request = [](const device::Node& one) {
    return std::tie(one.name, one.gpus_per_node, one.slurm.gres_type, one.slurm.features);
  };
  const auto same = std::ranges::find(nodes, request(node), request);
  if (same == nodes.end()) return nodes.push_back(std::move(node));
  same->most_gpus = std::min(same->most_gpus + node.most_gpus, device::kMaxGpus);
  same->host_memory = std::min(same->host_memory, node.host_memory);
}

}  // namespace

std::vector<device::Node> nodes_of(const device::Cluster& cluster, const std::vector<device::CardPtr>& cards,
                                   Task& task) {
  if (cluster.kinds.empty()) throw InputError("no node in Slurm's listing has a GPU");
  std::vector<device::Node> nodes;
  Names unsettled;
  for (const device::NodeKind& kind : cluster.kinds) {
    const device::NamedCards named = device::cards_named_by(kind.names);
    if (cards.empty() && named.cards.size() == 1) {
      add_node(nodes, device::node_of(kind, device::complete(named.cards.front()), named.features));
      continue;
    }
    unsettled.push_back(fmt::format("{}, where {}", kind.text(), cards_text(named.cards)));
    for (const device::CardPtr& card : cards) {
      if (!named.cards.empty() && !may_be(named, *card)) continue;
      device::Node node = device::node_of(kind, card, named.features);
      if (named.cards.size() != 1)
        node.warnings.push_back(fmt::format("Slurm does not say that its {} have {}", kind.text(), card->name));
      add_node(nodes, std::move(node));
    }
  }
  if (nodes.empty() && cards.empty())
    throw InputError("which card is it? Slurm lists " + join(unsettled, "; "), "name it with " + option("device"));
  if (nodes.empty()) throw InputError("Slurm lists no such card: it has " + join(unsettled, "; "));
  for (const std::string& kind : cards.empty() ? unsettled : Names())
    task.warn(fmt::format("left out: {}; {} names it", kind, option("device")));
  return nodes;
}

Names describe(const device::Cluster& cluster) {
  if (cluster.kinds.empty()) return {"no node in Slurm's listing has a GPU"};
  Names sentences;
  for (const device::NodeKind& kind : cluster.kinds) {
    std::string text =
        fmt::format("Slurm lists {}; {}", kind.text(), cards_text(device::cards_named_by(kind.names).cards));
    const Count all = kind.gpus * kind.nodes;
    if (kind.allocated) text += fmt::format("; {} of {} unallocated", all - *kind.allocated, plural(all, "GPU"));
    if (kind.host_memory) text += fmt::format("; the {} of RealMemory is the host's", format_bytes(*kind.host_memory));
    sentences.push_back(std::move(text));
  }
  return sentences;
}

}  // namespace vramplan::engine
