#pragma once

#include <functional>

#include "model/model.hpp"

namespace vramplan::model {

// Reads the file that a `trace` step names.
using TraceReader = std::function<Trace(const std::string& path)>;

// Throws InputError for anything that is wrong whatever the parameters.
ModelPtr load(const SourcePtr& source, const TraceReader& read_trace);

}  // namespace vramplan::model
