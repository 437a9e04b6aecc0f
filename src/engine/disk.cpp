#include "engine/disk.hpp"

#include <fmt/format.h>

#include <filesystem>
#include "core/cancellation.hpp"
#include "core/option.hpp"

namespace vramplan::engine {

std::string Disk::read_pieces(const std::string& path, const PieceSink& take) const {
  return owner_of(path).read_pieces(path, [&](std::string_view piece) {
    stop_if_cancelled();
    return take(piece);
  });
}

std::optional<Names> Disk::list(const std::string& path) const {
  const std::optional<Names> on_disk = files_.list(path);
  return on_disk || in_front_ == nullptr ? on_disk : in_front_->list(path);
}

void Disk::save(const std::string& path, std::string_view text) const {
  if (files_.has_read(path)) throw InputError(fmt::format("{} would overwrite the input '{}'", option("output"), path));
  io::write_output(path, text);
}

bool Disk::is_same_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  const auto whole = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  return std::filesystem::equivalent(one, other, ignored) || whole(one) == whole(other);
}

}  // namespace vramplan::engine
