// Occupancy follows rules of our own, since NVIDIA's calculator may not be given out in a web page. They must agree.
#include "driver/occupancy.hpp"

#include <cuda_occupancy.h>

#include <random>

#include "device/catalogue.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

Count calculated_blocks(const Kernel& kernel, const device::Card& card) {
  using device::Property;
  cudaOccDeviceProp device;
  device.computeMajor = card.compute_capability.major;
  device.computeMinor = card.compute_capability.minor;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(card[Property::threads_per_sm]);
  device.regsPerBlock = static_cast<int>(card[Property::registers_per_block]);
  device.regsPerMultiprocessor = static_cast<int>(card[Property::registers_per_sm]);
  device.warpSize = 32;
  device.sharedMemPerBlock = static_cast<std::size_t>(std::min(48 * kKiB, card[Property::shared_per_block]));
  device.sharedMemPerMultiprocessor = static_cast<std::size_t>(card[Property::shared_per_sm]);
  device.numSms = static_cast<int>(card[Property::sms]);
  device.sharedMemPerBlockOptin = static_cast<std::size_t>(card[Property::shared_per_block]);
  device.reservedSharedMemPerBlock = static_cast<std::size_t>(card[Property::shared_reserved]);

  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(kernel.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = static_cast<std::size_t>(kernel.shared);

  const cudaOccDeviceState state;
  cudaOccResult result{};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state,
                                                  static_cast<int>(kernel.block.volume()),
                                                  static_cast<std::size_t>(kernel.shared)) == CUDA_OCC_SUCCESS);
  return std::min<Count>(result.activeBlocksPerMultiprocessor, card[Property::blocks_per_sm]) * card[Property::sms];
}

TEST_CASE("occupancy is what NVIDIA's calculator gives, on every card") {
  std::mt19937 random(1);
  const auto up_to = [&](Count most) { return std::uniform_int_distribution<Count>(0, most)(random); };
  for (device::CardSpec& spec : device::catalogue()) {
    const device::CardPtr one = device::complete(std::move(spec));
    for (int round = 0; round < 300; ++round) {
      const Kernel kernel{.block = {{1 + up_to(1023 >> up_to(4)), 1, 1}},
                          .registers = up_to(255 >> up_to(3)),
                          .shared = up_to((*one)[device::Property::shared_per_block] >> up_to(18))};
      const auto ours = driver::occupancy_of(kernel, *one);
      const Count blocks = std::holds_alternative<Occupancy>(ours) ? std::get<Occupancy>(ours).blocks : 0;
      if (blocks != calculated_blocks(kernel, *one))
        FAIL(one->name << " " << kernel.block.volume() << " " << kernel.registers << " " << kernel.shared << " "
                       << blocks);
    }
  }
}

}  // namespace
}  // namespace vramplan::testing
