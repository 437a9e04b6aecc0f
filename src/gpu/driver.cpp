#include "gpu/driver.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace vramplan::gpu {
namespace {

std::pair<Bytes, Bytes> free_and_total() {
  std::size_t free = 0;
  std::size_t total = 0;
  VRAMPLAN_CUDA(cuMemGetInfo, &free, &total).check();
  return {static_cast<Bytes>(free), static_cast<Bytes>(total)};
}

}  // namespace

const SharedLibrary& cuda_library() {
  static const SharedLibrary library("libcuda.so.1", "the NVIDIA driver");
  return library;
}

void Status::check() const {
  if (code == CUDA_SUCCESS) return;
  const char* text = nullptr;
  static_cast<void>(VRAMPLAN_CUDA(cuGetErrorString, code, &text));
  throw GpuError(
      fmt::format("{} failed: {} ({})", call, text != nullptr ? text : "unknown error", static_cast<int>(code)));
}

bool Status::granted() const {
  if (code == CUDA_ERROR_OUT_OF_MEMORY) return false;
  check();
  return true;
}

CUdevice first_device() {
  static const CUdevice first = [] {
    CUdevice device = 0;
    VRAMPLAN_CUDA(cuInit, 0).check();
    VRAMPLAN_CUDA(cuDeviceGet, &device, 0).check();
    return device;
  }();
  return first;
}

int attribute(CUdevice_attribute which) {
  int value = 0;
  VRAMPLAN_CUDA(cuDeviceGetAttribute, &value, which, first_device()).check();
  return value;
}

PrimaryContext::PrimaryContext()
    : device_(first_device()), release_(VRAMPLAN_CUDA_FUNCTION(cuDevicePrimaryCtxRelease)) {
  CUcontext context = nullptr;
  VRAMPLAN_CUDA(cuDevicePrimaryCtxRetain, &context, device_).check();
  VRAMPLAN_CUDA(cuCtxSetCurrent, context).check();
}

Bytes free_memory() { return free_and_total().first; }

Bytes used_memory() {
  const auto [free, total] = free_and_total();
  return total - free;
}

}  // namespace vramplan::gpu
