#include "commands/console.hpp"

#include <filesystem>

namespace vramplan::commands {
namespace {

using report::Format;

Format format_of_file(const std::string& path, Format usual) {
  const std::string extension = to_lower(std::filesystem::path(path).extension().string());
  for (const auto& [ending, format] : {std::pair{".json", Format::json},
                                       {".csv", Format::csv},
                                       {".md", Format::markdown},
                                       {".xml", Format::junit},
                                       {".html", Format::html},
                                       {".sbatch", Format::sbatch}}) {
    if (extension == ending) return format;
  }
  return usual;
}

}  // namespace

Console::Console(const Arguments& arguments, const engine::Disk& disk, engine::Environment given, FrontEnd& front_end)
    : disk_(disk), front_end_(front_end), strict_(arguments.has("strict")), environment_(std::move(given)) {
  environment_.files = &disk;
  environment_.on_note = [this](const Note& note) { remark(kNoteKinds[note.kind], note.text); };
  environment_.on_progress = [this](Count done, Count total, std::string_view step) {
    front_end_.show_progress(done, total, step);
  };
  if (const engine::MaybeInput format = arguments.last("format"))
    asked_format_ = format->as([](std::string_view text) { return report::kFormats.parse(text); });
  if (const engine::MaybeInput output = arguments.last("output"); output && output->text != "-") {
    engine::Disk::check_writable(output->text);
    output_file_ = output->text;
  }
  for (const engine::Input& file : arguments.all("also")) further_files_.push_back(file.text);
}

Format Console::format(Format usual) const {
  return asked_format_.value_or(format_of_file(output_file_.value_or(""), usual));
}

void Console::write(std::string_view text) {
  front_end_.end_progress();
  if (output_file_) return disk_.save(*output_file_, text);
  front_end_.print(text);
}

void Console::write_report(const Report& report, Format format) {
  front_end_.end_progress();
  front_end_.keep(report);
  for (const std::string& path : further_files_) disk_.save(path, report(format_of_file(path, Format::text), false, 0));
  if (output_file_) return disk_.save(*output_file_, report(format, false, 0));
  front_end_.show(report, format);
}

}  // namespace vramplan::commands
