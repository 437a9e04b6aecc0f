#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sys/ioctl.h>
#include <cstdlib>
#include <filesystem>

#include "report/flags.hpp"

namespace vramplan::cli {

Console::Console(const Arguments& arguments, const engine::Disk& disk, engine::Environment given)
    : disk_(disk), strict_(arguments.has("strict")), environment_(std::move(given)) {
  environment_.files = &disk.files();
  environment_.on_note = [](const Note& note) { remark(kNoteKinds[note.kind], note.text); };
  environment_.on_progress = [this](Count done, Count total, std::string_view step) {
    if (progress_) progress_->show(done, total, step);
  };
  if (const engine::MaybeInput format = arguments.last("format"))
    asked_format_ = format->as([](std::string_view text) { return report::kFormats.parse(text); });
  if (const engine::MaybeInput output = arguments.last("output"); output && output->text != "-") {
    engine::Disk::check_writable(output->text);
    output_file_ = output->text;
  }
}

void Console::show_progress(std::string activity, std::chrono::milliseconds delay) {
  progress_.emplace(std::move(activity), delay);
}

report::Format Console::format(report::Format usual) const {
  using report::Format;
  if (asked_format_) return *asked_format_;
  const std::string extension = to_lower(std::filesystem::path(output_file_.value_or("")).extension().string());
  for (const auto& [ending, format] : {std::pair{".json", Format::json},
                                       {".csv", Format::csv},
                                       {".md", Format::markdown},
                                       {".xml", Format::junit},
                                       {".html", Format::html}, {".sbatch", Format::sbatch}}) {
    if (extension == ending) return format;
  }
  return usual;
}

void Console::write(std::string_view text) {
  progress_.reset();
  disk_.save(output_file_.value_or("-"), text);
}

bool Console::wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t Console::terminal_width() {
  if (const char* columns = std::getenv("COLUMNS")) return std::strtoul(columns, nullptr, 10);
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void remark(std::string_view label, std::string_view text) {
  write_to_standard_error(fmt::format("{}: {}\n", label, printable(report::with_flags(text))));
}

}  // namespace vramplan::cli
