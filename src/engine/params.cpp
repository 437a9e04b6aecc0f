// The command that lists a model's parameters.
#include <algorithm>

#include "engine/engine.hpp"
#include "engine/sources.hpp"
#include "model/parameters.hpp"

namespace vramplan::engine {
namespace {

constexpr std::size_t kFewToList = 16;

// Of a default that needs no card, and no parameter that the user must set.
expr::Scope usual_values(const model::ModelPtr& model) {
  Settings stand_ins;
  for (const model::Parameter& parameter : model->parameters) {
    if (!parameter.value) stand_ins.push_back({parameter.name, "1"});
  }
  expr::Scope scope(model->symbols.size());
  model::Parameters(model, stand_ins)
      .for_each_definition([&](const model::Definition& definition, const auto& /*complete*/) {
        const bool must_be_set = find_setting(stand_ins, model->symbols[definition.symbol]) != nullptr;
        if (!must_be_set && definition.value.can_evaluate(scope))
          scope[definition.symbol] = definition.value.value(scope);
      });
  return scope;
}

bool is_advised(const model::Model& model, const model::Parameter& parameter) {
  const auto is_it = [&](const auto& setting) { return model.parameter_for(setting.first) == &parameter; };
  return std::ranges::any_of(model.advice,
                             [&](const auto& change) { return std::ranges::any_of(change.settings, is_it); });
}

result::ListedParameter listed(const model::Parameter& parameter, const expr::Scope& scope) {
  result::ListedParameter one;
  one.usual.name = parameter.name;
  if (const auto& value = scope[parameter.symbol]) {
    one.usual.text = model::spelling_of(parameter, *value);
    one.usual.number = model::number_spelt(parameter, *value);
  }
  if (parameter.value && !parameter.value->mentions().empty()) one.rule = parameter.written_default;
  one.choices = model::spellings_of(parameter);
  one.min = model::bound_in(scope, parameter.min);
  one.max = model::bound_in(scope, parameter.max);
  one.other_names = parameter.other_names;
  one.meaning = parameter.doc;
  return one;
}

}  // namespace

Answer<result::ParameterList> params(const ParamsRequest& request, const Environment& environment) {
  if (!request.model) throw InputError("a model is needed", "for example, `vramplan params hf-train`");
  Task task(environment);
  const SourcePtr source =
      request.model->as([&](const std::string& name) { return find_model_source(name, task.files()); });
  const model::ModelPtr model = load_model(source, task);
  std::vector<const model::Parameter*> parameters;
  for (const model::Parameter& parameter : model->parameters) {
    if (!parameter.is_derived) parameters.push_back(&parameter);
  }
  // Those of the job come before those that it imports, such as a config's keys.
  std::ranges::stable_sort(parameters, {}, [&](const model::Parameter* one) {
    return std::pair(!one->is_shown, one->position.source->name != source->name);
  });
  const expr::Scope scope = usual_values(model);
  result::ParameterList list{model->name};
  for (const model::Parameter* parameter : parameters) {
    list.parameters.push_back(listed(*parameter, scope));
    list.parameters.back().is_main =
        parameter->is_shown || is_advised(*model, *parameter) || parameters.size() <= kFewToList;
  }
  return task.answer(std::move(list));
}

}  // namespace vramplan::engine
