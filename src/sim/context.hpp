#pragma once

#include <array>

#include "alloc/recipe.hpp"
#include "device/profile.hpp"
#include "result/prediction.hpp"
#include "sim/card_memory.hpp"
#include "sim/device_heap.hpp"
#include "sim/occupancy.hpp"

namespace vramplan::sim {

using MaybeFailure = std::optional<result::Failure>;

// What the driver and the framework take for themselves in one process.
class Context {
 public:
  enum class Part { base, local_memory, runtime, heap, streams, libraries, framework };
  static constexpr std::size_t kParts = 7;

  // A part's row, and how far below and above it the truth may be.
  struct Charge {
    result::Row row;
    Bytes below = 0;
    Bytes above = 0;
  };
  using Charges = std::array<Charge, kParts>;

  Context(const device::Profile& card, const Process& process, const alloc::Recipe& recipe, CardMemory& memory);

  MaybeFailure open();
  MaybeFailure load_libraries();
  MaybeFailure set_limit(const SetLimit& limit);
  MaybeFailure create_streams(Count count);

  // All that a launch takes from the card, except its scratch.
  MaybeFailure prepare(const Kernel& kernel, const Occupancy& occupancy);
  MaybeFailure run_mallocs(const Kernel& kernel, const Occupancy& occupancy);

  [[nodiscard]] const Charges& charges() const { return charges_; }
  [[nodiscard]] Count revision() const { return revision_; }  // changes whenever the charges do
  [[nodiscard]] const std::optional<DeviceHeap>& heap() const { return heap_; }
  [[nodiscard]] result::Row heap_row() const;  // with the most that the run has used of it
  [[nodiscard]] Names warnings() const;

 private:
  // A function of the device runtime. It needs stack of its own in every thread, on top of the limit.
  struct RuntimeCall {
    std::string_view name;
    device::Property stack;
    device::Property base;
  };
  static constexpr RuntimeCall kPrintf{"printf", device::Property::printf_stack, device::Property::runtime_base};
  static constexpr RuntimeCall kAssert{"assert", device::Property::assert_stack, device::Property::runtime_base};
  static constexpr RuntimeCall kMalloc{"malloc", device::Property::malloc_stack, device::Property::malloc_base};

  MaybeFailure charge(Part part, Charge charge);
  MaybeFailure resize_local_memory(Bytes stack, std::optional<Bytes> asked);
  MaybeFailure call_runtime(const RuntimeCall& call);
  MaybeFailure charge_runtime();
  MaybeFailure create_heap();
  [[nodiscard]] Bytes local_memory(Bytes stack, Bytes runtime_stack = 0) const;
  [[nodiscard]] Bytes heap_size() const;

  const device::Profile& card_;
  const Process& process_;
  const alloc::Recipe& recipe_;
  CardMemory& memory_;
  Charges charges_;
  Count revision_ = 0;
  Bytes stack_ = device::kDefaultStack;
  const RuntimeCall* deepest_call_ = nullptr;
  std::optional<Bytes> heap_limit_;
  std::optional<DeviceHeap> heap_;
  Count streams_ = 0;
};

}  // namespace vramplan::sim
