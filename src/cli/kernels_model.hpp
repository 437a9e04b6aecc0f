#pragma once

#include "read/compiler_log.hpp"

namespace vramplan::cli {

// A model that launches each kernel once, with its worst figures over the architectures.
std::string kernels_model(const read::CompilerLog& log, const std::string& name);

}  // namespace vramplan::cli
