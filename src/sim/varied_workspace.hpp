// A size that a real card might give a convolution's workspace.
#pragma once

#include "event/event.hpp"

namespace vramplan::sim {

// With one seed, equal requests get equal sizes.
Bytes varied_workspace(const Allocate& request, std::uint32_t seed);

}  // namespace vramplan::sim
