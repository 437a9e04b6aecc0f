#include "core/quantity.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan {
namespace {

constexpr std::array<std::pair<std::string_view, Bytes>, 12> kUnits = {{
    {"byte", 1},
    {"bytes", 1},
    {"kb", 1'000},
    {"mb", 1'000'000},
    {"gb", 1'000'000'000},
    {"tb", 1'000'000'000'000},
    {"pb", 1'000'000'000'000'000},
    {"kib", kKiB},
    {"mib", kMiB},
    {"gib", kGiB},
    {"tib", kTiB},
    {"pib", 1024 * kTiB},
}};

bool digit_at(std::string_view text, std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; }

// Takes digits, with single underscores between them.
template <typename OnDigit>
void take_digits(std::string_view& text, OnDigit on_digit) {
  while (digit_at(text, 0)) {
    on_digit(Number(text[0] - '0'));
    text.remove_prefix(text.substr(1).starts_with('_') && digit_at(text, 2) ? 2 : 1);
  }
}

Number take_whole(std::string_view& text) {
  Number value;
  take_digits(text, [&](Number digit) { value = value * Number(10) + digit; });
  return value;
}

Number take_hexadecimal(std::string_view& text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
  if (error != std::errc()) throw overflow_error();
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return Number(value);
}

Number take_exponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return Number(1);
  const bool negative = text.substr(1).starts_with('-');
  const std::size_t digits = negative || text.substr(1).starts_with('+') ? 2 : 1;
  if (!digit_at(text, digits)) return Number(1);
  text.remove_prefix(digits);
  return Number(10).power(take_whole(text) * Number(negative ? -1 : 1));
}

}  // namespace

Number take_number(std::string_view& text) {
  if (text.starts_with('-')) throw InputError(fmt::format("'{}' cannot be negative", text));
  if (!digit_at(text, text.starts_with('.') ? 1 : 0)) {
    throw InputError(fmt::format("expected a number, found '{}'", text));
  }
  if (text.starts_with("0x") && text.size() > 2 && std::isxdigit(static_cast<unsigned char>(text[2])) != 0) {
    return take_hexadecimal(text);
  }
  if (text.starts_with('0') && digit_at(text, 1)) {
    throw InputError("a number cannot have a leading zero",
                     "a comma separates values: write thousands as 1024 or 1_024, not 1,024");
  }
  Number value = take_whole(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    Number place(1);
    take_digits(text, [&](Number digit) {
      place = place / Number(10);
      value = value + digit * place;
    });
  }
  return value * take_exponent(text);
}

std::optional<Bytes> unit_size(std::string_view word) {
  if (word == "B") return 1;  // not `b`: in `4 b` that is more likely a parameter with its `*` forgotten
  const std::string lower = to_lower(word);
  for (const auto& [name, size] : kUnits) {
    if (lower == name) return size;
  }
  return std::nullopt;
}

std::string unit_hint(std::string_view word) {
  if (word.starts_with(',')) return "write thousands as 1024 or 1_024, and decimals with a point";
  return "units are B, kB, MB, GB, TB (decimal) and KiB, MiB, GiB, TiB (binary)";
}

Bytes to_size(Number number) {
  if (number < Number(0)) throw InputError(fmt::format("a size cannot be negative, and this is {}", number.text()));
  if (!number.is_whole() && number < Number(1) / Number(100)) {
    throw InputError(fmt::format("a size of {} bytes is surely a mistake", number.text()),
                     "a unit binds tighter than /: write (n / 2) GiB");
  }
  return total_size(1, number.ceil());
}

Number parse_number(std::string_view text) {
  std::string_view rest = trim(text);
  const Number number = take_number(rest);
  if (!rest.empty()) throw InputError(fmt::format("expected a number, found '{}'", text));
  return number;
}

Count parse_count(std::string_view text) {
  const Number number = parse_number(text);
  if (!number.is_whole()) throw InputError(fmt::format("expected a whole number, found '{}'", text));
  return number.floor();
}

Bytes parse_size(std::string_view text) {
  std::string_view rest = trim(text);
  const Number number = take_number(rest);
  while (const std::size_t space = space_length(rest)) rest.remove_prefix(space);
  const std::optional<Bytes> unit = rest.empty() ? 1 : unit_size(rest);
  if (!unit) throw InputError(fmt::format("'{}' is not a size", text), unit_hint(rest));
  return to_size(number * Number(*unit));
}

bool parse_flag(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  throw InputError(fmt::format("expected true or false, found '{}'", text));
}

bool lacks_unit(std::string_view text) {
  return text.find_first_not_of("0123456789_.") == std::string_view::npos && parse_size(text) > 0 &&
         parse_size(text) < kMiB;
}

Bytes parse_card_size(std::string_view text) {
  if (lacks_unit(text)) throw InputError(fmt::format("'{}' needs a unit", text), fmt::format("write {} MiB", text));
  return parse_size(text);
}

Allowance Allowance::parse(std::string_view text) {
  Allowance allowance;
  text = trim(text);
  if (!text.ends_with('%')) {
    allowance.size_ = parse_size(text);
    return allowance;
  }
  allowance.share_ = parse_number(text.substr(0, text.size() - 1)) / Number(100);
  if (allowance.share_ > Number(1)) throw InputError(fmt::format("'{}' is more than 100%", text));
  return allowance;
}

std::string Allowance::text() const {
  return share_.is_zero() ? format_exact(size_) : (share_ * Number(100)).text() + "%";
}

}  // namespace vramplan
