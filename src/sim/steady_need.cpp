#include "sim/steady_need.hpp"

#include <algorithm>

namespace vramplan::sim {
namespace {

constexpr std::uint32_t kReplays = 5;  // the first has the sizes as they are
constexpr Count kEventsToSpend = 15'000'000;
constexpr Count kFewestRungs = 4;
constexpr Count kMostRungs = 64;
// On an H100, the highest amount that failed was 6% above the least that passed in a replay, and in replays 13%.
constexpr Count kPercentSearched = 16;

}  // namespace

Bytes steady_need(const Trials& trials, int gpu, Bytes least, Bytes ample, Count events) {
  const Bytes top = std::min(std::max(ample, least + least / 50), least + least / 100 * kPercentSearched);
  const Count rungs = std::clamp(kEventsToSpend / kReplays / std::max<Count>(events, 1), kFewestRungs, kMostRungs);
  const Bytes rung = std::max((top - least) / rungs, kMiB);
  Bytes need = least;
  for (std::uint32_t seed = 0; seed < kReplays; ++seed) {
    for (Bytes passes = top; passes - rung >= need;) {
      RunOptions options = trials.with_free(gpu, passes - rung);
      options.workspace_seed = seed;
      const Outcome outcome = trials.probe({{gpu, options}}).at(gpu).outcome;
      if (outcome.failure) {
        need = passes;
      } else {
        passes = std::min(passes - rung, outcome.dependence.needed);
      }
    }
  }
  return need;
}

}  // namespace vramplan::sim
