#pragma once

#include "result/measurement.hpp"

namespace vramplan::check {

std::string write_measurement(const result::Measurement& measured);

// Refuses a file that is cut short, or whose parts contradict each other.
result::Measurement read_measurement(const SourcePtr& source);

}  // namespace vramplan::check
