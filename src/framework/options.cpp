#include "framework/options.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "core/quantity.hpp"

namespace vramplan::framework {

void Options::first_wins(const Names& names) {
  const Setting* winner = nullptr;
  for (const std::string& name : names) {
    const Setting* given = find_setting(choice_.settings, name);
    if (given == nullptr) given = find_setting(choice_.env, name);
    if (given == nullptr) continue;
    if (winner == nullptr) {
      winner = given;
    } else if (given->value != winner->value) {
      add_once(warnings_,
               fmt::format("{}={} is ignored, since {}={} is set", name, given->value, winner->key, winner->value));
    }
  }
}

bool Options::loads_eagerly() {
  return variable({"CUDA_MODULE_LOADING"}, [](std::string_view text) { return to_lower(text) == "eager"; })
      .value_or(false);
}

double parse_real(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() == 2) return parse_real(parts[0]) / parse_real(parts[1]);
  double value = 0;
  std::istringstream stream{std::string(text)};  // emscripten's from_chars reads no double
  if (!(stream >> value) || !stream.eof()) {
    throw InputError(fmt::format("expected a number, found '{}'", text));
  }
  return value;
}

double parse_fraction(std::string_view text) {
  const double fraction = parse_real(text);
  if (fraction > 0 && fraction <= 1) return fraction;
  throw InputError(fmt::format("expected a fraction above 0 and at most 1, found '{}'", text));
}

Bytes parse_mebibytes(std::string_view text) { return total_size(parse_count(text), kMiB); }

}  // namespace vramplan::framework
