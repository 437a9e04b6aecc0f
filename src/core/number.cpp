#include "core/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/error.hpp"

namespace vramplan {
namespace {

constexpr std::int64_t kLargestWhole = std::numeric_limits<std::int64_t>::max();
constexpr int kApproximationBits = 62;

}  // namespace

Number Number::reduced(Wide numerator, Wide denominator) {
  if (denominator != 1) {
    Wide divisor = numerator < 0 ? -numerator : numerator;
    for (Wide rest = denominator < 0 ? -denominator : denominator; rest != 0;) {
      divisor = std::exchange(rest, divisor % rest);
    }
    if (denominator < 0) divisor = -divisor;
    numerator /= divisor;
    denominator /= divisor;
  }
  if (numerator > kLargestWhole || numerator < -kLargestWhole || denominator > kLargestWhole) {
    return approximate(static_cast<long double>(numerator) / static_cast<long double>(denominator));
  }
  Number number(static_cast<std::int64_t>(numerator));
  number.denominator_ = static_cast<std::int64_t>(denominator);
  return number;
}

Number Number::approximate(long double value) {
  if (std::isnan(value)) throw InputError("the result is not a real number");
  int exponent = 0;
  std::frexp(value, &exponent);
  if (std::isinf(value) || exponent > kApproximationBits) throw overflow_error();
  const int shift = kApproximationBits - std::max(exponent, 0);
  return reduced(std::llround(std::ldexp(value, shift)), Wide{1} << shift);
}

std::int64_t Number::floor() const {
  if (is_whole()) return numerator_;
  return numerator_ / denominator_ - (numerator_ < 0 ? 1 : 0);
}

long double Number::real() const {
  return static_cast<long double>(numerator_) / static_cast<long double>(denominator_);
}

std::string Number::text() const {
  return is_whole() ? std::to_string(numerator_) : fmt::format("{}", static_cast<double>(real()));
}

Number Number::power(Number exponent) const {
  if (!exponent.is_whole()) {
    // Going through double drops the last bits' error, so that 27 ** (1/3) is 3.
    return approximate(static_cast<double>(std::pow(real(), exponent.real())));
  }
  Number result(1);
  Number base = exponent.numerator_ < 0 ? Number(1) / *this : *this;
  for (std::int64_t rest = std::abs(exponent.numerator_); rest != 0; rest /= 2) {
    if (rest % 2 != 0) result = result * base;
    if (rest > 1) base = base * base;
  }
  return result;
}

Number operator+(Number a, Number b) {
  using Wide = Number::Wide;
  return Number::reduced(Wide{a.numerator_} * b.denominator_ + Wide{b.numerator_} * a.denominator_,
                         Wide{a.denominator_} * b.denominator_);
}

Number operator-(Number a, Number b) {
  b.numerator_ = -b.numerator_;
  return a + b;
}

Number operator*(Number a, Number b) {
  using Wide = Number::Wide;
  if (std::int64_t product = 0; a.is_whole() && b.is_whole() &&
                                !__builtin_mul_overflow(a.numerator_, b.numerator_, &product) &&
                                product >= -kLargestWhole)
    return Number(product);
  return Number::reduced(Wide{a.numerator_} * b.numerator_, Wide{a.denominator_} * b.denominator_);
}

Number operator/(Number a, Number b) {
  using Wide = Number::Wide;
  if (b.is_zero()) throw InputError("division by zero");
  return Number::reduced(Wide{a.numerator_} * b.denominator_, Wide{a.denominator_} * b.numerator_);
}

std::strong_ordering operator<=>(Number a, Number b) {
  using Wide = Number::Wide;
  return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
}

}  // namespace vramplan
