#include "commands/front_end.hpp"

#include "commands/config_file.hpp"
#include "commands/console.hpp"

namespace vramplan::commands {

const Commands& all_commands() {
  static const Commands commands = [] {
    Commands all;
    for (const Commands& group : {planning_commands(), {dry_run_command()}, measuring_commands(), reading_commands()})
      all.insert(all.end(), group.begin(), group.end());
    return all;
  }();
  return commands;
}

Exit run(const Command& command, Arguments arguments, const engine::Environment& given, FrontEnd& front_end) {
  const engine::Disk disk(given.files);
  apply_config_file(command, arguments, disk);
  Console console(arguments, disk, given, front_end);
  return command.run(arguments, console);
}

}  // namespace vramplan::commands
