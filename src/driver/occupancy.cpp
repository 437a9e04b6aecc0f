#include "driver/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::driver {
namespace {

using device::Property;

// From the CUDA Programming Guide's table of compute capabilities; the same from Kepler to Blackwell.
constexpr Count kMaxThreadsInBlock = 1024;
constexpr Count kMaxRegisters = 255;
constexpr Count kWarp = 32;
constexpr Count kRegisterUnit = 256;
constexpr Bytes kMaxLocalMemory = 512 * kKiB;
constexpr std::array<Count, 3> kLargestBlock = {1024, 1024, 64};
constexpr std::array<Count, 3> kLargestGrid = {2'147'483'647, 65'535, 65'535};

std::optional<InvalidLaunch> check_extent(std::string_view what, const Extent& extent,
                                          const std::array<Count, 3>& most) {
  for (std::size_t side = 0; side < most.size(); ++side) {
    if (extent.sides.at(side) >= 1 && extent.sides.at(side) <= most.at(side)) continue;
    return fmt::format("the {}'s {} dimension is {}, and must be from 1 to {}", what, std::string_view("xyz")[side],
                       with_commas(extent.sides.at(side)), with_commas(most.at(side)));
  }
  return std::nullopt;
}

std::optional<InvalidLaunch> check_limits(const Kernel& kernel, const device::Card& card) {
  const auto over = [](std::int64_t value, std::string_view what, std::int64_t most) {
    return fmt::format("{} {} is over the limit of {}", with_commas(value), what, with_commas(most));
  };
  if (kernel.block.volume() > kMaxThreadsInBlock)
    return over(kernel.block.volume(), "threads a block", kMaxThreadsInBlock);
  if (auto reason = check_extent("block", kernel.block, kLargestBlock)) return reason;
  if (auto reason = check_extent("grid", kernel.grid.value_or(Extent{}), kLargestGrid)) return reason;
  if (kernel.registers > kMaxRegisters) return over(kernel.registers, "registers a thread", kMaxRegisters);
  if (kernel.shared > card[Property::shared_per_block]) {
    return over(kernel.shared, "B of shared memory a block", card[Property::shared_per_block]);
  }
  if (kernel.stack > largest_stack(card)) return over(kernel.stack, "B of stack a thread", largest_stack(card));
  return std::nullopt;
}

// A warp's registers all lie in one of the SM's partitions. A P100 has two, but runs only what would fit in four.
Count blocks_by_registers(const Kernel& kernel, Count warps, const device::Card& card) {
  const Count of_warp = round_up(kernel.registers * kWarp, kRegisterUnit);
  const auto blocks_with = [&](Count partitions) -> Count {
    if (of_warp * round_up(warps, partitions) > card[Property::registers_per_block]) return 0;
    return card[Property::registers_per_sm] / partitions / of_warp * partitions / warps;
  };
  const bool has_two = card.compute_capability == ComputeCapability{6, 0};
  return has_two && blocks_with(4) > 0 ? blocks_with(2) : blocks_with(4);
}

Count blocks_per_sm(const Kernel& kernel, const device::Card& card) {
  const Count warps = ceil_div(kernel.block.volume(), kWarp);
  Count blocks = std::min(card[Property::blocks_per_sm], card[Property::threads_per_sm] / kWarp / warps);
  if (kernel.registers > 0) blocks = std::min(blocks, blocks_by_registers(kernel, warps, card));
  const Bytes shared_unit = card.compute_capability.major >= 8 ? 128 : 256;
  const Bytes shared = round_up(kernel.shared + card[Property::shared_reserved], shared_unit);
  return shared > 0 ? std::min(blocks, card[Property::shared_per_sm] / shared) : blocks;
}

}  // namespace

// Measured: the limit and the driver's extra together may fill the 512 KiB exactly.
Bytes largest_stack(const device::Card& card) { return kMaxLocalMemory - card[Property::stack_extra]; }

std::variant<Occupancy, InvalidLaunch> occupancy_of(const Kernel& kernel, const device::Card& card) {
  if (std::optional<InvalidLaunch> reason = check_limits(kernel, card)) return *reason;
  const Count block = kernel.block.volume();
  const Count resident_blocks = blocks_per_sm(kernel, card) * card[Property::sms];
  if (resident_blocks == 0) {
    return fmt::format("{} threads of {} registers do not fit in the {} registers of a block", with_commas(block),
                       kernel.registers, with_commas(card[Property::registers_per_block]));
  }
  return Occupancy::of(kernel, resident_blocks);
}

}  // namespace vramplan::driver
