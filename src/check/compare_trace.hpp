#pragma once

#include "core/quantity.hpp"
#include "core/trace.hpp"
#include "result/comparison.hpp"

namespace vramplan::check {

// A trace's rows are not a model's events, so only peaks are compared: of what is requested, and of what is reserved
// where the trace recorded that.
result::Comparison compare_with_trace(const Process& process, Bytes predicted_reserved, const Trace& trace,
                                      const Allowance& tolerance);

}  // namespace vramplan::check
