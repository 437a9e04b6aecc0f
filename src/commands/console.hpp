// Where a command's output, notes and progress go, and the environment that it gives the engine.
#pragma once

#include "commands/front_end.hpp"
#include "engine/disk.hpp"

namespace vramplan::commands {

class Console {
 public:
  // Checks --format and -o, so that no work is done for a report that cannot be written.
  Console(const Arguments& arguments, const engine::Disk& disk, engine::Environment given, FrontEnd& front_end);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] const engine::Environment& environment() const { return environment_; }

  // Until something is written.
  void show_progress(const std::string& activity, std::chrono::milliseconds delay = {}) {
    front_end_.start_progress(activity, delay);
  }
  void remark(std::string_view label, std::string_view text) { front_end_.remark(label, text); }

  // What -o names, unless that is standard output.
  [[nodiscard]] const std::optional<std::string>& output_file() const { return output_file_; }
  // Without --format, the output's extension decides, and then `usual`.
  [[nodiscard]] report::Format format(report::Format usual = report::Format::text) const;

  void write(std::string_view text);
  // A second file, beside the output.
  void save(const std::string& path, std::string_view text) const { disk_.save(path, text); }

  template <typename Result>
  void write_report(engine::Answer<Result> answer, report::Format usual = report::Format::text) {
    write_report(report_of(std::move(answer)), format(usual));
  }
  // For a command whose output is a file of its own making.
  template <typename Result>
  void show_report(engine::Answer<Result> answer) {
    const Report report = report_of(std::move(answer));
    front_end_.keep(report);
    front_end_.show(report, asked_format_.value_or(report::Format::text));
  }

 private:
  template <typename Result>
  [[nodiscard]] Report report_of(engine::Answer<Result> answer) const {
    return [kept = std::make_shared<engine::Answer<Result>>(std::move(answer)), strict = strict_](
               report::Format format, bool colour, std::size_t width) {
      return report::render(kept->result, {format, colour, kept->notes, strict, width});
    };
  }
  void write_report(const Report& report, report::Format format);

  const engine::Disk& disk_;
  FrontEnd& front_end_;
  bool strict_;
  std::optional<std::string> output_file_;
  Names further_files_;
  std::optional<report::Format> asked_format_;
  engine::Environment environment_;
};

}  // namespace vramplan::commands
