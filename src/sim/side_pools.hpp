// The pools that a process has beside its allocator's own: its graphs', further stream-ordered ones, and managed
// memory.
#pragma once

#include <map>

#include "driver/device_upstream.hpp"
#include "framework/framework.hpp"

namespace vramplan::sim {

// The device and the framework must outlive it.
class SidePools {
 public:
  SidePools(driver::Device& device, const framework::Framework& framework, const CardFacts& card)
      : upstream_(device), framework_(framework), card_(card) {}

  // Null where the request is for none of them.
  alloc::Allocator* pool_for(const Allocate& request) {
    return request.kind == MemoryKind::managed || is_private(request.pool) ? find_or_make(request) : nullptr;
  }

  void sync();
  // As cudaDeviceGraphMemTrim does, and as the driver does by itself when the card is short. Returns whether any memory
  // went back.
  bool release();

  [[nodiscard]] Bytes allocated() const { return sum(&alloc::Allocator::allocated); }
  [[nodiscard]] Bytes reserved() const { return sum(&alloc::Allocator::reserved); }
  [[nodiscard]] Bytes unused() const { return reserved() - allocated(); }
  [[nodiscard]] Bytes uncertainty() const { return sum(&alloc::Allocator::uncertainty); }

 private:
  alloc::Allocator* find_or_make(const Allocate& request);
  [[nodiscard]] Bytes sum(Bytes (alloc::Allocator::*figure)() const) const {
    Bytes total = 0;
    for (const auto& [key, pool] : pools_) total += (*pool.*figure)();
    return total;
  }

  driver::DeviceUpstream upstream_;
  const framework::Framework& framework_;
  CardFacts card_;
  std::map<std::pair<MemoryKind, PoolId>, alloc::AllocatorPtr> pools_;
};

}  // namespace vramplan::sim
