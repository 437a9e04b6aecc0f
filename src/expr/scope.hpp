#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "expr/value.hpp"

namespace vramplan::expr {

// A name, as its number in a Symbols table.
using Symbol = std::size_t;

// Every name that a set of expressions mentions, so that evaluation looks names up by number.
class Symbols {
 public:
  Symbol intern(std::string_view name, const Position& position);

  [[nodiscard]] std::optional<Symbol> find(std::string_view name) const;
  [[nodiscard]] std::size_t size() const { return mentions_.size(); }
  [[nodiscard]] const std::string& name(Symbol symbol) const { return mentions_[symbol].first; }
  [[nodiscard]] const Position& first_mention(Symbol symbol) const { return mentions_[symbol].second; }

 private:
  std::map<std::string, Symbol, std::less<>> numbers_;
  std::vector<std::pair<std::string, Position>> mentions_;
};

// The value of each symbol, where it has one.
using Scope = std::vector<std::optional<Value>>;

// What a name means when nothing else defines it: true, false, a unit or a data type.
std::optional<Value> constant(std::string_view name);

// The symbol's name for a word written in quotes, which no parameter can hide.
inline std::string quoted_name(std::string_view word) { return "'" + std::string(word) + "'"; }

bool is_identifier(std::string_view text);

}  // namespace vramplan::expr
