#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace vramplan::cli {
namespace {

using commands::Command;
using commands::Commands;
using commands::Option;

std::string spelling(const Option& option) { return option.is_operand() ? option.value_name : "--" + option.name; }

void declare(CLI::App& app, const Option& option) {
  const std::string names = (option.name == "output" ? "-o," : "") + spelling(option);
  if (option.kind == Option::Kind::toggle) {
    app.add_flag(names, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added =
      app.add_option(names, CLI::callback_t(), option.help)->type_name(option.is_operand() ? "" : option.value_name);
  if (option.kind == Option::Kind::many || option.last_wins)
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.kind == Option::Kind::operands || option.kind == Option::Kind::program)
    added->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

void refuse_extras(const CLI::App& app, const Command& command) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  Names flags;
  for (const Option& option : command.options) {
    if (!option.is_operand()) flags.push_back(spelling(option));
  }
  const std::string& extra = extras.front();
  if (!extra.starts_with('-'))
    throw InputError("unexpected argument '" + extra + "'", "see `vramplan " + command.name + " --help`");
  const std::string flag = extra.substr(0, extra.find('='));
  throw InputError(command.name + " has no option " + flag, suggest(flag, flags));
}

// Where the words of a program start, counting its `--`; or `argc`. CLI11 would take its flags and brackets apart.
int program_start(const Commands& commands, int argc, const char* const* argv) {
  const bool takes_one = argc > 1 && std::any_of(commands.begin(), commands.end(), [&](const Command& command) {
                           return command.name == argv[1] && command.options.front().kind == Option::Kind::program;
                         });
  return takes_one ? static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv) : argc;
}

}  // namespace

std::optional<Invocation> parse_command_line(const Commands& commands, int argc, const char* const* argv) {
  CLI::App app("Predicts a program's peak GPU memory, says whether it fits a card, and checks that on a real one.",
               "vramplan");
  app.set_version_flag("--version", "vramplan " VRAMPLAN_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  Names names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    CLI::App* sub =
        app.add_subcommand(command.name, command.summary)->footer("Example:\n  vramplan " + command.example);
    for (const Option& option : command.options) declare(*sub, option);
  }
  app.footer("Example:\n  vramplan " + commands.front().example +
             "\n\nExit codes: 0 fits or agrees, 1 does not, 2 bad input, 3 no usable GPU.");
  const int own_words = program_start(commands, argc, argv);
  try {
    app.parse(own_words, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "see --help");
  }
  if (const std::vector<std::string> extras = app.remaining(); !extras.empty()) {
    throw InputError("unknown command '" + extras.front() + "'", suggest(extras.front(), names));
  }
  for (const Command& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command.name);
    if (!sub) continue;
    refuse_extras(sub, command);
    Invocation invocation{&command, {}};
    for (const Option& option : command.options) {
      for (const std::string& text : sub.get_option(spelling(option))->results()) {
        invocation.arguments.given[option.name].push_back({text, typed_position(spelling(option), text)});
      }
    }
    for (int word = own_words + 1; word < argc; ++word)
      invocation.arguments.given[command.options.front().name].push_back({argv[word], {}});
    return invocation;
  }
  throw InputError("a command is needed", suggest("", names) + "; see --help");
}

}  // namespace vramplan::cli
