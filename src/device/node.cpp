#include "device/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/quantity.hpp"
#include "device/catalogue.hpp"
#include "device/unknown_card.hpp"
#include "io/files.hpp"
#include "yaml/reader.hpp"

namespace vramplan::device {
namespace {

// Below any card's in configs/cards/contexts.csv, and above what an idle card shows.
constexpr Bytes kLeastComputeProcess = 32 * kMiB;

GpuProcess read_process(const yaml::Node& node) {
  node.allow_keys("a process", {"pid", "name", "used", "graphics"});
  GpuProcess process;
  if (const yaml::Node* pid = node.find("pid")) process.pid = pid->as(parse_count);
  if (const yaml::Node* name = node.find("name")) process.name = name->text();
  if (const yaml::Node* used = node.find("used")) process.used = used->as(parse_card_size);
  if (const yaml::Node* graphics = node.find("graphics")) process.graphics = graphics->as(parse_flag);
  return process;
}

Bytes listed_bytes(const NodeGpu& gpu) {
  Bytes total = 0;
  for (const GpuProcess& process : gpu.processes) total = total_size(1, total + process.used.value_or(0));
  return total;
}

// A GPU with no index follows the one before it.
GpuId read_id(const yaml::Node& entry, const Node& node) {
  GpuId id{.index = node.gpus.empty() ? 0 : node.gpus.back().id->index + 1};
  if (!entry.is_map()) return id;
  if (const yaml::Node* uuid = entry.find("uuid")) id.uuid = uuid->text();
  if (const yaml::Node* instance = entry.find("mig_instance")) id.instance = instance->as(parse_count);
  const yaml::Node* index = entry.find("index");
  id.index_is_guess = index == nullptr && !id.uuid.empty();
  if (index == nullptr) return id;
  if (index->as(parse_count) >= kMaxGpus)
    throw InputError(index->position, fmt::format("an index must be below {}", with_commas(kMaxGpus)));
  id.index = static_cast<int>(index->as(parse_count));
  return id;
}

void read_use(const yaml::Node& entry, NodeGpu& gpu, Node& node) {
  if (const yaml::Node* mode = entry.find("compute_mode")) gpu.mode = mode->word(kComputeModes);
  if (const yaml::Node* processes = entry.find("processes")) {
    for (const yaml::NodePtr& process : processes->items()) gpu.processes.push_back(read_process(*process));
  }
  const yaml::Node* used = entry.find("used");
  gpu.used = used != nullptr ? used->as(parse_card_size) : listed_bytes(gpu);
  if (std::optional<std::string> text = gpu.contradiction())
    node.doubts.push_back({Doubt::Direction::larger, std::move(*text), entry.position});
}

class NodeReader {
 public:
  explicit NodeReader(const io::FileReader& files) : files_(files) {}

  void add(Node& node, const yaml::Node& entry) {
    NodeGpu gpu{.card = card(entry.is_map() ? entry.at("device") : entry), .id = read_id(entry, node)};
    Count count = 1;
    if (entry.is_map()) {
      entry.allow_keys("a node's GPU", {"device", "stands_for", "count", "index", "uuid", "mig_instance",
                                        "compute_mode", "used", "processes"});
      if (const yaml::Node* given = entry.find("count")) count = given->as(parse_count);
      if (const yaml::Node* product = entry.find("stands_for")) {
        add_once(node.warnings, stand_in_warning(product->text(), *gpu.card));
        gpu.card = with_wider_bounds(*gpu.card);
      }
      read_use(entry, gpu, node);
    }
    if (count < 1 || count > kMaxGpus - std::ssize(node.gpus)) {
      throw InputError(entry.position, fmt::format("a node has from 1 to {} GPUs", with_commas(kMaxGpus)));
    }
    if (count > 1 && (gpu.id->instance || !gpu.id->uuid.empty()))
      throw InputError(entry.position, "a `uuid` or a `mig_instance` is of one GPU, so it cannot have a `count`");
    for (; count > 0; --count, ++gpu.id->index) {
      if (!numbers_.emplace(gpu.id->index, gpu.id->instance).second)
        throw InputError(entry.position, fmt::format("the node has GPU {} twice", gpu.id->name()));
      node.gpus.push_back(gpu);
    }
  }

