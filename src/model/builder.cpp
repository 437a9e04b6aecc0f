#include "model/builder.hpp"

#include <fmt/format.h>

#include "model/parameters.hpp"

namespace vramplan::model {

Expression Builder::expression(const yaml::Node& node) {
  if (!node.is_list()) return expr::parse(node.text(), node.position, model.symbols);
  std::vector<Expression> items;
  for (const yaml::NodePtr& item : node.items()) items.push_back(expression(*item));
  return Expression::list(items, node.position);
}

MaybeExpression Builder::optional(const yaml::Node& map, std::string_view key) {
  const yaml::Node* node = map.find(key);
  return node != nullptr ? MaybeExpression(expression(*node)) : std::nullopt;
}

expr::Symbol Builder::declare(const std::string& name, const Position& position) {
  check_new_name(name, position);
  return model.symbols.intern(name, position);
}

const Label* Builder::label(const std::string& name, const std::string& category) {
  const Label*& found = labels[{name, category}];
  if (found == nullptr) found = &model.labels.emplace_back(Label{model.labels.size(), name, category});
  return found;
}

Placement Builder::placement(const yaml::Node& map) {
  Placement placement{optional(map, "when"), optional(map, "gpu"), optional(map, "layer")};
  if (placement.gpu && placement.layer) {
    throw InputError(placement.layer->position(), "give `gpu` or `layer`, not both: a layer's GPU is its owner");
  }
  model.names_gpus = model.names_gpus || placement.gpu.has_value();
  model.names_layers = model.names_layers || placement.layer.has_value();
  return placement;
}

std::size_t look_up(const Builder::Numbers& numbers, std::string_view kind, const yaml::Node& name) {
  const auto found = numbers.find(name.text());
  if (found != numbers.end()) return found->second;
  Names known;
  for (const auto& [other, number] : numbers) known.push_back(other);
  throw InputError(name.position, fmt::format("unknown {} '{}'", kind, name.text()),
                   known.empty() ? fmt::format("define it under `{}s`", kind) : suggest(name.text(), known));
}

}  // namespace vramplan::model
