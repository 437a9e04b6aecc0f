#pragma once

#include <string>
#include <vector>

#include "expr/functions.hpp"
#include "expr/scope.hpp"

namespace vramplan::expr {

struct Term {
  enum class Kind { literal, name, list, index, call, arithmetic, equal, both, either, negation, choice };

  Kind kind = Kind::literal;
  std::vector<Term> operands;
  Value literal;
  Symbol symbol = 0;
  std::string name;
  const Function* function = nullptr;
  Arithmetic apply = nullptr;
  int depth = 1;
  bool has_unit = false;
};

// A parsed expression. Evaluation throws InputError at the expression's position.
class Expression {
 public:
  Expression(Term root, Position position);
  static Expression of(Value value, Position position);
  static Expression list(const std::vector<Expression>& items, Position position);

  [[nodiscard]] Value value(const Scope& scope) const;
  [[nodiscard]] bool holds(const Scope& scope) const;
  [[nodiscard]] Bytes size(const Scope& scope) const;
  [[nodiscard]] std::int64_t whole(const Scope& scope) const;
  [[nodiscard]] Count count(const Scope& scope) const;  // whole and not negative

  [[nodiscard]] const std::vector<Symbol>& mentions() const { return mentions_; }
  [[nodiscard]] bool can_evaluate(const Scope& scope) const;
  [[nodiscard]] const Position& position() const { return position_; }

 private:
  Term root_;
  Position position_;
  std::vector<Symbol> mentions_;
};

// `position` is where `text` starts. Names are added to `symbols`, and are not checked here.
Expression parse(std::string_view text, const Position& position, Symbols& symbols);

// A value as a count; throws InputError unless it is whole and not negative.
Count to_count(const Value& value);

}  // namespace vramplan::expr
