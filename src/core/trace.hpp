#pragma once

#include <string>
#include <vector>

#include "core/process.hpp"

namespace vramplan {

enum class TraceLevel {
  requests,  // what the program asked its allocator for
  driver,    // what a pool asked the driver for; never pooled again
};
inline constexpr Words<TraceLevel, 2> kTraceLevels{"trace level", {"requests", "driver"}};

enum class TraceOp { alloc, free, release, sync };
inline constexpr Words<TraceOp, 4> kTraceOps{"op", {"alloc", "free", "release", "sync"}};

struct TraceRow {
  TraceOp op = TraceOp::sync;
  int line = 0;
  std::string_view id;
  BlockId block{};  // stands for `id`, which is checked: a free always follows its alloc
  int stream = 0;
  Bytes bytes = 0;
  std::string_view name;    // of what asked for it, where the trace says
  bool below_pool = false;  // a call to the driver among an allocator's requests
  bool refused = false;     // when it was recorded
  Count pitched_rows = 0;   // as in Allocate
};

// What a recording holds besides allocations. `CreateStreams` gives how many there then are.
struct ContextChange {
  using What = std::variant<SetLimit, CreateStreams, Kernel>;

  std::size_t before_row = 0;
  int line = 0;
  What what;
};

struct Trace {
  SourcePtr source;  // holds the text of the ids
  TraceLevel level = TraceLevel::requests;
  std::optional<Bytes> free_bytes;           // on the card before the first row, where the trace says
  std::optional<AllocatorChoice> allocator;  // that it was recorded with, where it says
  std::optional<Bytes> peak_reserved;        // as recorded
  std::vector<TraceRow> rows;
  std::vector<ContextChange> changes;
  Names warnings;  // for the report of any model that does it
  std::size_t block_count = 0;
};

inline constexpr int kMostStreams = 4096;

}  // namespace vramplan
