#pragma once

#include "learn/program.hpp"

namespace vramplan::cli {

// The program as a model's YAML, with `remarks` as comments at its head.
std::string learned_model(const learn::Program& program, const std::string& name, const Names& remarks);

}  // namespace vramplan::cli
