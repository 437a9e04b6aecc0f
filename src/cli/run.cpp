#include "cli/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "cli/command_line.hpp"
#include "cli/terminal.hpp"
#include "report/flags.hpp"

namespace vramplan::cli {
namespace {

using commands::Exit;

Exit run_command(int argc, const char* const* argv, const engine::Environment& given) {
  std::optional<Invocation> invocation = parse_command_line(commands::all_commands(), argc, argv);
  if (!invocation) return Exit::yes;
  Terminal terminal;
  return commands::run(*invocation->command, std::move(invocation->arguments), given, terminal);
}

// Otherwise the next file to be opened would take its number, and get the notes.
void reopen_closed_standard_error() {
  if (fcntl(STDERR_FILENO, F_GETFD) != -1) return;
  const int nowhere = open("/dev/null", O_WRONLY);
  if (nowhere == STDERR_FILENO) return;
  dup2(nowhere, STDERR_FILENO);
  close(nowhere);
}

int fail(Exit code, const std::string& message) {
  write_to_standard_error(report::with_flags(message));
  return static_cast<int>(code);
}

}  // namespace

int run(int argc, const char* const* argv, const engine::Environment& given) {
  reopen_closed_standard_error();
  try {
    return static_cast<int>(run_command(argc, argv, given));
  } catch (const InputError& error) {
    return fail(Exit::bad_input, error.describe());
  } catch (const GpuError& error) {
    return fail(Exit::no_gpu, fmt::format("error: no usable GPU: {}\n", error.what()));
  } catch (const CuptiError& error) {
    return fail(Exit::no_gpu, fmt::format("error: {}\n", error.what()));
  } catch (const std::exception& error) {
    return fail(Exit::bad_input, fmt::format("error: {}\n", error.what()));
  }
}

}  // namespace vramplan::cli
