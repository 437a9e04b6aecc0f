#pragma once

#include <optional>
#include <vector>

#include "core/trace.hpp"

namespace vramplan::result {

// The allocator's counters after one row of a trace.
struct ReplayedRow {
  bool granted = true;
  Bytes allocated = 0;
  Bytes reserved = 0;
};

struct Replay {
  bool counts_allocated = true;  // the driver's own allocators have no such counter
  std::vector<ReplayedRow> rows;
  Names warnings;
};

}  // namespace vramplan::result
