#include "hub/cache.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "io/disk.hpp"
#include "io/files.hpp"

namespace vramplan::hub {

namespace fs = std::filesystem;

bool is_commit(std::string_view text) {
  constexpr std::size_t kDigits = 40;
  return text.size() == kDigits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_safe_name(std::string_view name) {
  const fs::path path(name);
  return printable(name) == name && path.has_filename() && path.is_relative() && path == path.lexically_normal() &&
         *path.begin() != ".." && path != ".";
}

CachedModel::CachedModel(const fs::path& cache, const std::string& repository) {
  std::string name = "models";
  for (const std::string_view part : split(repository, '/')) name.append(2, '-').append(part);
  folder_ = cache / name;
}

std::optional<std::string> CachedModel::commit_of(const std::string& revision) const {
  std::string commit = revision;
  if (!is_commit(commit)) std::ifstream(reference(revision)) >> commit;
  return is_commit(commit) ? std::optional(commit) : std::nullopt;
}

Names CachedModel::files_of(const std::string& commit) const {
  const fs::path snapshot = file(commit, "");
  Names names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(snapshot, absent)) {
    if (entry.is_regular_file(absent)) names.push_back(entry.path().lexically_relative(snapshot));
  }
  std::ranges::sort(names);
  return names;
}

void store(const fs::path& path, std::string_view text) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) throw io::file_error("write", path, error.value());
  io::write_output(path, text);
}

}  // namespace vramplan::hub
