#include "core/setting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace vramplan {
namespace {

Position position_of(std::string_view piece, std::string_view whole, const Position& start) {
  return start.advanced(static_cast<std::size_t>(piece.data() - whole.data()));
}

}  // namespace

Setting parse_setting(std::string_view text, const Position& position) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw InputError(position, fmt::format("expected KEY=VALUE, found '{}'", text));
  }
  const std::string_view value = trim(text.substr(equals + 1));
  return {std::string(trim(text.substr(0, equals))), std::string(value), position, position_of(value, text, position)};
}

const Setting* find_setting(const Settings& settings, std::string_view key) {
  const auto found =
      std::find_if(settings.rbegin(), settings.rend(), [key](const Setting& setting) { return setting.key == key; });
  return found == settings.rend() ? nullptr : &*found;
}

NamedSettings parse_named_settings(std::string_view text, const Position& position) {
  // The colon is the last one before the first `=`, so that a path may hold colons of its own.
  const std::size_t equals = text.find('=', text.find(':'));
  if (equals == std::string_view::npos) return {std::string(text), {}};
  const std::size_t colon = text.rfind(':', equals);
  NamedSettings named{std::string(text.substr(0, colon)), {}};
  for (const std::string_view piece : split(text.substr(colon + 1), ',')) {
    named.settings.push_back(parse_setting(piece, position_of(piece, text, position)));
  }
  return named;
}

}  // namespace vramplan
