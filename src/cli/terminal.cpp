#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "engine/disk.hpp"
#include "report/flags.hpp"

namespace vramplan::cli {
namespace {

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// 0 where it is no terminal, and COLUMNS is not set.
std::size_t terminal_width() {
  if (const char* columns = std::getenv("COLUMNS")) return std::strtoul(columns, nullptr, 10);
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace

void Terminal::show(const commands::Report& report, report::Format format) {
  if (has_printed_) return write_to_standard_error(report(format, false, terminal_width()));
  print(report(format, wants_colour(), terminal_width()));
}

void Terminal::print(std::string_view text) {
  has_printed_ = true;
  engine::Disk().save("-", text);
}

void Terminal::remark(std::string_view label, std::string_view text) {
  write_to_standard_error(fmt::format("{}: {}\n", label, printable(report::with_flags(text))));
}

}  // namespace vramplan::cli
