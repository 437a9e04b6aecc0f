// Tells which outside format a file is in, and reads it.
#pragma once

#include <variant>

#include "device/cluster.hpp"
#include "device/listing.hpp"
#include "import/allocations/imported_trace.hpp"
#include "import/cuda_tools/compiler_log.hpp"
#include "io/files.hpp"

namespace vramplan::importing {

using QueriedCards = std::vector<device::CardSpec>;
using Recognised =
    std::variant<std::monostate, device::Listing, QueriedCards, CompilerLog, ImportedTrace, device::Cluster>;

// `gpu` chooses where a trace has several.
Recognised recognise(const Source& file, std::optional<Count> gpu = std::nullopt);

// The same, without ever holding all of a long log. Throws InputError if the file is one of vramplan's own.
Recognised recognise_file(const std::string& path, const io::FileReader& files, std::optional<Count> gpu);

// With the list of what is read.
InputError not_recognised(const std::string& name);

// Throws InputError if the record shows no allocation.
void require_sizes(const ImportedTrace& imported);

// vramplan's own trace, a recording's busiest process, or any record that converts to a trace.
trace::Trace read_any_trace(const SourcePtr& source, std::optional<Count> gpu = std::nullopt);

}  // namespace vramplan::importing
