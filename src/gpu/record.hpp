#pragma once

#include "core/text.hpp"

namespace vramplan::gpu {

// Runs a program with its own input and output, and records it into `path`. Returns its exit status, or 128 plus the
// signal that ended it. Throws CuptiError, before it starts, where CUPTI or the injected library is missing.
int record(const Names& command, const std::string& path);

}  // namespace vramplan::gpu
