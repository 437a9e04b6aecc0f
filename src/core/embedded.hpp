#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace vramplan {

// A file from configs/ or models/ that is built into the binary.
struct EmbeddedFile {
  std::string_view folder;  // from the repository's root
  std::string_view stem;
  std::string_view extension;
  std::string_view text;

  [[nodiscard]] SourcePtr source() const;
};

// Defined in a file that the build generates. Sorted by path.
std::span<const EmbeddedFile> embedded_files();

std::vector<EmbeddedFile> embedded_in(std::string_view folder);

// Null if there is no such file.
SourcePtr find_embedded(std::string_view folder, std::string_view stem);

}  // namespace vramplan
