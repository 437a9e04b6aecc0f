#pragma once

#include "device/profile.hpp"

namespace vramplan::device {

// A profile's YAML, over the one that it `extends`.
Profile read_profile(const SourcePtr& source);

// Changes a profile as the same keys in an extending file would: `os=windows`, `capacity=10GiB`.
void apply_settings(Profile& profile, const Settings& settings);

std::string write_profile(const Profile& profile);

}  // namespace vramplan::device
