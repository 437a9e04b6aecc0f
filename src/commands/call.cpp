#include "commands/call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/option.hpp"
#include "report/flags.hpp"

namespace vramplan::commands {
namespace {

class Keeper final : public FrontEnd {
 public:
  explicit Keeper(Outcome& outcome) : outcome_(outcome) {}

  void keep(const Report& report) override { outcome_.report = report; }
  void show(const Report& /*report*/, report::Format format) override { outcome_.format = format; }
  void print(std::string_view text) override { outcome_.printed = text; }
  void remark(std::string_view label, std::string_view text) override {
    outcome_.remarks.push_back(fmt::format("{}: {}", label, report::with_flags(text)));
  }

 private:
  Outcome& outcome_;
};

// Throws InputError, with the nearest name.
template <typename Item>
const Item& find_named(const std::vector<Item>& items, const std::string& name, const std::string& lack) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found != items.end()) return *found;
  Names names;
  for (const Item& item : items) names.push_back(item.name);
  throw InputError(fmt::format("{} '{}'", lack, name), suggest(name, names));
}

Arguments arguments_of(const Command& command, const Call& call) {
  Arguments arguments;
  for (const auto& [name, values] : call.options) {
    const Option& one = find_named(command.options, name, command.name + " has no option");
    const bool takes_one = (one.kind == Option::Kind::one && !one.last_wins) || one.kind == Option::Kind::operand;
    if (takes_one && values.size() > 1)
      throw InputError(fmt::format("{} takes one {}, and has {}", command.name, name, values.size()));
    for (const std::string& value : values)
      arguments.given[name].push_back({value, typed_position(one.is_operand() ? one.value_name : option(name), value)});
  }
  return arguments;
}

}  // namespace

CallError error_of(const InputError& error) {
  const Position& place = error.position();
  return {.description = report::with_flags(error.describe()),
          .message = report::with_flags(error.what()),
          .hint = report::with_flags(error.hint()),
          .file = place.source ? report::with_flags(place.source->name) : "",
          .line = place.source ? place.line : 0,
          .column = place.source && place.line > 0 ? place.column : 0};
}

Outcome call(const Call& call, engine::Environment given) {
  Outcome outcome;
  Keeper keeper(outcome);
  io::MemoryFiles files;
  for (const auto& [path, text] : call.files) files.add(path, text);
  given.files = &files;
  try {
    const Command& command = find_named(all_commands(), call.command, "there is no command");
    outcome.exit = run(command, arguments_of(command, call), given, keeper);
  } catch (const InputError& error) {
    outcome.error = error_of(error);
  } catch (const std::exception& error) {
    outcome.error = error_of(InputError(error.what()));
  }
  if (outcome.error) outcome.exit = Exit::bad_input;
  return outcome;
}

std::string render(const Outcome& outcome, std::string_view format) {
  if (!outcome.report) throw InputError("this command has no report");
  return outcome.report(format.empty() ? outcome.format : report::kFormats.parse(format), false, 0);
}

}  // namespace vramplan::commands
