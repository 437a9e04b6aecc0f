// The options that several commands take, and the parts of a request that they fill.
#pragma once

#include "commands/command.hpp"

namespace vramplan::commands {

inline const Option kAllocatorOption{"allocator", Option::Kind::one, "KIND[:K=V,...]",
                                     "The allocator, in place of the model's", true};
inline const Option kEnvOption{"env", Option::Kind::many, "K=V", "A variable in the program's environment"};
inline const Option kOccupiedOption{"occupied", Option::Kind::one, "SIZE", "Memory that others hold on each GPU"};
inline const Option kOfflineOption{"offline", Option::Kind::toggle, "",
                                   "Look for a model of the Hub only in the caches"};
inline const Option kStrictOption{"strict", Option::Kind::toggle, "", "Exit 1 for `tight` too"};
inline const Option kNoAdviceOption{"no-advice", Option::Kind::toggle, "", "Do not look for changes that would help"};
inline const Option kOutputOption{"output", Option::Kind::one, "FILE", "Write to this file, whole or not at all"};
inline const Option kConfigOption{"config", Option::Kind::one, "FILE",
                                  "These flags, saved as YAML; flags given here win"};

Option model_operand(Option::Kind kind);

// --set, --params, --allocator, --env, --max-events and --config.
Options program_options();
engine::Program program_of(const Arguments& arguments);

// --device, --gpus, --gpus-per-node, --node, --occupied and --margin.
Options machine_options();
engine::Machines machines_of(const Arguments& arguments);

// --format and -o.
Options report_options();

// Several groups as one list. Of options with one name, the first is kept.
Options combine(std::initializer_list<Options> groups);

}  // namespace vramplan::commands
