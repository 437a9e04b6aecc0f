#include "core/bytes.hpp"

#include "core/error.hpp"

namespace vramplan {

std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw overflow_error();
  return sum;
}

std::int64_t checked_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw overflow_error();
  return product;
}

Bytes total_size(Count count, Bytes size) {
  const Bytes total = checked_multiply(count, size);
  if (total > kLargestSize) throw LimitError("overflow: a size cannot be more than 16,384 TiB");
  return total;
}

}  // namespace vramplan