 private:
  CardPtr card(const yaml::Node& name) {
    CardPtr& known = cards_[name.text()];
    if (known) return known;
    const std::string path = io::beside(name.position.source->name, name.text());
    const bool own_file = files_.has(parse_named_settings(path, name.position).name);
    const std::vector<CardSpec> cards = select_cards(own_file ? path : name.text(), name.position, files_);
    if (cards.size() != 1) {
      throw InputError(name.position, fmt::format("'{}' means several cards", name.text()),
                       "name one, such as " + cards[0].name);
    }
    known = located(name.position, [&] { return complete(cards[0]); });
    return known;
  }

  const io::FileReader& files_;
  std::map<std::string, CardPtr> cards_;
  std::set<std::pair<int, std::optional<Count>>> numbers_;  // each index and instance so far
};

}  // namespace

std::optional<std::string> NodeGpu::contradiction() const {
  const Bytes listed = listed_bytes(*this);
  // Each figure is rounded, and they are not all taken at one moment.
  if (listed <= used + used / 50 + std::ssize(processes) * kMiB) return std::nullopt;
  return fmt::format("`used` is {}, which is what counts, but the GPU's processes hold {}", format_bytes(used),
                     format_bytes(listed));
}

Bytes NodeGpu::used_for_graphics() const {
  Bytes total = 0;
  for (const GpuProcess& process : processes) total += process.graphics ? process.used.value_or(0) : 0;
  return total;
}

std::string NodeGpu::why_closed(Count started) const {
  switch (mode) {
    case ComputeMode::shared: break;
    case ComputeMode::prohibited: return "the GPU's compute mode is Prohibited";
    case ComputeMode::no_instance:
      return "MIG is on, and no instance of it is listed; plain `nvidia-smi` lists any that exist";
    case ComputeMode::exclusive:
      if (started > 0 || used - used_for_graphics() >= kLeastComputeProcess)
        return "the GPU takes one process at a time, and has one";
  }
  return {};
}

GpuId Node::id_of(std::size_t place) const { return gpus[place].id.value_or(GpuId{static_cast<int>(place)}); }

GpuIds Node::ids_of(const std::vector<int>& places) const {
  GpuIds ids;
  for (const int place : places) ids.push_back(id_of(static_cast<std::size_t>(place)));
  return ids;
}

InstalledGpus Node::facts() const {
  InstalledGpus all;
  all.reserve(gpus.size());
  for (const NodeGpu& gpu : gpus) {
    const Card& card = *gpu.card;
    const Bytes taken = gpu.used + card.system_reserve() + card[Property::context_base] + card.idle_local_memory();
    all.push_back({card.facts(), id_of(all.size()), is_uniform, std::max<Bytes>(card[Property::capacity] - taken, 0)});
  }
  return all;
}

Node uniform_node(const CardPtr& card, Count count) {
  return {card->name, std::vector<NodeGpu>(static_cast<std::size_t>(count), NodeGpu{card}), true};
}

Node read_node(const SourcePtr& source, const io::FileReader& files) {
  const yaml::NodePtr root = yaml::parse(source);
  root->check_version();
  root->allow_keys("a node", {"version", "name", "gpus", "host_memory", "doubts"});
  const yaml::Node* name = root->find("name");
  Node node{name != nullptr ? name->text() : io::stem_of(source->name), {}};
  if (const yaml::Node* memory = root->find("host_memory")) node.host_memory = memory->as(parse_card_size);
  NodeReader reader(files);
  for (const yaml::NodePtr& entry : root->at("gpus").items()) reader.add(node, *entry);
  if (node.gpus.empty()) throw InputError(root->at("gpus").position, "the node has no GPUs");
  std::ranges::stable_sort(node.gpus, {}, [](const NodeGpu& gpu) { return gpu.id.value().index; });
  if (const yaml::Node* doubts = root->find("doubts")) {
    for (const yaml::Node* doubt : doubts->one_or_many())
      node.doubts.push_back({Doubt::Direction::larger, printable(doubt->text()), doubt->position});
  }
  return node;
}

}  // namespace vramplan::device
