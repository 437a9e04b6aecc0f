#pragma once

#include "model/model.hpp"

namespace vramplan::model {

// A value that a parameter's bounds, its choices or a `require` forbids, or too few GPUs for the model. A search treats
// it as out of range.
class ForbiddenValue : public InputError {
 public:
  using InputError::InputError;
};

// What the built-in names stand for.
struct Surroundings {
  CardFacts card;
  Count rank = 0;
  Count gpus = 1;
};

bool is_built_in(std::string_view name);

// Refuses what cannot name a parameter or a counter.
void check_new_name(const std::string& name, const Position& position);

// Its choices, as they are written.
Names spellings_of(const Parameter& parameter);

// One of the parameter's choices, however it is spelled, or else an expression.
Expression parse_value(const Parameter& parameter, std::string_view text, const Position& position,
                       expr::Symbols& symbols);

// Refuses any symbol that nothing in the model defines.
void check_names(const Model& model, const expr::Symbols& symbols);

// Throws with the nearest name if the model has no such parameter.
const Parameter& find_parameter(const Model& model, const std::string& name, const Position& position);

// A model's parameters with the user's settings in place of their defaults.
class Parameters {
 public:
  Parameters(ModelPtr model, const Settings& overrides);

  // Evaluates them, and checks their bounds and the model's requirements.
  [[nodiscard]] expr::Scope scope(const Surroundings& surroundings) const;

  // Unchecked, and with no value for `unknown` or for what depends on it.
  [[nodiscard]] expr::Scope scope_without(const Parameter& unknown, const Surroundings& surroundings) const;

  // Whether any expression uses this built-in name.
  [[nodiscard]] bool mention(std::string_view name) const { return symbols_.find(name).has_value(); }

 private:
  void order_by_dependency();
  [[nodiscard]] expr::Scope built_ins(const Surroundings& surroundings) const;

  ModelPtr model_;
  expr::Symbols symbols_;
  std::vector<Expression> values_;  // one for each of the model's parameters
  std::vector<std::size_t> order_;
  expr::Scope constants_;
};

}  // namespace vramplan::model
