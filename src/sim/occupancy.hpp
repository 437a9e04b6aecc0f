#pragma once

#include <string>
#include <variant>

#include "device/profile.hpp"

namespace vramplan::sim {

// Why the driver would refuse the launch.
using InvalidLaunch = std::string;

std::variant<Occupancy, InvalidLaunch> occupancy_of(const Kernel& kernel, const device::Profile& card);

// The largest stack that the driver accepts for a thread.
Bytes largest_stack(const device::Profile& card);

}  // namespace vramplan::sim
