#pragma once

#include <string_view>
#include <vector>

#include "device/profile.hpp"

namespace vramplan::read {

// The devices in the output of the CUDA sample deviceQuery. Empty if it is not that.
std::vector<device::Profile> read_device_query(std::string_view text);

}  // namespace vramplan::read
