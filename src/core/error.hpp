// Errors that say where in the input they come from.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace vramplan {

// A file's text, or an option's value, kept so that an error can quote it.
struct Source {
  std::string name;
  std::string text;
  std::string_view packed;  // of a built-in file: the text already parsed, as yaml/packed.hpp has it
};
using SourcePtr = std::shared_ptr<const Source>;

SourcePtr make_source(std::string name, std::string text);

struct Position {
  SourcePtr source;  // null where there is nothing to point at
  int line = 1;      // both count from 1, and a column is a byte; line 0 stands for the whole file
  int column = 1;

  [[nodiscard]] Position advanced(std::size_t bytes) const { return {source, line, column + static_cast<int>(bytes)}; }
};

// The start of a value that was typed and is in no file. `name` says what it was given for.
Position typed_position(std::string name, std::string value);

// The text of the line that a position is on.
std::string_view line_at(const Position& position);

// Bad input or usage: exit code 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::string hint = {});
  InputError(Position position, const std::string& message, std::string hint = {});

  // For errors raised by code that knows no position. One that is already set stays.
  void locate(const Position& position);

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

  // File, line, message, the quoted line with a caret, and the hint.
  [[nodiscard]] std::string describe() const;

 private:
  Position position_;
  std::string hint_;
};

// Input past one of the stated limits. A search treats it as the end of what can be tried.
class LimitError : public InputError {
 public:
  using InputError::InputError;
};

LimitError overflow_error();

// Throws LimitError if the file of this name has more than `limit` bytes.
void check_size(const std::string& name, std::uintmax_t size, std::int64_t limit);

// Throws InputError if the file starts as UTF-16 does, which is what Windows PowerShell writes.
void require_utf8(const std::string& name, std::string_view text);

// Runs `action`, and gives `position` to an InputError that has none.
template <typename Action>
decltype(auto) located(const Position& position, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (InputError& error) {
    error.locate(position);
    throw;
  }
}

// No usable GPU: exit code 3.
class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The GPU may be fine, but what `record` needs to watch it is not installed.
class CuptiError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vramplan
