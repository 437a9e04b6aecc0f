#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan::cli {

enum class Exit { yes = 0, no = 1, bad_input = 2, no_gpu = 3 };

// A flag, or an operand, that a command takes.
struct Option {
  enum class Kind { toggle, one, many, operand, operands, program };  // a program is all that follows `--`

  std::string name;  // without dashes; also its key in a --config file
  Kind kind = Kind::one;
  std::string value_name;
  std::string help;
};
using Options = std::vector<Option>;

struct Argument {
  std::string text;
  Position position;

  // Applies `parser` to the text, and points any error at the argument.
  template <typename Parser>
  auto as(Parser parser) const {
    return located(position, [&] { return parser(text); });
  }
};

// What was given, by option name.
struct Arguments {
  std::map<std::string, std::vector<Argument>, std::less<>> given;

  [[nodiscard]] const std::vector<Argument>& all(std::string_view name) const {
    static const std::vector<Argument> none;
    const auto found = given.find(name);
    return found == given.end() ? none : found->second;
  }
  [[nodiscard]] const Argument* find(std::string_view name) const {
    return all(name).empty() ? nullptr : &all(name).back();
  }
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  template <typename Parse>
  [[nodiscard]] auto if_given(std::string_view name, Parse parse) const {
    return has(name) ? std::optional(find(name)->as(parse)) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Options options;
  Exit (*run)(const Arguments&) = nullptr;
};

// Each is in the file of its name.
Command predict_command();
Command solve_command();
Command sweep_command();
Command split_command();
Command place_command();
Command measure_command();
Command compare_command();
Command calibrate_command();
Command record_command();
Command learn_command();
Command replay_command();
Command explain_command();
Command import_command();
Command devices_command();
Command init_command();

// Several groups of options as one list.
Options combine(std::initializer_list<Options> groups);

// The whole program.
int run(int argc, const char* const* argv);

}  // namespace vramplan::cli
