// A command, as every front end has it: its options, and what runs it.
#pragma once

#include "engine/run_config.hpp"

namespace vramplan::commands {

enum class Exit { yes = 0, no = 1, bad_input = 2, no_gpu = 3 };

// A flag, or an operand, that a command takes.
struct Option {
  enum class Kind { toggle, one, many, operand, operands, program };  // a program is all that follows `--`

  std::string name;  // without dashes; also its key in a --config file
  Kind kind = Kind::one;
  std::string value_name;
  std::string help;
  bool last_wins = false;  // of a `one` that advice may give again, after the user's own

  [[nodiscard]] bool is_operand() const { return kind >= Kind::operand; }
};
using Options = std::vector<Option>;

// What was given, by option name.
struct Arguments {
  engine::OptionValues given;

  [[nodiscard]] engine::Inputs all(std::string_view name) const {
    const auto found = given.find(name);
    return found == given.end() ? engine::Inputs() : found->second;
  }
  [[nodiscard]] engine::MaybeInput last(std::string_view name) const {
    const engine::Inputs values = all(name);
    return values.empty() ? std::nullopt : engine::MaybeInput(values.back());
  }
  [[nodiscard]] bool has(std::string_view name) const { return last(name).has_value(); }
};

class Console;

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Options options;
  Exit (*run)(const Arguments&, Console&) = nullptr;
};
using Commands = std::vector<Command>;

// Each group is in the file of its name.
Commands planning_commands();
Command dry_run_command();
Commands measuring_commands();
Commands reading_commands();

const Commands& all_commands();

}  // namespace vramplan::commands
