#include "expr/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/quantity.hpp"

namespace vramplan::expr {
namespace {

void collect_mentions(const Term& term, std::vector<Symbol>& mentions) {
  if (term.kind == Term::Kind::name) mentions.push_back(term.symbol);
  for (const Term& operand : term.operands) collect_mentions(operand, mentions);
}

Value evaluate(const Term& term, const Scope& scope);

std::vector<Value> evaluate_operands(const Term& term, const Scope& scope) {
  std::vector<Value> values;
  values.reserve(term.operands.size());
  for (const Term& operand : term.operands) values.push_back(evaluate(operand, scope));
  return values;
}

// A word is never equal to a number, so asking is a mistake that would silently pick a branch.
bool are_equal(const Value& a, const Value& b) {
  if (a.is_number() != b.is_number()) throw InputError(fmt::format("cannot compare {} with {}", a.text(), b.text()));
  return a == b;
}

// Most operands are names and literals, which are read where they lie. Any other is put in `computed`.
inline const Value& look_at(const Term& term, const Scope& scope, Value& computed) {
  if (term.kind == Term::Kind::literal) return term.literal;
  if (term.kind == Term::Kind::name && scope[term.symbol]) return *scope[term.symbol];
  return computed = evaluate(term, scope);
}

Value evaluate(const Term& term, const Scope& scope) {
  std::array<Value, 2> computed;
  const auto operand = [&](std::size_t index) -> const Value& {
    return look_at(term.operands[index], scope, computed[index % 2]);
  };
  switch (term.kind) {
    case Term::Kind::literal: return term.literal;
    case Term::Kind::name:
      if (!scope[term.symbol]) {
        throw InputError(fmt::format("'{}' has no value here", term.name),
                         "a name from `as` or `with` lasts only inside its own step");
      }
      return *scope[term.symbol];
    case Term::Kind::list: return Value(evaluate_operands(term, scope));
    case Term::Kind::index: return item_of(operand(0), operand(1));
    case Term::Kind::call: return term.function->call(evaluate_operands(term, scope));
    case Term::Kind::arithmetic: return Value(term.apply(operand(0).number(), operand(1).number()));
    case Term::Kind::equal: return Value::truth(are_equal(operand(0), operand(1)));
    case Term::Kind::negation: return Value::truth(!operand(0).is_true());
    case Term::Kind::choice: return operand(operand(1).is_true() ? 0 : 2);
    case Term::Kind::both:
    case Term::Kind::either: break;
  }
  // As in Python, `and` and `or` give the operand that settles the answer: `head_dim or 64`.
  const Value& first = operand(0);
  return first.is_true() == (term.kind == Term::Kind::either) ? first : operand(1);
}

}  // namespace

Expression::Expression(Term root, Position position) : root_(std::move(root)), position_(std::move(position)) {
  collect_mentions(root_, mentions_);
  std::sort(mentions_.begin(), mentions_.end());
  mentions_.erase(std::unique(mentions_.begin(), mentions_.end()), mentions_.end());
}

Expression Expression::of(Value value, Position position) {
  return {Term{.literal = std::move(value)}, std::move(position)};
}

Expression Expression::list(const std::vector<Expression>& items, Position position) {
  Term list{.kind = Term::Kind::list};
  for (const Expression& item : items) list.operands.push_back(item.root_);
  return {std::move(list), std::move(position)};
}

Value Expression::value(const Scope& scope) const {
  return located(position_, [&] { return evaluate(root_, scope); });
}

bool Expression::holds(const Scope& scope) const {
  Value computed;
  return located(position_, [&] { return look_at(root_, scope, computed).is_true(); });
}

Bytes Expression::size(const Scope& scope) const {
  return located(position_, [&] { return to_size(evaluate(root_, scope).number()); });
}

std::int64_t Expression::whole(const Scope& scope) const {
  Value computed;
  return located(position_, [&] { return look_at(root_, scope, computed).whole(); });
}

Count Expression::count(const Scope& scope) const {
  return located(position_, [&] { return to_count(evaluate(root_, scope)); });
}

bool Expression::can_evaluate(const Scope& scope) const {
  return std::all_of(mentions_.begin(), mentions_.end(), [&](Symbol symbol) { return scope[symbol].has_value(); });
}

Count to_count(const Value& value) {
  const Count count = value.whole();
  if (count < 0) throw InputError(fmt::format("this cannot be negative, and it is {}", count));
  return count;
}

}  // namespace vramplan::expr
