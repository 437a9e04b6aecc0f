#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace vramplan {

// Hands a file, or standard input for `-`, to `take` piece by piece until that returns false. Returns its name.
std::string read_pieces(const std::string& path, const std::function<bool(std::string_view)>& take);

// A whole file, or standard input for `-`, less any UTF-8 byte order mark. One over `limit` is refused.
SourcePtr read_source(const std::string& path, Bytes limit);

void check_size(const std::string& name, std::uintmax_t size, Bytes limit);

// Replaces the file in one move: on any failure the old one is untouched. Empty or `-` is standard output.
void write_output(const std::string& path, std::string_view text);

// Throws what write_output would, so that long work is not done for nothing.
void check_writable(const std::string& path);

// Whether read_source has read this file, under any name.
bool was_read(const std::string& path);

bool is_file(const std::string& path);

// `path` as meant by the file that names it.
std::string beside(const std::string& file, const std::string& path);

}  // namespace vramplan
