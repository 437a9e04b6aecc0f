#include <fmt/format.h>

#include <algorithm>

#include "check/explain.hpp"

namespace vramplan::check {
namespace {

using result::GpuState;

// The largest bare context in any public report is 612 MiB, on a card of 180 GB, and 156 MiB on one of 11 GB; a V100 of
// 16 GB had 420. So a process within this holds nothing else worth naming.
Bytes most_for_context(std::optional<Bytes> total) {
  return std::clamp(total.value_or(0) / 36, 160 * kMiB, 640 * kMiB);
}

result::SurveyedGpu survey_one(result::SurveyedGpu gpu, const device::ListedGpu& listed,
                               std::optional<Count> instance) {
  std::optional<Bytes> listed_bytes = 0;
  bool computes = false;
  for (const auto& [tenant, owner, graphics] : listed.processes) {
    if (instance && owner != instance) continue;
    gpu.processes.push_back({tenant.pid, tenant.name, tenant.used,
                             !graphics && tenant.used && *tenant.used <= most_for_context(listed.total)});
    listed_bytes = listed_bytes && tenant.used ? std::optional(std::min(*listed_bytes + *tenant.used, kLargestSize))
                                               : std::nullopt;
    computes = computes || !graphics;
  }
  if (!gpu.used) return gpu;
  if (listed_bytes) gpu.unaccounted = std::max<Bytes>(*gpu.used - *listed_bytes, 0);
  gpu.state = !computes && *gpu.used <= std::max(gpu.total.value_or(0) / 100, 64 * kMiB) ? GpuState::free
              : instance || !listed.utilization                                          ? GpuState::in_use
              : listed.utilization == 0                                                  ? GpuState::idle
                                                                                         : GpuState::busy;
  return gpu;
}

}  // namespace

std::vector<result::SurveyedGpu> survey_gpus(const device::Listing& listing) {
  std::vector<result::SurveyedGpu> gpus;
  for (std::size_t index = 0; index < listing.size(); ++index) {
    const device::ListedGpu& gpu = listing[index];
    if (gpu.slices.empty())
      gpus.push_back(
          survey_one({std::to_string(index), gpu.name, GpuState::unknown, gpu.total, gpu.used}, gpu, std::nullopt));
    for (const device::ListedSlice& slice : gpu.slices) {
      const Count instance = slice.instance.value_or(-1);
      gpus.push_back(
          survey_one({fmt::format("{} MIG {}", index, instance), gpu.name, GpuState::unknown, slice.total, slice.used},
                     gpu, instance));
    }
  }
  return gpus;
}

}  // namespace vramplan::check
