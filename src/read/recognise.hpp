#pragma once

#include <variant>

#include "device/listing.hpp"
#include "read/compiler_log.hpp"
#include "read/imported_trace.hpp"

namespace vramplan::read {

using QueriedCards = std::vector<device::Profile>;
using Recognised = std::variant<std::monostate, device::Listing, QueriedCards, CompilerLog, ImportedTrace>;

// Reads whichever outside format this is. `gpu` chooses where a trace has several.
Recognised recognise(const SourcePtr& source, std::optional<Count> gpu = std::nullopt);

// With the list of what is read.
InputError not_recognised(const std::string& name);

// Whether it starts as vramplan's own trace does.
bool is_trace_csv(std::string_view text);

// vramplan's own trace, or any record that converts to one, whose notes go into `notes`.
Trace read_any_trace(const SourcePtr& source, Names& notes, std::optional<Count> gpu = std::nullopt);
Trace trace_of(ImportedTrace imported, const std::string& name, Names& notes);

}  // namespace vramplan::read
