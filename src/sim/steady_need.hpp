// The need of a program whose workspaces are known only roughly.
//
// Near its limit a pool passes with one amount of memory and fails with a little more, as its holes happen to fall, and
// a workspace that is a few MiB off moves those bands. So the least amount that passes in one replay says little about
// the real run. The need is taken to lie just above the highest amount that fails in any of several.
#pragma once

#include "sim/trials.hpp"

namespace vramplan::sim {

// `least` is known to pass, and with `ample` nothing is refused. Each run has `events`.
Bytes steady_need(const Trials& trials, int gpu, Bytes least, Bytes ample, Count events);

}  // namespace vramplan::sim
