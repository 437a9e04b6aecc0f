#pragma once

#include "device/node.hpp"

namespace vramplan::learn {

// The profile with every figure that it lacks inferred, each with its bounds.
device::ProfilePtr complete(device::Profile profile);

device::Node complete(device::Node node);

}  // namespace vramplan::learn
