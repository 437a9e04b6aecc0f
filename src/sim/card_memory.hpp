#pragma once

#include "alloc/allocator.hpp"
#include "sim/address_space.hpp"

namespace vramplan::sim {

// More free memory than any run may use.
inline constexpr Bytes kPlenty = Bytes{1} << 59;

// The pretend card's memory as one process sees it, and cudaMalloc on top of it.
class CardMemory final : public alloc::Upstream {
 public:
  struct Layout {
    Bytes total = 0;
    Bytes free = 0;  // before the process starts
    Bytes page = 0;
    Bytes alignment = 0;
    bool real_addresses = false;  // otherwise they simply rise, which is much quicker
  };

  explicit CardMemory(const Layout& layout);

  // For the driver's own needs. The last whole page is never given out.
  bool commit(Bytes size);
  void uncommit(Bytes size) { used_ -= size; }

  alloc::Block* take(Bytes size) override;
  void give_back(alloc::Block* block) override;
  bool map(Bytes size) override;
  void unmap(Bytes size) override;
  [[nodiscard]] Bytes taken() const override { return taken_; }
  Bytes free_memory() override;
  Bytes total_memory() override;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Bytes used() const { return used_; }
  [[nodiscard]] Bytes left() const { return std::max<Bytes>(layout_.free - used_, 0); }

  // Unless the free memory was asked for, the run is the same for any amount of it from `needed` up to, and not
  // including, `first_change`.
  [[nodiscard]] bool free_was_asked() const { return free_was_asked_; }
  [[nodiscard]] bool total_was_asked() const { return total_was_asked_; }
  [[nodiscard]] Bytes needed() const { return needed_; }
  [[nodiscard]] std::optional<Bytes> first_change() const { return first_change_; }

 private:
  Address place(Bytes size);

  Layout layout_;
  Bytes used_ = 0;
  Bytes taken_ = 0;
  Bytes needed_ = 0;
  std::optional<Bytes> first_change_;
  bool free_was_asked_ = false;
  bool total_was_asked_ = false;
  alloc::BlockPool blocks_;
  alloc::FreeList shared_pages_{blocks_, alloc::Ties::unchanged_longest};
  std::optional<AddressSpace> addresses_;
  std::uint64_t next_address_ = 0;
};

}  // namespace vramplan::sim
