#include <fmt/format.h>

#include "cli/config_file.hpp"
#include "cli/output.hpp"

namespace vramplan::cli {

Options combine(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

int run(int argc, const char* const* argv) {
  try {
    const std::vector<Command> commands = {predict_command(), solve_command(),   sweep_command(),   split_command(),
                                           place_command(),   measure_command(), compare_command(), calibrate_command(),
                                           record_command(),  learn_command(),   replay_command(),  explain_command(),
                                           import_command(),  devices_command(), init_command()};
    std::optional<Invocation> invocation = parse_command_line(commands, argc, argv);
    if (!invocation) return static_cast<int>(Exit::yes);
    apply_config_file(*invocation, commands);
    check_output(invocation->arguments);
    return static_cast<int>(invocation->command->run(invocation->arguments));
  } catch (const InputError& error) {
    fmt::print(stderr, "{}", error.describe());
  } catch (const GpuError& error) {
    fmt::print(stderr, "error: no usable GPU: {}\n", error.what());
    return static_cast<int>(Exit::no_gpu);
  } catch (const CuptiError& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return static_cast<int>(Exit::no_gpu);
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return static_cast<int>(Exit::bad_input);
}

}  // namespace vramplan::cli
