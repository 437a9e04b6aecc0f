// --config: a command's options, saved as YAML.
#pragma once

#include "commands/command.hpp"
#include "engine/disk.hpp"

namespace vramplan::commands {

void apply_config_file(const Command& command, Arguments& arguments, const engine::Disk& disk);

}  // namespace vramplan::commands
