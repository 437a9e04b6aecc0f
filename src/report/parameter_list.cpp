// A model's parameters, with their defaults, choices and meanings.
#include <fmt/format.h>

#include "report/prediction_parts.hpp"

namespace vramplan::report {
namespace {

using result::ListedParameter;

std::string bound_text(const std::optional<Number>& bound) { return bound ? bound->text() : ""; }

std::string parameter_text(const ListedParameter& one) {
  const bool must_be_set = one.usual.text.empty() && one.rule.empty();
  Names parts{must_be_set ? "must be set" : "default " + (one.usual.text.empty() ? one.rule : one.usual.text)};
  if (!one.usual.text.empty() && !one.rule.empty()) parts.back() += ", unless other settings change it";
  if (!one.meaning.empty()) parts.insert(parts.begin(), one.meaning);
  if (!one.choices.empty()) parts.push_back("one of " + join(one.choices, ", "));
  if (one.min) parts.push_back("at least " + one.min->text());
  if (one.max) parts.push_back("at most " + one.max->text());
  if (!one.other_names.empty()) parts.push_back("also " + join(one.other_names, ", "));
  return join(parts, "; ");
}

Json parameter_json(const ListedParameter& one) {
  const auto bound = [](const std::optional<Number>& number) {
    return number ? value_json({number->text(), number}) : Json();
  };
  return {{"name", one.usual.name},
          {"default", one.usual.text.empty() ? Json() : setting_json(one.usual)},
          {"default_rule", or_null(one.rule)},
          {"choices", one.choices},
          {"min", bound(one.min)},
          {"max", bound(one.max)},
          {"also", one.other_names},
          {"doc", or_null(one.meaning)},
          {"main", one.is_main}};
}

}  // namespace

std::string render(const result::ParameterList& list, const Rendering& rendering) {
  const auto document = [&] {
    Table table{{"parameter", "meaning, default and values"}};
    for (const ListedParameter& one : list.parameters)
      table.rows.push_back({text_cell(one.usual.name), text_cell(parameter_text(one))});
    return Document{Heading{fmt::format("{}: {}", list.model, plural(std::ssize(list.parameters), "parameter"))},
                    table};
  };
  const auto json = [&] {
    Json all = Json::array();
    for (const ListedParameter& one : list.parameters) all.push_back(parameter_json(one));
    return Json{{"model", list.model}, {"params", all}};
  };
  const auto csv = [&] {
    Table table{{"name", "default", "default_rule", "choices", "min", "max", "also", "doc"}};
    for (const ListedParameter& one : list.parameters) {
      std::vector<Cell>& row = table.rows.emplace_back();
      for (const std::string& text :
           {one.usual.name, one.usual.text, one.rule, join(one.choices, " "), bound_text(one.min), bound_text(one.max),
            join(one.other_names, " "), one.meaning})
        row.push_back(text_cell(text));
    }
    return to_csv(table);
  };
  return render_forms({.document = document, .json = json, .csv = csv}, rendering);
}

}  // namespace vramplan::report
