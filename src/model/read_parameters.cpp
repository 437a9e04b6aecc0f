#include <fmt/format.h>

#include "core/quantity.hpp"
#include "model/builder.hpp"
#include "model/parameters.hpp"

namespace vramplan::model {
namespace {

Choice read_choice(const yaml::Node& node) {
  const std::string& text = node.text();
  if (const std::optional<expr::Value> known = expr::constant(text)) return {text, *known};
  const bool numeric = text.find_first_not_of("0123456789._") == std::string::npos;
  return {text, numeric ? expr::Value(node.as(parse_number)) : expr::Value::word(text)};
}

Expression read_default(Builder& builder, const Parameter& parameter, const yaml::Node& node) {
  if (!node.is_scalar()) return builder.expression(node);
  return parse_value(parameter, node.text(), node.position, builder.model.symbols);
}

Parameter read_parameter(Builder& builder, const yaml::Entry& entry) {
  Parameter parameter{entry.key, builder.declare(entry.key, entry.position), entry.position};
  const yaml::Node& node = *entry.value;
  if (!node.is_map()) {
    parameter.value = read_default(builder, parameter, node);
    return parameter;
  }
  node.allow_keys(fmt::format("parameter '{}'", entry.key), {"default", "min", "max", "choices", "doc"});
  if (const yaml::Node* choices = node.find("choices")) {
    for (const yaml::NodePtr& choice : choices->items()) parameter.choices.push_back(read_choice(*choice));
    if (parameter.choices.empty()) throw InputError(choices->position, "`choices` is empty");
  }
  if (const yaml::Node* value = node.find("default")) parameter.value = read_default(builder, parameter, *value);
  if (const yaml::Node* doc = node.find("doc")) parameter.doc = doc->text();
  parameter.min = builder.optional(node, "min");
  parameter.max = builder.optional(node, "max");
  return parameter;
}

}  // namespace

void read_parameters(Builder& builder, const yaml::Node& section) {
  for (const yaml::Entry& entry : section.entries()) builder.model.parameters.push_back(read_parameter(builder, entry));
}

}  // namespace vramplan::model
