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
  alloc::Allocator* pool_for(const Allocate& request);

  void sync();
  // As cudaDeviceGraphMemTrim does, and as the driver does by itself when the card is short. Returns whether any memory
  // went back.
  bool release();

  [[nodiscard]] Bytes allocated() const { return sum(&alloc::Allocator::allocated); }
  [[nodiscard]] Bytes reserved() const { return sum(&alloc::Allocator::reserved); }
  [[nodiscard]] Bytes uncertainty() const { return sum(&alloc::Allocator::uncertainty); }

 private:
  [[nodiscard]] Bytes sum(Bytes (alloc::Allocator::*figure)() const) const;

  driver::DeviceUpstream upstream_;
  const framework::Framework& framework_;
  CardFacts card_;
  std::map<std::pair<MemoryKind, PoolId>, alloc::AllocatorPtr> pools_;
};

}  // namespace vramplan::sim
