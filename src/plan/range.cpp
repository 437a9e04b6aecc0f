#include "plan/range.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/quantity.hpp"
#include "core/setting.hpp"

namespace vramplan::plan {
namespace {

Number parse_endpoint(std::string_view text) {
  if (text.starts_with('-')) return Number(0) - parse_endpoint(text.substr(1));
  std::string_view unit = text;
  const Number number = take_number(unit);
  return trim(unit).empty() ? number : Number(parse_size(text));
}

}  // namespace

Range Range::between(Number first, Number last, Number step) {
  if (step <= Number(0)) throw InputError("a range's step must be above 0");
  if (last < first) throw InputError(fmt::format("the range from {} to {} is empty", first.text(), last.text()));
  Range range;
  range.first_ = first;
  range.step_ = step;
  range.size_ = checked_add(((last - first) / step).floor(), 1);
  return range;
}

Range Range::of(const Names& values) {
  Range range;
  for (const std::string& text : values) {
    result::Value& value = range.listed_.emplace_back(result::Value{text, std::nullopt});
    try {
      value.number = parse_endpoint(text);
    } catch (const InputError&) {  // a word or an expression, which the model will judge
    }
  }
  range.size_ = std::ssize(values);
  return range;
}

Range Range::parse(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    const std::vector<std::string_view> values = split(text, ',');
    if (std::count(values.begin(), values.end(), "") > 0)
      throw InputError("a value is missing", "a range is 1..64, 8..64:8 or 1,2,4");
    return of({values.begin(), values.end()});
  }
  const std::vector<std::string_view> rest = split(text.substr(dots + 2), ':');
  if (rest.size() > 2 || rest[0].starts_with('.'))
    throw InputError(fmt::format("'{}' is not a range", text), "a range is 1..64, 8..64:8 or 1,2,4");
  return between(parse_endpoint(trim(text.substr(0, dots))), parse_endpoint(rest[0]),
                 rest.size() == 2 ? parse_endpoint(rest[1]) : Number(1));
}

result::Value Range::at(Count index) const {
  if (!listed_.empty()) return listed_[static_cast<std::size_t>(index)];
  const Number number = first_ + step_ * Number(index);
  return {number.text(), number};
}

void Range::sort() {
  if (!std::all_of(listed_.begin(), listed_.end(), [](const result::Value& value) { return value.number.has_value(); }))
    return;
  std::stable_sort(listed_.begin(), listed_.end(), [](const auto& a, const auto& b) { return *a.number < *b.number; });
}

Axis Axis::parse(std::string_view text, const Position& position) {
  if (text.find('=') == std::string_view::npos) return {std::string(trim(text)), std::nullopt, position};
  const Setting setting = parse_setting(text, position);
  return {setting.key, located(setting.value_position, [&] { return Range::parse(setting.value); }), position};
}

}  // namespace vramplan::plan
