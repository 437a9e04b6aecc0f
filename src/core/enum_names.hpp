// Enums to and from text.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan {

// How files and flags spell the values of an enum, in the order of its enumerators.
template <typename Enum, std::size_t N>
struct EnumNames {
  std::string_view meaning;
  std::array<std::string_view, N> spellings;

  [[nodiscard]] constexpr std::string_view operator[](Enum value) const {
    return spellings.at(static_cast<std::size_t>(value));
  }

  [[nodiscard]] Names all() const { return {spellings.begin(), spellings.end()}; }

  [[nodiscard]] Enum parse(std::string_view text) const {
    const auto found = std::find(spellings.begin(), spellings.end(), to_lower(text));
    if (found == spellings.end()) {
      throw InputError("unknown " + std::string(meaning) + " '" + std::string(text) + "'", suggest(text, all()));
    }
    return static_cast<Enum>(found - spellings.begin());
  }
};

}  // namespace vramplan
