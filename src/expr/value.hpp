#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/number.hpp"

namespace vramplan::expr {

// A number, a word or a list. True and false are 1 and 0. The accessors throw InputError for another kind.
class Value {
 public:
  Value() = default;
  explicit Value(Number number) : number_(number) {}
  explicit Value(std::int64_t whole) : number_(whole) {}
  explicit Value(std::vector<Value> items);
  static Value truth(bool value) { return Value(value ? 1 : 0); }
  // Both spellings of a data type make the same word.
  static Value word(std::string_view text);

  [[nodiscard]] bool is_number() const { return !compound_; }
  [[nodiscard]] bool is_list() const;

  [[nodiscard]] Number number() const {
    if (compound_) refuse("a number");
    return number_;
  }
  [[nodiscard]] std::int64_t whole() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] const std::vector<Value>& items() const;

  // The bytes in one element of a data type; a number stands for itself.
  [[nodiscard]] Number element_size() const;

  [[nodiscard]] std::string text() const;

  bool operator==(const Value& other) const;

 private:
  struct Compound;
  [[noreturn]] void refuse(std::string_view expected) const;

  Number number_;
  std::shared_ptr<const Compound> compound_;
};

}  // namespace vramplan::expr
