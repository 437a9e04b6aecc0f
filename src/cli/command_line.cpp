#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace vramplan::cli {
namespace {

bool is_operand(const Option& option) {
  return option.kind == Option::Kind::operand || option.kind == Option::Kind::operands;
}

std::string spelling(const Option& option) { return is_operand(option) ? option.value_name : "--" + option.name; }

void declare(CLI::App& app, const Option& option) {
  const std::string names = (option.name == "output" ? "-o," : "") + spelling(option);
  if (option.kind == Option::Kind::toggle) {
    app.add_flag(names, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added =
      app.add_option(names, CLI::callback_t(), option.help)->type_name(is_operand(option) ? "" : option.value_name);
  if (option.kind == Option::Kind::many) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.kind == Option::Kind::operands)
    added->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

void refuse_extras(const CLI::App& app, const Command& command) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  Names flags;
  for (const Option& option : command.options) {
    if (!is_operand(option)) flags.push_back(spelling(option));
  }
  const std::string& extra = extras.front();
  if (!extra.starts_with('-'))
    throw InputError("unexpected argument '" + extra + "'", "see `vramplan " + command.name + " --help`");
  const std::string flag = extra.substr(0, extra.find('='));
  throw InputError(command.name + " has no option " + flag, suggest(flag, flags));
}

}  // namespace

std::optional<Invocation> parse_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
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
  try {
    app.parse(argc, argv);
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
        invocation.arguments.given[option.name].push_back({text, flag_position(spelling(option), text)});
      }
    }
    return invocation;
  }
  throw InputError("a command is needed", suggest("", names) + "; see --help");
}

}  // namespace vramplan::cli
