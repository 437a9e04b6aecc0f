// Orders a model's values by what they use, evaluates them, and holds them to their bounds.
#include "model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/option.hpp"
#include "expr/dtype.hpp"
#include "model/settings.hpp"
#include "model/slips.hpp"

namespace vramplan::model {
namespace {

using expr::Value;

void check_value(const Parameter& parameter, const Expression& definition, const expr::Scope& scope) {
  const Value& value = *scope[parameter.symbol];
  const auto refuse = [&](const std::string& reason) {
    throw ForbiddenValue(definition.position(), fmt::format("{} is {}, {}", parameter.name, value.text(), reason),
                         parameter.doc);
  };
  located(definition.position(), [&] {
    if (parameter.min && value.number() < parameter.min->value(scope).number()) {
      refuse("below its minimum of " + parameter.min->value(scope).text());
    }
    if (parameter.max && value.number() > parameter.max->value(scope).number()) {
      refuse("above its maximum of " + parameter.max->value(scope).text());
    }
  });
  for (const Choice& choice : parameter.choices) {
    if (choice.value == value) return;
  }
  if (!parameter.choices.empty() && !parameter.is_data)
    refuse("which is not one of: " + join(spellings_of(parameter), ", "));
}

}  // namespace

void check_new_name(const std::string& name, const Position& position) {
  if (!expr::is_identifier(name)) {
    throw InputError(position, fmt::format("'{}' cannot be a name in expressions", name),
                     "use letters, digits and underscores, and start with a letter");
  }
  if (find_built_in_name(name))
    throw InputError(position, fmt::format("'{}' is a built-in name", name), "choose another");
}

Names spellings_of(const Parameter& parameter) {
  Names spellings;
  for (const Choice& choice : parameter.choices) spellings.push_back(choice.spelling);
  return spellings;
}

std::string spelling_of(const Parameter& parameter, const Value& value) {
  const auto found = std::ranges::find(parameter.choices, value, &Choice::value);
  if (found != parameter.choices.end()) return found->spelling;
  if (!parameter.is_flag || value != Value::truth(value.is_number() && value.is_true())) return value.text();
  return value.is_true() ? "true" : "false";
}

std::optional<Number> number_spelt(const Parameter& parameter, const expr::Value& value) {
  const bool is_a_number = value.is_number() && spelling_of(parameter, value) == value.number().text();
  return is_a_number ? std::optional(value.number()) : std::nullopt;
}

std::optional<Number> bound_in(const expr::Scope& scope, const MaybeExpression& bound) {
  return bound && bound->can_evaluate(scope) ? std::optional(bound->value(scope).number()) : std::nullopt;
}

const Choice* find_choice(const Parameter& parameter, std::string_view spelling) {
  const auto found = std::ranges::find(parameter.choices, spelling, &Choice::spelling);
  return found != parameter.choices.end() ? &*found : nullptr;
}

std::optional<Value> word_meaning(const Model& model, std::string_view text) {
  const auto choice = model.words.find(text);
  return choice != model.words.end() ? choice->second : expr::constant(text);
}

Names names_without_declaration(const Model& model) {
  Names names(kBuiltInNames.begin(), kBuiltInNames.end());
  for (const auto& [spelling, value] : model.words) names.push_back(spelling);
  for (std::string& type : expr::data_type_spellings()) names.push_back(std::move(type));
  return names;
}

const Parameter& find_parameter(const Model& model, const std::string& name, const Position& position) {
  if (const Parameter* parameter = model.parameter_for(name)) return *parameter;
  const std::string_view first = expr::first_part(name);
  if (model.declares(first))
    throw InputError(position, fmt::format("'{}' is not a record, so it has no fields", first));
  Names known;
  for (const Parameter& parameter : model.parameters) {
    if (!parameter.is_derived) known.push_back(parameter.name);
  }
  if (model.let_names.contains(first)) {
    throw InputError(position, fmt::format("'{}' cannot be set: '{}' derives it, under `let`", first, model.name),
                     "set the parameters that it follows from");
  }
  throw InputError(position, fmt::format("'{}' has no parameter '{}'", model.name, name),
                   name == "gpus" ? "use " + option("gpus") : suggest(first, known));
}

Parameters::Parameters(ModelPtr model, Settings settings, const Records& records) : model_(std::move(model)) {
  for (Setting& setting : settings) {
    const Parameter& parameter = find_parameter(*model_, setting.key, setting.key_position);
    if (std::ranges::count(parameter.other_names, setting.key) > 0) setting.key = parameter.name;
  }
  for (const Parameter& parameter : model_->parameters) {
    if (parameter.is_record) {
      Value& fields = set_fields_[definitions_.size()] = fields_set(*model_, parameter, settings);
      if (const auto given = records.find(parameter.name); given != records.end())
        fields = merged(given->second, fields);
    }
    definitions_.push_back({parameter.symbol, expression_for(parameter, settings)});
  }
  definitions_.insert(definitions_.end(), model_->definitions.begin(), model_->definitions.end());
  order_by_dependency();
  if (settings.empty()) return;
  doubt_unused(settings);
  doubt_outranked(settings);
}

// A parameter with `choices` or a `max` has its use in refusing what the model does not describe.
void Parameters::doubt_unused(const Settings& settings) {
  std::vector<bool> used(model_->symbols.size());
  const auto use_names_in = [&](const MaybeExpression& expression) {
    if (!expression) return;
    for (const expr::Symbol symbol : expression->mentions()) used[symbol] = true;
  };
  for (const expr::Symbol symbol : model_->used) used[symbol] = true;
  for (const Parameter& parameter : model_->parameters) {
    if (parameter.max || !parameter.choices.empty()) used[parameter.symbol] = true;
    use_names_in(parameter.min);
    use_names_in(parameter.max);
    if (find_setting(settings, parameter.name) != nullptr)
      use_names_in(parameter.value);  // the default that it replaces
  }
  for (std::size_t at = order_.size(); at-- > 0;) {
    const Definition& definition = definitions_[order_[at]];
    if (used[definition.symbol]) use_names_in(definition.value);
  }
  for (const Setting& setting : settings) {
    const Parameter& parameter = *model_->parameter_for(setting.key);
    if (used[parameter.symbol]) continue;
    used[parameter.symbol] = true;  // so that it is said once
    doubts_.push_back(
        {Doubt::Direction::either,
         fmt::format("nothing in '{}' uses {}, so setting it changes nothing", model_->name, parameter.name),
         parameter.position});
  }
}

// As where `dtype` defaults to `torch_dtype`, a file gives the first, and a flag then gives the second.
void Parameters::doubt_outranked(const Settings& settings) {
  for (const Parameter& parameter : model_->parameters) {
    const Setting* own = find_setting(settings, parameter.name);
    if (own == nullptr || parameter.choices.empty() || !parameter.value || parameter.value->mentions().size() != 1)
      continue;
    const Setting* other = find_setting(settings, model_->symbols[parameter.value->mentions().front()]);
    if (other == nullptr || other < own || other->key_position.source == own->key_position.source ||
        other->value == own->value)
      continue;
    doubts_.push_back({Doubt::Direction::either,
                       fmt::format("{0}={1} is only the default of {2}, which is set to {3}; set {2} instead",
                                   other->key, other->value, own->key, own->value),
                       other->key_position});
  }
}

Expression Parameters::expression_for(const Parameter& parameter, const Settings& settings) {
  const Setting* setting = parameter.is_record ? nullptr : find_setting(settings, parameter.name);
  if (setting == nullptr && parameter.value) return *parameter.value;
  if (setting == nullptr) {
    throw InputError(parameter.position, fmt::format("parameter '{}' has no default", parameter.name),
                     fmt::format("give it with {} {}=VALUE", option("set"), parameter.name));
  }
  if (parameter.is_derived) {
    doubts_.push_back({Doubt::Direction::either,
                       fmt::format("'{}' follows from the model's parameters, and was set to {} by hand, so this may "
                                   "describe no real run",
                                   parameter.name, setting->value),
                       setting->key_position});
  }
  Expression value = parse_setting_value(*model_, parameter, *setting);
  if (std::optional<std::string> slip = slip_in(value, setting->value))
    doubts_.push_back({Doubt::Direction::larger, std::move(*slip), setting->value_position});
  return value;
}

// Depth first, on a stack of its own: a chain of parameters may be as long as the file.
void Parameters::order_by_dependency() {
  enum class State { waiting, open, done };
  std::vector<std::optional<std::size_t>> owner(model_->symbols.size());
  for (std::size_t index = 0; index < definitions_.size(); ++index) owner[definitions_[index].symbol] = index;

  std::vector<State> states(definitions_.size(), State::waiting);
  std::vector<std::pair<std::size_t, std::size_t>> path;  // a definition, and how many of its mentions are done
  const auto enter = [&](std::size_t index) {
    if (states[index] == State::open) {
      Names cycle;
      for (const auto& [open, done] : path) {
        if (open == index || !cycle.empty()) cycle.push_back(model_->symbols[definitions_[open].symbol]);
      }
      throw InputError(
          definitions_[index].value.position(),
          fmt::format("parameters depend on each other in a cycle: {} -> {}", join(cycle, " -> "), cycle[0]));
    }
    if (states[index] == State::done) return;
    states[index] = State::open;
    path.emplace_back(index, 0);
  };
  for (std::size_t start = 0; start < definitions_.size(); ++start) {
    enter(start);
    while (!path.empty()) {
      const auto [index, done] = path.back();
      const std::vector<expr::Symbol>& mentions = definitions_[index].value.mentions();
      if (done < mentions.size()) {
        ++path.back().second;
        if (owner[mentions[done]]) enter(*owner[mentions[done]]);
        continue;
      }
      states[index] = State::done;
      order_.push_back(index);
      path.pop_back();
    }
  }
}

expr::Scope Parameters::built_ins(const Surroundings& surroundings) const {
  const auto reads_workspace = [](const Definition& one) {
    return std::ranges::binary_search(one.value.mentions(), symbol_of(BuiltIn::cublas_workspace));
  };
  expr::Scope scope(model_->symbols.size());
  set_built_ins(scope, surroundings,
                model_->reads_cublas_workspace || std::ranges::any_of(definitions_, reads_workspace));
  return scope;
}

Value Parameters::with_set_fields(std::size_t index, Value value) const {
  const auto fields = set_fields_.find(index);
  return fields != set_fields_.end() ? merged(value, fields->second) : std::move(value);
}

expr::Scope Parameters::scope_without(const Parameter& unknown, const Surroundings& surroundings) const {
  expr::Scope scope = built_ins(surroundings);
  for (const std::size_t index : order_) {
    const auto& [symbol, value] = definitions_[index];
    if (symbol != unknown.symbol && value.can_evaluate(scope))
      scope[symbol] = with_set_fields(index, value.value(scope));
  }
  return scope;
}

expr::Scope Parameters::scope(const Surroundings& surroundings) const {
  expr::Scope scope = built_ins(surroundings);
  const std::vector<Parameter>& parameters = model_->parameters;
  // A bound is checked as soon as it can be, so that `n: 0` is reported before the division that it guards.
  const auto ready = [&](const MaybeExpression& bound) { return !bound || bound->can_evaluate(scope); };
  std::vector<std::size_t> unchecked;
  for (const std::size_t index : order_) {
    const auto& [symbol, value] = definitions_[index];
    scope[symbol] = with_set_fields(index, value.value(scope));
    if (index >= parameters.size()) continue;
    if (ready(parameters[index].min) && ready(parameters[index].max)) {
      check_value(parameters[index], value, scope);
    } else {
      unchecked.push_back(index);
    }
  }
  for (const std::size_t index : unchecked) check_value(parameters[index], definitions_[index].value, scope);
  check_requirements(scope);
  return scope;
}

void Parameters::check_requirements(const expr::Scope& scope) const {
  for (const auto& [text, condition] : model_->requirements) {
    if (condition.holds(scope)) continue;
    Names values;
    for (const expr::Symbol symbol : condition.mentions()) {
      if (scope[symbol]) values.push_back(model_->symbols[symbol] + " = " + scope[symbol]->text());
    }
    throw ForbiddenValue(condition.position(), fmt::format("the model requires {}", text), join(values, ", "));
  }
}

}  // namespace vramplan::model
