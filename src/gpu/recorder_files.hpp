#pragma once

#include <string>

// Each throws CuptiError with what to install.
namespace vramplan::gpu {

// The library that `record` injects: beside the program in a build, or where it is installed.
std::string find_recorder();

// A CUPTI that suits the driver, as a path or a name for the loader.
std::string find_cupti();

}  // namespace vramplan::gpu
