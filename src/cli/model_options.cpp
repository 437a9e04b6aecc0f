#include "cli/model_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/config_file.hpp"
#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "core/files.hpp"
#include "core/quantity.hpp"
#include "model/parameters.hpp"
#include "yaml/reader.hpp"

namespace vramplan::cli {
namespace {

// `a=1`, or `a=1,b=2`.
Settings read_sets(const Arguments& arguments) {
  Settings settings;
  for (const Argument& argument : arguments.all("set")) {
    std::vector<std::string_view> pieces = split(argument.text, ',');
    if (!std::all_of(pieces.begin(), pieces.end(),
                     [](std::string_view piece) { return piece.find('=') != std::string_view::npos; })) {
      pieces = {argument.text};
    }
    for (const std::string_view piece : pieces) {
      settings.push_back(parse_setting(
          piece, argument.position.advanced(static_cast<std::size_t>(piece.data() - argument.text.data()))));
    }
  }
  return settings;
}

// A parameter with choices has one value. A Hugging Face config gives `architectures` as a list of one.
std::string value_text(const model::Parameter& parameter, const yaml::Node& value) {
  if (parameter.choices.empty()) return value.flow_text();
  if (value.is_map()) return "{...}";
  return value.is_list() && value.items().size() == 1 ? value.items()[0]->flow_text() : value.flow_text();
}

// A null keeps the default, as it does in a Hugging Face config.
Settings settings_from_file(const model::Model& model, const yaml::Node& file) {
  Settings settings;
  Names taken;
  Names passed_over;
  for (const yaml::Entry& entry : file.entries()) {
    const bool wanted = model.declares(entry.key) && !entry.value->is_null();
    if (wanted)
      settings.push_back({entry.key, value_text(model::find_parameter(model, entry.key, entry.position), *entry.value),
                          entry.position, entry.value->position});
    (wanted ? taken : passed_over).push_back(entry.key);
  }
  const std::string& name = file.position.source->name;
  if (taken.empty())
    throw InputError(file.position, fmt::format("'{}' declares none of the keys in this file", model.name));
  // A built-in shape has nothing else, and is no file of the user's.
  if (!passed_over.empty() || !name.starts_with("configs/params/")) {
    remark("note", fmt::format("from {}: {}{}", name, join(taken, ", "),
                               passed_over.empty() ? "" : "; not used: " + join(passed_over, ", ")));
  }
  return settings;
}

std::vector<Count> parse_layer_counts(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<Count> counts;
  for (const std::string_view piece : split(text, ',')) counts.push_back(parse_count(piece));
  return counts;
}

}  // namespace

Option model_operand(Option::Kind kind) {
  return {"model", kind, "MODEL",
          "A model, a trace, a compiler's log, a built-in model's name, or -; MODEL:k=v,k=v sets its parameters"};
}

Options model_options() {
  return {
      {"set", Option::Kind::many, "K=V", "Set a parameter"},
      {"params", Option::Kind::many, "FILE|NAME",
       "Take the parameters that the model declares from this YAML or JSON, or a built-in shape such as llama-3.1-8b"},
      kAllocatorOption,
      kEnvOption,
      {"max-events", Option::Kind::one, "N", "Raise the limit of 100 million events"},
      kConfigOption};
}

Settings read_env(const Arguments& arguments) {
  Settings env;
  for (const Argument& argument : arguments.all("env")) env.push_back(parse_setting(argument.text, argument.position));
  return env;
}

std::vector<model::Request> read_requests(const Arguments& arguments) {
  if (!arguments.has("model"))
    throw InputError("a model is needed", "`vramplan init -o model.yaml` writes one to start from");
  model::Request common{.env = read_env(arguments)};
  if (const Argument* allocator = arguments.find("allocator"))
    common.allocator = model::parse_allocator(allocator->text, allocator->position);
  if (const Argument* layers = arguments.find("layers")) common.layers = layers->as(parse_layer_counts);
  if (const Argument* limit = arguments.find("max-events")) common.event_limit = limit->as(parse_count);
  std::vector<yaml::NodePtr> files;
  for (const Argument& file : arguments.all("params"))
    files.push_back(file.as(
        [](const std::string& name) { return yaml::parse(find_source(name, "configs/params", "set of parameters")); }));
  const Settings sets = read_sets(arguments);

  std::vector<model::Request> requests;
  for (const Argument& operand : arguments.all("model")) {
    const NamedSettings named =
        is_file(operand.text) ? NamedSettings{operand.text} : parse_named_settings(operand.text, operand.position);
    model::Request& request = requests.emplace_back(common);
    request.model = load_model(find_model_source(named.name));
    Settings& parameters = request.parameters;
    for (const yaml::NodePtr& file : files) {
      for (Setting& setting : settings_from_file(*request.model, *file)) parameters.push_back(std::move(setting));
    }
    std::copy_if(sets.begin(), sets.end(), std::back_inserter(parameters),
                 [&](const Setting& one) { return request.model->declares(one.key); });
    for (const Setting& setting : named.settings)
      model::find_parameter(*request.model, setting.key, setting.key_position);
    parameters.insert(parameters.end(), named.settings.begin(), named.settings.end());
  }
  for (const Setting& setting : sets) {
    if (std::any_of(requests.begin(), requests.end(),
                    [&](const auto& request) { return request.model->declares(setting.key); }))
      continue;
    model::find_parameter(*requests.front().model, setting.key, setting.key_position);
  }
  return requests;
}

}  // namespace vramplan::cli
