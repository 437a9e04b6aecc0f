#include "sim/varied_workspace.hpp"

#include <algorithm>
#include <random>

namespace vramplan::sim {
namespace {

// How a card's workspaces differ from a dry run's, in tests/data/workspaces/convolutions-held-out.csv.
constexpr Bytes kUsualError = 9 * kMiB;      // 97% are within it
constexpr Count kPercentAsKnown = 85;        // these differ only in how much of their allowance they take
constexpr Count kPercentTakingNothing = 60;  // of those among them that have an allowance

}  // namespace

Bytes varied_workspace(const Allocate& request, std::uint32_t seed) {
  std::minstd_rand random(static_cast<std::uint32_t>(request.bytes / kKiB) * 64 + seed);
  random.discard(2);  // near seeds start with near numbers
  const auto up_to = [&](Bytes most) { return static_cast<Bytes>(random()) % (most + 1); };
  const bool is_as_known = up_to(99) < kPercentAsKnown && request.allowance;
  Bytes error = up_to(2 * kUsualError) - kUsualError;
  if (is_as_known) error = up_to(99) < kPercentTakingNothing ? -*request.allowance : -up_to(*request.allowance);
  return std::max<Bytes>(request.bytes + error, 1);
}

}  // namespace vramplan::sim
