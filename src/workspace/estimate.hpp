// The answer of a rule for the size that a library asks for.
#pragma once

#include "core/bytes.hpp"

namespace vramplan::workspace {

struct Estimate {
  Bytes bytes = 0;
  // The most that the real library may ask for. It is never less than `bytes`.
  Bytes high = 0;
};

// The rules were measured on Hopper. For any other card the bound is twice as high, which is a judgement.
constexpr Bytes high_bound(Bytes high, bool is_hopper) { return is_hopper ? high : 2 * high; }

}  // namespace vramplan::workspace
