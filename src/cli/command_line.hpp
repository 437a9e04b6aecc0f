// From the words of a command line to a command and its arguments.
#pragma once

#include <optional>

#include "commands/command.hpp"

namespace vramplan::cli {

struct Invocation {
  const commands::Command* command = nullptr;
  commands::Arguments arguments;
};

// None if it has printed the help or the version. Throws InputError for bad usage.
std::optional<Invocation> parse_command_line(const commands::Commands& commands, int argc, const char* const* argv);

}  // namespace vramplan::cli
