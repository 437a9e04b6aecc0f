// Standard output and standard error, as a command's front end.
#pragma once

#include "cli/progress.hpp"
#include "commands/front_end.hpp"

namespace vramplan::cli {

class Terminal final : public commands::FrontEnd {
 public:
  // To standard error, if a file has already gone to standard output.
  void show(const commands::Report& report, report::Format format) override;
  void print(std::string_view text) override;
  void remark(std::string_view label, std::string_view text) override;

  void start_progress(const std::string& activity, std::chrono::milliseconds delay) override {
    progress_.emplace(activity, delay);
  }
  void show_progress(Count done, Count total, std::string_view step) override {
    if (progress_) progress_->show(done, total, step);
  }
  void end_progress() override { progress_.reset(); }

 private:
  std::optional<Progress> progress_;
  bool has_printed_ = false;
};

}  // namespace vramplan::cli
