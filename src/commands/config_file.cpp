#include "commands/config_file.hpp"

#include <algorithm>

#include "commands/shared_options.hpp"

namespace vramplan::commands {
namespace {

constexpr std::array<std::string_view, 6> kNeverSaved = {"also", "config", "program", "report", "run", "schema"};

Names keys_of_any_command(const Commands& commands) {
  Names keys;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      const bool is_listed = std::count(keys.begin(), keys.end(), option.name) > 0;
      if (!is_listed && std::count(kNeverSaved.begin(), kNeverSaved.end(), option.name) == 0)
        keys.push_back(option.name);
    }
  }
  return keys;
}

engine::ConfigKey::Form form_of(const Option& option) {
  using Form = engine::ConfigKey::Form;
  if (option.kind == Option::Kind::toggle) return Form::toggle;
  if (option.kind != Option::Kind::many && option.kind != Option::Kind::operands) return Form::one;
  return option.value_name.find('=') != std::string::npos ? Form::settings : Form::many;
}

// Settings add up, key by key. Any other flag on the command line replaces the file's. A node replaces its cards too,
// but a card does not replace its node, whose GPUs may be busy.
bool is_replaced(const std::string& name, const Arguments& arguments) {
  if (name == "set" || name == "env" || name == "params") return false;
  if (name == "device") return arguments.has("device") || arguments.has("node");
  return arguments.has(name) || (name == "gpus" && arguments.has("node"));
}

}  // namespace

void apply_config_file(const Command& command, Arguments& arguments, const engine::Disk& disk) {
  const engine::MaybeInput file = arguments.last(kConfigOption.name);
  if (!file) return;
  std::vector<engine::ConfigKey> wanted;
  for (const Option& option : command.options) {
    if (!is_replaced(option.name, arguments)) wanted.push_back({option.name, form_of(option)});
  }
  for (const auto& [name, saved] : engine::read_run_config(*file, wanted, keys_of_any_command(all_commands()), disk)) {
    engine::Inputs& all = arguments.given[name];
    all.insert(all.begin(), saved.begin(), saved.end());
  }
}

}  // namespace vramplan::commands
