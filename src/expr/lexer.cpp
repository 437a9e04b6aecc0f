// The tokens of an expression, and hints for the characters that other languages use.
#include "expr/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace vramplan::expr {
namespace {

// Longer ones first.
constexpr std::array<std::string_view, 18> kPunctuation = {"**", "//", "<=", ">=", "==", "!=", "+", "-", "*",
                                                           "/",  "%",  "<",  ">",  "(",  ")",  "[", "]", ","};

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_letter(char c) { return c == '_' || std::isalpha(static_cast<unsigned char>(c)) != 0; }

InputError stray_character(std::string_view rest, const Position& position) {
  const auto end = std::find_if(rest.begin() + 1, rest.end(), [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
  const std::string_view character(rest.begin(), end);
  std::string hint;
  if (character == "^") hint = "a power is written **";
  if (character == "×") hint = "a product is written *";
  if (character == "=") hint = "equality is written ==";
  if (character == "&" || character == "|" || character == "!") hint = "write `and`, `or` and `not`";
  if (character == "#") hint = "a comment needs a space before its #";
  return {position, fmt::format("unexpected character '{}'", character), hint};
}

}  // namespace

std::size_t name_length(std::string_view text) {
  if (text.empty() || !is_letter(text[0])) return 0;
  const auto end =
      std::find_if_not(text.begin(), text.end(), [](char c) { return is_letter(c) || is_digit(c) || c == '.'; });
  return static_cast<std::size_t>(end - text.begin());
}

bool is_keyword(std::string_view word) {
  return word == "and" || word == "or" || word == "not" || word == "if" || word == "else";
}

Token next_token(std::string_view text, std::size_t& offset, const Position& position) {
  while (const std::size_t space = space_length(text.substr(offset))) offset += space;
  const std::string_view rest = text.substr(offset);
  const auto take = [&](Token::Kind kind, std::size_t length, Number number = {}) {
    offset += length;
    return Token{.kind = kind, .text = rest.substr(0, length), .offset = offset - length, .number = number};
  };

  if (rest.empty()) return take(Token::Kind::end, 0);
  if (rest[0] == '.' && name_length(rest.substr(1)) > 0)
    return take(Token::Kind::fields, 1 + name_length(rest.substr(1)));
  if (is_digit(rest[0]) || rest[0] == '.') {
    std::string_view after = rest;
    const Number number = located(position.advanced(offset), [&] { return take_number(after); });
    return take(Token::Kind::number, rest.size() - after.size(), number);
  }
  if (const std::size_t length = name_length(rest)) {
    return take(is_keyword(rest.substr(0, length)) ? Token::Kind::symbol : Token::Kind::name, length);
  }
  if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t close = rest.find(rest[0], 1);
    if (close == std::string_view::npos) throw InputError(position.advanced(offset), "this quote is never closed");
    return take(Token::Kind::quoted, close + 1);
  }
  for (const std::string_view symbol : kPunctuation) {
    if (rest.starts_with(symbol)) return take(Token::Kind::symbol, symbol.size());
  }
  throw stray_character(rest, position.advanced(offset));
}

}  // namespace vramplan::expr
