// The tables of functions and operators.
#include "expr/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan::expr {
namespace {

using Arguments = std::span<const Value>;

Arguments spread(Arguments arguments) {
  return arguments.size() == 1 && arguments[0].is_list() ? Arguments(arguments[0].items()) : arguments;
}

template <typename Better>
Value extreme(Arguments arguments, Better better) {
  const Arguments values = spread(arguments);
  if (values.empty()) throw InputError("an empty list has no least or greatest value");
  Number best = values[0].number();
  for (const Value& value : values) best = better(value.number(), best) ? value.number() : best;
  return Value(best);
}

Value sum_of(Arguments arguments) {
  Number total;
  for (const Value& value : spread(arguments)) total = total + value.number();
  return Value(total);
}

Number quotient_up(Arguments arguments) { return Number((arguments[0].number() / arguments[1].number()).ceil()); }

Value next_power_of_two(Arguments arguments) {
  std::int64_t power = 1;
  while (power < arguments[0].number().ceil()) power = checked_multiply(power, 2);
  return Value(power);
}

Number floor_quotient(Number a, Number b) {
  const bool plain = a.is_whole() && b.is_whole() && a.floor() >= 0 && b.floor() > 0;
  return Number(plain ? a.floor() / b.floor() : (a / b).floor());
}

// Unlike `==`, it takes values of any kinds.
Count occurrences(const Value& wanted, const Value& list) {
  return std::ranges::count_if(list.items(), [&](const Value& item) {
    return item.is_number() == wanted.is_number() && item.text() == wanted.text();
  });
}

// [0, 19, 1] of v0.19.1.post2, and [9222, 0, 0] of b9222.
Value version_parts(Arguments arguments) {
  const std::string text = arguments[0].text();
  const char* at = text.data() + (text.starts_with('v') || text.starts_with('b') ? 1 : 0);
  const char* const end = text.data() + text.size();
  std::vector<Value> parts(3);
  for (Value& part : parts) {
    int number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if ((error != std::errc() || number < 0) && &part == parts.data())
      throw InputError(fmt::format("'{}' is not a version, such as 0.19.0", text));
    part = Value(number);
    at = next != end && *next == '.' ? next + 1 : end;
  }
  return Value(std::move(parts));
}

// As MPI_Dims_create chooses them: as near to each other as they can be, and the largest first.
std::vector<Count> even_factors(Count product, Count factors, Count at_most) {
  if (factors == 1) return product <= at_most ? std::vector{product} : std::vector<Count>();
  for (Count first = 1; first <= std::min(product, at_most); ++first) {
    std::vector<Count> rest =
        product % first == 0 ? even_factors(product / first, factors - 1, first) : std::vector<Count>();
    if (rest.empty()) continue;
    rest.insert(rest.begin(), first);
    return rest;
  }
  return {};
}

Value process_grid(Arguments arguments) {
  constexpr Count kMostProcesses = 65'536;
  const Count processes = arguments[0].whole();
  const Count dimensions = arguments[1].whole();
  if (processes < 1 || processes > kMostProcesses || dimensions < 1 || dimensions > 3)
    throw InputError(fmt::format("a grid has 1 to {} processes, in 1 to 3 dimensions", with_commas(kMostProcesses)));
  std::vector<Value> sides(3, Value(1));
  std::ranges::transform(even_factors(processes, dimensions, processes), sides.begin(),
                         [](Count side) { return Value(side); });
  return Value(std::move(sides));
}

Number as_number(bool truth) { return Number(truth ? 1 : 0); }

constexpr std::array<Function, 15> kFunctions = {{
    {"min", 0, [](Arguments a) { return extreme(a, std::less<>()); }},
    {"max", 0, [](Arguments a) { return extreme(a, std::greater<>()); }},
    {"sum", 0, sum_of},
    {"len", 1, [](Arguments a) { return Value(std::ssize(a[0].items())); }},
    {"ceil", 1, [](Arguments a) { return Value(a[0].number().ceil()); }},
    {"floor", 1, [](Arguments a) { return Value(a[0].number().floor()); }},
    {"ceil_div", 2, [](Arguments a) { return Value(quotient_up(a)); }},
    {"round_up", 2, [](Arguments a) { return Value(quotient_up(a) * a[1].number()); }},
    {"next_pow2", 1, next_power_of_two},
    {"one_of", 2, [](Arguments a) { return Value::truth(occurrences(a[0], a[1]) > 0); }},
    {"occurrences", 2, [](Arguments a) { return Value(occurrences(a[0], a[1])); }},
    {"version", 1, version_parts},
    {"process_grid", 2, process_grid},
    {"merge", 2, [](Arguments a) { return merged(a[0], a[1]); }},
    {"sizeof", 1, [](Arguments a) { return Value(a[0].element_size()); }},
}};

constexpr std::array<std::pair<std::string_view, Arithmetic>, 11> kArithmetic = {{
    {"+", [](Number a, Number b) { return a + b; }},
    {"-", [](Number a, Number b) { return a - b; }},
    {"*", [](Number a, Number b) { return a * b; }},
    {"/", [](Number a, Number b) { return a / b; }},
    {"//", floor_quotient},
    {"%", [](Number a, Number b) { return a - b * floor_quotient(a, b); }},
    {"**", [](Number a, Number b) { return a.power(b); }},
    {"<", [](Number a, Number b) { return as_number(a < b); }},
    {"<=", [](Number a, Number b) { return as_number(a <= b); }},
    {">", [](Number a, Number b) { return as_number(a > b); }},
    {">=", [](Number a, Number b) { return as_number(a >= b); }},
}};

}  // namespace

std::span<const Function> functions() { return kFunctions; }

Arithmetic arithmetic(std::string_view symbol) {
  return std::find_if(kArithmetic.begin(), kArithmetic.end(), [symbol](const auto& row) { return row.first == symbol; })
      ->second;
}

const Value& item_of(const Value& list, const Value& index) {
  if (list.is_record()) {
    if (const Value* field = list.find(index.text())) return *field;
    throw InputError(fmt::format("the record has no field '{}'", index.text()), suggest(index.text(), list.keys()));
  }
  const std::vector<Value>& items = list.items();
  const Count length = std::ssize(items);
  const std::int64_t at = index.whole();
  if (at >= length || at < -length) {
    throw InputError(fmt::format("index {} is outside a list of {}", at, plural(length, "item")));
  }
  return items[static_cast<std::size_t>(at < 0 ? at + length : at)];
}

}  // namespace vramplan::expr
