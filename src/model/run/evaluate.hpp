// A buffer or a kernel as it is with the parameters and counters of one moment.
#pragma once

#include "model/model.hpp"

namespace vramplan::model {

// All but the id. `shape` is storage for the result's span.
Allocate evaluate_buffer(const Buffer& buffer, const expr::Scope& scope, std::vector<Count>& shape);

Communicator evaluate_communicator(const CommunicatorStep& step, const expr::Scope& scope);

// Overwrites `kernel`, whose storage is used again from launch to launch.
void evaluate_kernel(const KernelSpec& spec, const expr::Scope& scope, Kernel& kernel);

// A number of streams, or one stream's index.
int evaluate_stream(const Expression& stream, const expr::Scope& scope);

}  // namespace vramplan::model
