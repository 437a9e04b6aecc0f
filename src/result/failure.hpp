#pragma once

#include <string>

#include "core/bytes.hpp"
#include "core/words.hpp"

namespace vramplan::result {

enum class FailureKind { out_of_memory, pool_limit, heap_exhausted, invalid_launch };
inline constexpr Words<FailureKind, 4> kFailureKinds{
    "kind of failure", {"out_of_memory", "pool_limit", "heap_exhausted", "invalid_launch"}};

// A refused allocation ends a run. A null from the heap or a refused launch is only reported, and the run goes on.
constexpr bool ends_run(FailureKind kind) {
  return kind == FailureKind::out_of_memory || kind == FailureKind::pool_limit;
}

// A moment in a run.
struct Moment {
  Count event = 0;  // from 0
  int line = 0;     // in the model; 0 where there is none
  std::string step;

  [[nodiscard]] std::string describe() const { return line > 0 ? "line " + std::to_string(line) + ", " + step : step; }
};

struct Failure {
  FailureKind kind = FailureKind::out_of_memory;
  Bytes requested = 0;
  std::string reason;
  Moment at;
  int gpu = 0;
  std::string process;  // the model and the rank, where there are several
};

}  // namespace vramplan::result
