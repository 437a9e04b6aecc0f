#pragma once

#include "core/trace.hpp"

namespace vramplan::read {

inline constexpr Bytes kLargestTrace = kGiB;

// CSV with the columns op, id, bytes and, if wanted, stream. A malformed row is an InputError that names it.
Trace parse_trace(const SourcePtr& source);

// Whole numbers only. A spreadsheet's 1.23E+09 has lost digits, and 1.024 may be either of two numbers.
Bytes parse_trace_size(std::string_view text);

// Refuses a `version` comment that this release cannot read.
void check_trace_version(std::string_view comment);

// Whether it starts as a table with `op` and these columns.
bool has_columns(std::string_view text, std::initializer_list<std::string_view> columns);

}  // namespace vramplan::read
