#include "sim/varied_workspace.hpp"

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

constexpr std::uint32_t kWorkspaceSeeds = 1000;

// In how many replays a workspace of 100 MiB has a size from `least` to `most`.
int replays_within(std::optional<Bytes> allowance, Bytes least, Bytes most) {
  int count = 0;
  for (std::uint32_t seed = 1; seed <= kWorkspaceSeeds; ++seed) {
    const Bytes size = sim::varied_workspace({.bytes = 100 * kMiB, .allowance = allowance}, seed);
    count += size >= least && size <= most ? 1 : 0;
  }
  return count;
}

TEST_CASE("a workspace is varied by as much as is not known of it") {
  CHECK(replays_within(0, 100 * kMiB, 100 * kMiB) == Approx(850).margin(50));
  CHECK(replays_within(8 * kMiB, 92 * kMiB, 92 * kMiB) == Approx(510).margin(50));
  CHECK(replays_within(std::nullopt, 91 * kMiB, 100 * kMiB) == Approx(500).margin(50));
  CHECK(replays_within(std::nullopt, 91 * kMiB, 109 * kMiB) == kWorkspaceSeeds);
}

}  // namespace
}  // namespace vramplan::testing
