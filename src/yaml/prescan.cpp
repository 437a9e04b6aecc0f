#include "yaml/prescan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "yaml/reader.hpp"

namespace vramplan::yaml {
namespace {

class Prescan {
 public:
  explicit Prescan(const SourcePtr& source) : source_(source), text_(source->text) {}

  void run() {
    while (at_ < text_.size()) step();
  }

 private:
  [[nodiscard]] bool blank(std::size_t at) const {
    return at >= text_.size() || text_[at] == ' ' || text_[at] == '\t' || text_[at] == '\n' || text_[at] == '\r';
  }

  [[nodiscard]] Position here() const {
    const std::string_view before = text_.substr(0, at_);
    return {source_, static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
            static_cast<int>(at_ - (before.rfind('\n') + 1)) + 1};
  }

  [[nodiscard]] std::size_t indent_at(std::size_t line_start) const {
    return std::min(text_.find_first_not_of(' ', line_start), text_.size()) - line_start;
  }

  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  void skip_quoted() {
    const char quote = text_[at_];
    for (std::size_t end = at_ + 1; end < text_.size(); ++end) {
      if (quote == '"' && text_[end] == '\\') {
        ++end;
      } else if (text_[end] == quote) {
        at_ = end + 1;
        return;
      }
    }
    throw InputError(here(), "this quote is never closed");
  }

  // The lines after `|` or `>` are free text while they are indented further than the line that opens them.
  void skip_block_text() {
    for (skip_line(); at_ < text_.size(); skip_line()) {
      const std::size_t next = indent_at(at_ + 1);
      if (next <= line_indent_ && !blank(at_ + 1 + next)) return;
      ++at_;
    }
  }

  // A line that is indented further than an unfinished plain value may be more of it.
  void start_line() {
    line_indent_ = indent_at(at_ + 1);
    line_start_ = at_ + 1;
    const std::size_t first = line_start_ + line_indent_;
    if (!value_may_start_ && depth_ == 0 && line_indent_ > owner_indent_ && text_.substr(first).starts_with("- ")) {
      at_ = first;
      throw InputError(here(), "this dash is indented too far: YAML would join the lines, and read it as a minus",
                       "line it up with the other items; to subtract, end the line before with the minus");
    }
    if (!value_may_start_ && (line_indent_ > owner_indent_ || blank(first))) return;
    value_may_start_ = true;
    owner_indent_ = line_indent_;
  }

  void step() {
    const char c = text_[at_];
    if (c == '#' && (at_ == 0 || blank(at_ - 1))) return skip_line();
    if (value_may_start_ && (c == '"' || c == '\'')) return skip_quoted();
    if (value_may_start_ && depth_ == 0 && (c == '|' || c == '>')) return skip_block_text();
    if (value_may_start_ && (c == '&' || c == '!')) {
      while (!blank(at_) && text_[at_] != '[' && text_[at_] != '{') ++at_;
      return;
    }
    follow_structure(c);
    ++at_;
  }

  void follow_structure(char c) {
    if ((c == '[' || c == '{') && (value_may_start_ || depth_ > 0)) {
      if (++depth_ > kDeepestNesting) throw too_deep(here());
      value_may_start_ = true;
    } else if ((c == ']' || c == '}') && depth_ > 0) {
      --depth_;
      value_may_start_ = false;
    } else if (c == '\n') {
      start_line();
    } else if ((c == ',' && depth_ > 0) || (c == ':' && blank(at_ + 1))) {
      value_may_start_ = true;
      owner_indent_ = line_indent_;
    } else if (c == '-' && value_may_start_ && blank(at_ + 1)) {
      owner_indent_ = at_ - line_start_;
    } else if (!blank(at_) && c != '-' && c != '?' && c != ':') {
      value_may_start_ = false;
    }
  }

  SourcePtr source_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t line_start_ = 0;
  std::size_t line_indent_ = 0;
  std::size_t owner_indent_ = 0;  // of the line where the current value began
  int depth_ = 0;
  bool value_may_start_ = true;
};

}  // namespace

void prescan(const SourcePtr& source) { Prescan(source).run(); }

InputError too_deep(const Position& position) {
  return {position, fmt::format("nested deeper than the limit of {} levels", kDeepestNesting)};
}

}  // namespace vramplan::yaml
