#include "io/disk.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace vramplan::io {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

bool is_standard_output(const std::string& path) { return path.empty() || path == "-"; }

// /dev/stdout and its kin may lead to a regular file, which is the shell's to truncate or append to.
std::optional<int> descriptor_named(const std::string& path) {
  const std::string normal = normal_path(path);
  if (normal == "/dev/stdout") return STDOUT_FILENO;
  if (normal == "/dev/stderr") return STDERR_FILENO;
  if (!normal.starts_with("/dev/fd/") && !normal.starts_with("/proc/self/fd/")) return std::nullopt;
  int descriptor = -1;
  std::from_chars(normal.data() + normal.rfind('/') + 1, normal.data() + normal.size(), descriptor);
  return descriptor;
}

// A device or a pipe, such as /dev/null, is written to and never replaced.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return descriptor_named(path) || fs::is_other(path, ignored);
}

// Through any links, so that a link stays a link.
fs::path final_target(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw file_error("write", path, error.value());
  return target;
}

}  // namespace

std::string DiskFiles::read_pieces(const std::string& path, const PieceSink& take) const {
  const bool standard_input = path == "-";
  const File opened(standard_input ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = standard_input ? stdin : opened.get();
  if (file == nullptr) throw file_error("read", path, errno);
  paths_read_.insert(standard_input ? "/dev/stdin" : path);
  std::array<char, 1 << 16> piece{};
  for (bool wanted = true; wanted && std::feof(file) == 0;) {
    const std::size_t length = std::fread(piece.data(), 1, piece.size(), file);
    if (std::ferror(file) != 0) throw file_error("read", path, errno);
    wanted = take({piece.data(), length});
  }
  return standard_input ? "<stdin>" : path;
}

std::string DiskFiles::read_range(const std::string& path, Bytes offset, Bytes length) const {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file || fseeko(file.get(), offset, SEEK_SET) != 0) throw file_error("read", path, errno);
  paths_read_.insert(path);
  std::string text(static_cast<std::size_t>(length), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw file_error("read", path, errno);
  return text;
}

std::optional<Names> DiskFiles::list(const std::string& path) const {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::nullopt;
  Names names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (has(entry.path().string())) names.push_back(entry.path().filename().string());
  }
  if (error) throw file_error("read", path, error.value());
  std::ranges::sort(names);
  return names;
}

bool DiskFiles::has(const std::string& path) const {
  std::error_code ignored;
  return path == "-" || (fs::exists(path, ignored) && !fs::is_directory(path, ignored));
}

std::optional<std::uintmax_t> DiskFiles::size_of(const std::string& path) const {
  std::error_code not_regular;
  const std::uintmax_t size = fs::file_size(path, not_regular);
  return not_regular ? std::nullopt : std::optional(size);
}

bool DiskFiles::has_read(const std::string& path) const {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) &&
         std::any_of(paths_read_.begin(), paths_read_.end(),
                     [&](const std::string& other) { return fs::equivalent(path, other, ignored); });
}

void check_writable(const std::string& path) {
  if (is_standard_output(path) || is_stream(path)) return;
  const fs::path target = final_target(path);
  if (fs::is_directory(target)) throw file_error("write", path, EISDIR);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) throw file_error("write", path, errno);
  if (access(target.parent_path().c_str(), W_OK) != 0) throw file_error("write", path, errno);
}

void write_output(const std::string& path, std::string_view text) {
  if (is_standard_output(path)) {
    if (!put(stdout, text)) throw file_error("write", "standard output", errno);
    return;
  }
  if (is_stream(path)) {
    const std::optional<int> descriptor = descriptor_named(path);
    const File stream(descriptor ? fdopen(dup(*descriptor), "wb") : std::fopen(path.c_str(), "ab"));
    if (!stream || !put(stream.get(), text)) throw file_error("write", path, errno);
    return;
  }
  check_writable(path);
  const fs::path target = final_target(path);
  static std::atomic<unsigned> drafts = 0;  // threads may write at once
  const fs::path draft = target.parent_path() / fmt::format(".vramplan-{}-{}.tmp", getpid(), ++drafts);
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) throw file_error("write", path, errno);
  std::error_code ignored;
  if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions(), ignored);
  if (!put(file.get(), text) || fsync(fileno(file.get())) != 0 || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, ignored);
    throw file_error("write", path, cause);
  }
}

}  // namespace vramplan::io
