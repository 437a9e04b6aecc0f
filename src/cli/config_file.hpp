#pragma once

#include "cli/command_line.hpp"

namespace vramplan::cli {

inline const Option kConfigOption{"config", Option::Kind::one, "FILE",
                                  "These flags, saved as YAML; flags given here win"};

// Adds the flags from --config. One file can serve several commands, so another command's keys are passed over.
void apply_config_file(Invocation& invocation, const std::vector<Command>& commands);

}  // namespace vramplan::cli
