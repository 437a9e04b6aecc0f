// A command as a function, for a front end that is no terminal: it prints nothing, and keeps all that was said.
#pragma once

#include <map>

#include "commands/front_end.hpp"

namespace vramplan::commands {

struct Call {
  std::string command;
  std::map<std::string, Names> options;      // by long name, operands too. A toggle is on if it has any value
  std::map<std::string, std::string> files;  // texts that stand in for the disk's, by path
};

struct CallError {
  std::string description;  // as the command line prints it
  std::string message;
  std::string hint;
  std::string file;  // or the flag whose value is wrong
  int line = 0;
  int column = 0;
};

struct Outcome {
  Exit exit = Exit::yes;
  Report report;                                 // empty where the command has none
  report::Format format = report::Format::text;  // in which the command line would have shown that
  std::string printed;                           // a file that the command made, and that went to no output
  Names remarks;
  std::optional<CallError> error;
};

// It throws only Cancelled.
Outcome call(const Call& call, engine::Environment given);

// Throws InputError where the outcome cannot be written so.
std::string render(const Outcome& outcome, std::string_view format);

CallError error_of(const InputError& error);

}  // namespace vramplan::commands
