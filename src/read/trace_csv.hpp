#pragma once

#include "core/trace.hpp"

namespace vramplan::read {

inline constexpr Bytes kLargestTrace = kGiB;

// CSV with the columns op, id, bytes and, if wanted, stream. A malformed row is an InputError that names it.
Trace parse_trace(const SourcePtr& source);

}  // namespace vramplan::read
