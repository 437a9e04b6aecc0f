#include "commands/shared_options.hpp"

#include <algorithm>

#include "report/report.hpp"

namespace vramplan::commands {

Option model_operand(Option::Kind kind) {
  return {"model", kind, "MODEL",
          "A model, a trace, a compiler's log, a built-in model's name, or -; MODEL:k=v,k=v sets its parameters"};
}

Options program_options() {
  return {
      {"set", Option::Kind::many, "K=V", "Set a parameter"},
      {"params", Option::Kind::many, "FILE|NAME",
       "Take parameters from a YAML, JSON or GGUF file, a folder, a shape such as qwen3-8b, or OWNER/MODEL on the Hub"},
      kOfflineOption,
      kAllocatorOption,
      kEnvOption,
      {"max-events", Option::Kind::one, "N", "Raise the limit of 100 million events"},
      kConfigOption};
}

engine::Program program_of(const Arguments& arguments) {
  return {.models = arguments.all("model"),
          .sets = arguments.all("set"),
          .params = arguments.all("params"),
          .env = arguments.all("env"),
          .allocator = arguments.last("allocator"),
          .layers = arguments.last("layers"),
          .max_events = arguments.last("max-events"),
          .offline = arguments.has("offline")};
}

Options machine_options() {
  return {{"device", Option::Kind::many, "NAME|FILE|SIZE",
           "A card to try, or every card sold with a size such as 12GB; NAME:os=windows"},
          {"gpus", Option::Kind::one, "N", "That many of the card", true},
          {"gpus-per-node", Option::Kind::one, "N", "How many of them a node has, so that answers are in whole nodes"},
          {"node", Option::Kind::many, "FILE",
           "A machine with mixed or busy cards: YAML, nvidia-smi's or Slurm's output, or local"},
          kOccupiedOption,
          {"margin", Option::Kind::one, "SIZE|PERCENT", "Memory to keep free on each GPU"}};
}

engine::Machines machines_of(const Arguments& arguments) {
  return {.devices = arguments.all("device"),
          .gpus = arguments.last("gpus"),
          .nodes = arguments.all("node"),
          .occupied = arguments.last("occupied"),
          .margin = arguments.last("margin"),
          .gpus_per_node = arguments.last("gpus-per-node")};
}

Options report_options() {
  return {{"format", Option::Kind::one, "FORMAT", join(report::kFormats.all(), ", ")}, kOutputOption};
}

Options combine(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) {
    for (const Option& option : group) {
      const auto has_its_name = [&](const Option& earlier) { return earlier.name == option.name; };
      if (std::none_of(all.begin(), all.end(), has_its_name)) all.push_back(option);
    }
  }
  return all;
}

}  // namespace vramplan::commands
