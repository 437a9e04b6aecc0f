#include "expr/scope.hpp"

#include "core/quantity.hpp"
#include "expr/dtype.hpp"
#include "expr/lexer.hpp"

namespace vramplan::expr {

Symbol Symbols::intern(std::string_view name, const Position& position) {
  const auto [found, added] = numbers_.try_emplace(std::string(name), mentions_.size());
  if (added) mentions_.emplace_back(name, position);
  return found->second;
}

std::optional<Symbol> Symbols::find(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Value> constant(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower == "true" || lower == "yes") return Value::truth(true);
  if (lower == "false" || lower == "no") return Value::truth(false);
  if (find_data_type(name) != nullptr) return Value::word(name);
  // Not `B`, `mb` or `bytes`: alone, those are more likely parameters that were never declared.
  const std::optional<Bytes> unit = unit_size(name);
  if (unit && *unit > 1 && name.ends_with('B')) return Value(*unit);
  return std::nullopt;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && name_length(text) == text.size() && text.find('.') == std::string_view::npos &&
         !is_keyword(text);
}

}  // namespace vramplan::expr
