#pragma once

#include "cli/command.hpp"
#include "model/job.hpp"

// The options that say what runs.
namespace vramplan::cli {

Option model_operand(Option::Kind kind);

// --set, --params, --allocator, --env, --max-events and --config.
Options model_options();

inline const Option kAllocatorOption{"allocator", Option::Kind::one, "KIND[:K=V,...]",
                                     "The allocator, in place of the model's"};
inline const Option kEnvOption{"env", Option::Kind::many, "K=V", "A variable in the program's environment"};
inline const Option kLayersOption{"layers", Option::Kind::one, "N,N,...",
                                  "How many layers each GPU owns (default: even)"};

// One for each model named, with every setting that it declares. There is at least one.
std::vector<model::Request> read_requests(const Arguments& arguments);

Settings read_env(const Arguments& arguments);

}  // namespace vramplan::cli
