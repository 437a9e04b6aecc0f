// What a command needs of whoever called it: a place for its output, and for what it says on the way.
#pragma once

#include <chrono>
#include <functional>

#include "commands/command.hpp"
#include "engine/environment.hpp"
#include "report/report.hpp"

namespace vramplan::commands {

// A result, which can be written in any format.
using Report = std::function<std::string(report::Format format, bool colour, std::size_t width)>;

class FrontEnd {
 public:
  virtual ~FrontEnd() = default;

  // Told of the command's report, wherever that goes.
  virtual void keep(const Report& /*report*/) {}
  // These two are for what goes to no file.
  virtual void show(const Report& report, report::Format format) = 0;
  virtual void print(std::string_view text) = 0;

  virtual void remark(std::string_view label, std::string_view text) = 0;
  // Work that ends within `delay` should show nothing. It has ended once `end_progress` is called.
  virtual void start_progress(const std::string& /*activity*/, std::chrono::milliseconds /*delay*/) {}
  virtual void show_progress(Count /*done*/, Count /*total*/, std::string_view /*step*/) {}
  virtual void end_progress() {}
};

// `given` has whichever of threads, GPUs, a runner and the Hub the front end offers. Its `files`, if it has any, are
// looked in before the disk. Throws what the engine does.
Exit run(const Command& command, Arguments arguments, const engine::Environment& given, FrontEnd& front_end);

}  // namespace vramplan::commands
