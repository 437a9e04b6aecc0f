#include "yaml/node.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::yaml {
namespace {

InputError wrong_kind(const Node& node, std::string_view expected) {
  if (node.is_null()) {
    const bool in_flow = line_at(node.position).find(',') != std::string_view::npos;
    return {node.position, fmt::format("a value is missing here: expected {}", expected),
            in_flow ? "inside { } a comma ends the value: quote a value that holds one" : ""};
  }
  const std::string found = node.is_list() ? "a list" : node.is_map() ? "a map" : "'" + node.scalar + "'";
  const bool cramped = node.is_scalar() && node.scalar.find(':') != std::string::npos;
  return {node.position, fmt::format("expected {}, found {}", expected, found),
          cramped ? "YAML needs a space after the colon" : ""};
}

}  // namespace

const std::string& Node::text() const {
  if (!is_scalar()) throw wrong_kind(*this, "a single value");
  return scalar;
}

const std::vector<NodePtr>& Node::items() const {
  if (!is_list()) throw wrong_kind(*this, "a list");
  return list;
}

const std::vector<Entry>& Node::entries() const {
  if (!is_map()) throw wrong_kind(*this, "a map of `key: value`");
  return map;
}

std::vector<const Node*> Node::one_or_many() const {
  if (!is_list()) return {this};
  std::vector<const Node*> nodes;
  for (const NodePtr& item : list) nodes.push_back(item.get());
  return nodes;
}

std::string Node::flow_text() const {
  if (!is_list()) return text();
  Names texts;
  for (const NodePtr& item : list) texts.push_back(item->flow_text());
  return "[" + join(texts, ", ") + "]";
}

Settings Node::settings() const {
  Settings all;
  for (const Entry& entry : entries()) {
    all.push_back({entry.key, entry.value->flow_text(), entry.position, entry.value->position});
  }
  return all;
}

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : entries()) {
    if (entry.key == key) return entry.value.get();
  }
  return nullptr;
}

const Node& Node::at(std::string_view key) const {
  const Node* value = find(key);
  if (value == nullptr) throw InputError(position, fmt::format("'{}' is missing", key));
  return *value;
}

void Node::allow_keys(std::string_view owner, const Names& keys) const {
  for (const Entry& entry : entries()) {
    if (std::find(keys.begin(), keys.end(), entry.key) != keys.end()) continue;
    throw InputError(entry.position, fmt::format("unknown key '{}' in {}", entry.key, owner), suggest(entry.key, keys));
  }
}

void Node::check_version() const {
  const Node* version = find("version");
  if (version == nullptr || version->text() == "1") return;
  throw InputError(version->position, fmt::format("this file has version {}", version->text()),
                   "this release of vramplan reads version 1");
}

}  // namespace vramplan::yaml
