#include "device/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "device/catalogue.hpp"

namespace vramplan::device {
namespace {

// What a name such as `nvidia_a100-sxm4-80gb` or `a100-40gb-3g.20gb` says of a card.
struct NameParts {
  std::string model;
  std::string size;   // in GB
  std::string board;  // pcie, sxm, nvl or laptop
  std::string slice;  // a MIG profile
};

bool is_gigabytes(std::string_view word) {
  const std::size_t digits = word.find_first_not_of("0123456789");
  return digits > 0 && digits != std::string_view::npos && (word.substr(digits) == "gb" || word.substr(digits) == "g");
}

NameParts parts_of(std::string_view name) {
  static const std::set<std::string_view> kSayNothing = {"nvidia", "tesla", "geforce", "quadro", "gpu",  "mig",
                                                         "mem",    "vram",  "sku",     "hbm2",   "hbm3", "hbm2e"};
  std::string words = to_lower(name);
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, ' ');
  NameParts parts;
  for (const std::string_view word : split(words, ' ')) {
    if (word.find("g.") != std::string_view::npos) {
      parts.slice = word;
    } else if (is_gigabytes(word)) {
      parts.size = word.substr(0, word.find('g'));
    } else if (word.starts_with("sxm") || word == "pcie" || word == "nvl" || word == "laptop") {
      parts.board = word.starts_with("sxm") ? "sxm" : word;
    } else if (!kSayNothing.contains(word)) {
      parts.model += word;
    }
  }
  return parts;
}

bool is_model(const CardSpec& card, const std::string& model) {
  const std::string own = parts_of(card.name).model;
  return own == model || own == "rtx" + model || own == "gtx" + model;
}

bool has_size(const CardSpec& card, const std::string& size) {
  return card.sold_as == size + " GB" || parts_of(card.name).size == size;
}

// The catalogue's name for an SXM board does not say so.
bool is_board(const CardSpec& card, const std::string& board) {
  const auto says_so = [&](const std::string& product) { return parts_of(product).board == board; };
  const std::string own = parts_of(card.name).board;
  return own == board || (own.empty() && (board == "sxm" || std::ranges::any_of(card.products, says_so)));
}

std::vector<CardSpec> agreeing_with(std::vector<CardSpec> cards, const NameParts& parts) {
  std::erase_if(cards, [&](const CardSpec& card) {
    return (!parts.model.empty() && !is_model(card, parts.model)) ||
           (!parts.size.empty() && !has_size(card, parts.size)) ||
           (!parts.board.empty() && !is_board(card, parts.board));
  });
  return cards;
}

// Boards of one chip and size differ only in a little capacity, and the smallest is the safe one.
std::vector<CardSpec> without_twins(std::vector<CardSpec> cards) {
  const auto chip = [](const CardSpec& card) {
    return std::tuple(card.compute_capability, card[Property::sms], card.sold_as);
  };
  const auto is_twin = [&](const CardSpec& card) { return !card.sold_as.empty() && chip(card) == chip(cards[0]); };
  if (cards.size() < 2 || !std::ranges::all_of(cards, is_twin)) return cards;
  return {std::ranges::min(cards, {}, [](const CardSpec& card) { return complete(card)->facts().memory; })};
}

}  // namespace

std::string NodeKind::text() const {
  return fmt::format("{} with gpu:{}{}{}", plural(nodes, "node"), names.gres_type.empty() ? "" : names.gres_type + ":",
                     gpus, names.partition.empty() ? "" : " in " + names.partition);
}

NamedCards cards_named_by(const SlurmNames& names) {
  // Slurm's own detection uses the product's name.
  if (std::vector<CardSpec> products = cards_named(names.gres_type);
      !parts_of(names.gres_type).size.empty() && parts_of(names.gres_type).slice.empty() && !products.empty())
    return {without_twins(std::move(products))};

  const NameParts type = parts_of(names.gres_type);
  std::vector<CardSpec> cards = catalogue();
  std::erase_if(cards, [&](const CardSpec& card) { return parts_of(card.name).slice != type.slice; });
  cards = agreeing_with(std::move(cards), type);
  NamedCards named;
  bool has_model = !type.model.empty() || !type.slice.empty();
  // Features that name a model come first, since a size alone may be the host's. Most name no card at all.
  for (const bool wants_model : {true, false}) {
    for (const std::string& feature : names.features) {
      const NameParts parts = parts_of(feature);
      if (parts.model.empty() == wants_model || (!wants_model && !has_model)) continue;
      std::vector<CardSpec> fewer = agreeing_with(cards, parts);
      if (fewer.empty() || fewer.size() == cards.size()) continue;
      cards = std::move(fewer);
      named.features.push_back(feature);
      has_model = true;
    }
  }
  if (has_model) named.cards = without_twins(std::move(cards));
  return named;
}

Node node_of(const NodeKind& kind, const CardPtr& card, Names features) {
  Node node = uniform_node(card, kind.gpus);
  if (!kind.names.partition.empty()) node.name += " in " + kind.names.partition;
  node.gpus_per_node = kind.gpus;
  node.most_gpus = std::min(kind.gpus * kind.nodes, kMaxGpus);
  node.host_memory = kind.host_memory;
  node.slurm = {kind.names.partition, kind.names.gres_type, std::move(features)};
  return node;
}

}  // namespace vramplan::device
