#include "expr/value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "expr/dtype.hpp"

namespace vramplan::expr {
namespace {

// Lists share their items, so a few parameters could otherwise stand for more than can be printed or compared.
constexpr Count kMostListItems = 1'000'000;
constexpr int kDeepestList = 64;

}  // namespace

struct Value::Compound {
  bool is_list = false;
  std::string word;
  std::vector<Value> items;
  Count nested_items = 0;
  int depth = 0;
};

Value::Value(std::vector<Value> items) {
  Compound list{.is_list = true, .items = std::move(items)};
  for (const Value& item : list.items) {
    list.nested_items += 1 + (item.compound_ ? item.compound_->nested_items : 0);
    list.depth = std::max(list.depth, 1 + (item.compound_ ? item.compound_->depth : 0));
  }
  if (list.nested_items > kMostListItems || list.depth > kDeepestList) {
    throw InputError(
        fmt::format("a list is limited to {} items and {} levels", with_commas(kMostListItems), kDeepestList));
  }
  compound_ = std::make_shared<const Compound>(std::move(list));
}

Value Value::word(std::string_view text) {
  const DataType* type = find_data_type(text);
  Value value;
  value.compound_ =
      std::make_shared<const Compound>(Compound{.word = std::string(type != nullptr ? type->name : text)});
  return value;
}

void Value::refuse(std::string_view expected) const {
  const std::string_view kind = is_number() ? "number" : is_list() ? "list" : "word";
  const bool data_type = compound_ && find_data_type(compound_->word) != nullptr;
  throw InputError(fmt::format("expected {}, found the {} {}", expected, kind, text()),
                   data_type ? fmt::format("its size in bytes is sizeof({})", text()) : "");
}

bool Value::is_list() const { return compound_ && compound_->is_list; }

std::int64_t Value::whole() const {
  if (!number().is_whole()) {
    throw InputError(fmt::format("expected a whole number, found {}", text()), "use //, ceil() or floor()");
  }
  return number_.floor();
}

bool Value::is_true() const {
  if (compound_) refuse("true or false");
  return !number_.is_zero();
}

const std::vector<Value>& Value::items() const {
  if (!is_list()) refuse("a list");
  return compound_->items;
}

Number Value::element_size() const {
  if (is_number()) return number_;
  const DataType* type = find_data_type(compound_->word);
  if (type == nullptr) refuse("a data type");
  return Number(type->bits) / Number(8);
}

std::string Value::text() const {
  if (is_number()) return number_.text();
  if (!is_list()) return compound_->word;
  Names texts;
  for (const Value& item : compound_->items) texts.push_back(item.text());
  return "[" + join(texts, ", ") + "]";
}

bool Value::operator==(const Value& other) const {
  if (is_number() || other.is_number()) return is_number() == other.is_number() && number_ == other.number_;
  return is_list() == other.is_list() && compound_->word == other.compound_->word &&
         compound_->items == other.compound_->items;
}

}  // namespace vramplan::expr
