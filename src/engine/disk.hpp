// The machine's own files, for a front end that has them.
#pragma once

#include "io/disk.hpp"

namespace vramplan::engine {

// `-` is standard input or output. Make one for each task.
class Disk final : public io::FileReader {
 public:
  // Any files of `in_front`, which must outlive it, hide the disk's.
  explicit Disk(const io::FileReader* in_front = nullptr) : in_front_(in_front) {}

  [[nodiscard]] bool has(const std::string& path) const override { return owner_of(path).has(path); }
  std::string read_pieces(const std::string& path, const PieceSink& take) const override;
  [[nodiscard]] SourcePtr read(const std::string& path, Bytes limit) const override {
    return owner_of(path).read(path, limit);
  }
  [[nodiscard]] std::string read_range(const std::string& path, Bytes offset, Bytes length) const override {
    return owner_of(path).read_range(path, offset, length);
  }
  [[nodiscard]] std::optional<Names> list(const std::string& path) const override;
  [[nodiscard]] std::optional<std::uintmax_t> size_of(const std::string& path) const override {
    return owner_of(path).size_of(path);
  }

  // Writes the file whole or not at all, and never over one that was read.
  void save(const std::string& path, std::string_view text) const;

  // Throws what `save` would of the path alone, so that long work is not done for nothing.
  static void check_writable(const std::string& path) { io::check_writable(path); }

  // Whether they name one file, or would once it is made.
  static bool is_same_file(const std::string& one, const std::string& other);

 private:
  [[nodiscard]] const io::FileReader& owner_of(const std::string& path) const {
    return in_front_ != nullptr && in_front_->has(path) ? *in_front_ : files_;
  }

  const io::FileReader* in_front_;
  io::DiskFiles files_;
};

}  // namespace vramplan::engine
