#pragma once

#include <chrono>

#include "cli/command.hpp"
#include "report/report.hpp"

namespace vramplan::cli {

inline const Option kOutputOption{"output", Option::Kind::one, "FILE", "Write to this file, whole or not at all"};

// --format and -o.
Options report_options();

// Before any work: the format is known, and the file can be written.
void check_output(const Arguments& arguments);

// Without --format, the output's extension decides, and then `usual`.
report::Format chosen_format(const Arguments& arguments, report::Format usual);

// Neither writes over a file that was read.
void write_report(const Arguments& arguments, const report::Report& report,
                  report::Format usual = report::Format::text);
void write_text(const Arguments& arguments, std::string_view text);

// On standard output.
bool wants_colour();

// A line on standard error.
void remark(std::string_view label, std::string_view text);

// On standard error: a bar on a terminal, and elsewhere a line now and then. Work that ends within `delay` shows
// nothing.
class Progress {
 public:
  Progress(std::string activity, std::chrono::milliseconds delay);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(Count done, Count total, std::string_view step);
  void clear();

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point next_;
  bool terminal_;
  bool drawn_ = false;
};

}  // namespace vramplan::cli
