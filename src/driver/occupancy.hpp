// How many of a kernel's blocks run at once. tests/driver/occupancy_test.cpp holds it to NVIDIA's calculator.
#pragma once

#include <string>
#include <variant>

#include "device/card.hpp"

namespace vramplan::driver {

// Why the driver would refuse the launch.
using InvalidLaunch = std::string;

std::variant<Occupancy, InvalidLaunch> occupancy_of(const Kernel& kernel, const device::Card& card);

// The largest stack that the driver accepts for a thread.
Bytes largest_stack(const device::Card& card);

}  // namespace vramplan::driver
