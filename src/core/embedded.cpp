#include "core/embedded.hpp"

#include <fmt/format.h>

namespace vramplan {

SourcePtr EmbeddedFile::source() const {
  return make_source(fmt::format("{}/{}{}", folder, stem, extension), std::string(text));
}

std::vector<EmbeddedFile> embedded_in(std::string_view folder) {
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.folder == folder) files.push_back(file);
  }
  return files;
}

SourcePtr find_embedded(std::string_view folder, std::string_view stem) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.folder == folder && file.stem == stem) return file.source();
  }
  return nullptr;
}

}  // namespace vramplan
