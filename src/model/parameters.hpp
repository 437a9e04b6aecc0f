// A model's parameters with the user's settings applied, and the values that follow from them.
#pragma once

#include "model/model.hpp"

namespace vramplan::model {

// A value that a parameter's bounds, its choices or a `require` forbids, or too few GPUs for the model. A search treats
// it as out of range.
class ForbiddenValue : public InputError {
 public:
  using InputError::InputError;
};

// Refuses what cannot name a parameter or a counter.
void check_new_name(const std::string& name, const Position& position);

// Its choices, as they are written.
Names spellings_of(const Parameter& parameter);
// A value of it, as a user would set it.
std::string spelling_of(const Parameter& parameter, const expr::Value& value);
// The number that this spells, unless it is a word or a list.
std::optional<Number> number_spelt(const Parameter& parameter, const expr::Value& value);
// A `min` or a `max`, where it is given and its names have values.
std::optional<Number> bound_in(const expr::Scope& scope, const MaybeExpression& bound);
const Choice* find_choice(const Parameter& parameter, std::string_view spelling);

// The value of a choice of any parameter, or of a constant.
std::optional<expr::Value> word_meaning(const Model& model, std::string_view text);
// Those words and the built-in names, for a hint.
Names names_without_declaration(const Model& model);

// The parameter that a setting of this name is for. Throws with the nearest name if there is none.
const Parameter& find_parameter(const Model& model, const std::string& name, const Position& position);

// The fields of records that come from files which are not text, by parameter.
using Records = std::map<std::string, expr::Value>;

class Parameters {
 public:
  Parameters(ModelPtr model, Settings settings, const Records& records = {});

  // Evaluates them, and checks their bounds and the model's requirements.
  [[nodiscard]] expr::Scope scope(const Surroundings& surroundings) const;

  // Unchecked, and with no value for `unknown` or for what depends on it.
  [[nodiscard]] expr::Scope scope_without(const Parameter& unknown, const Surroundings& surroundings) const;

  // Calls `visit(definition, complete)` for every parameter and `let`, each after those that it uses. `complete` takes
  // the value of the definition's expression, and adds any fields that the user set.
  template <typename Visitor>
  void for_each_definition(Visitor visit) const {
    for (const std::size_t index : order_) {
      visit(definitions_[index], [&](expr::Value value) { return with_set_fields(index, std::move(value)); });
    }
  }

  // Of settings that are of derived values, that nothing uses, or that look mistyped.
  [[nodiscard]] const Doubts& doubts() const { return doubts_; }

 private:
  Expression expression_for(const Parameter& parameter, const Settings& settings);
  void order_by_dependency();
  void doubt_unused(const Settings& settings);
  void doubt_outranked(const Settings& settings);
  [[nodiscard]] expr::Scope built_ins(const Surroundings& surroundings) const;
  [[nodiscard]] expr::Value with_set_fields(std::size_t index, expr::Value value) const;
  void check_requirements(const expr::Scope& scope) const;

  ModelPtr model_;
  std::vector<Definition> definitions_;            // one for each of the model's parameters, and then its own
  std::map<std::size_t, expr::Value> set_fields_;  // of the parameters that are records
  std::vector<std::size_t> order_;
  Doubts doubts_;
};

}  // namespace vramplan::model
