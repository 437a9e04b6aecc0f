// A pretend libcuda and NVML, enough for a model with only buffers. FAKE_GPU says how it misbehaves.
#include <cuda.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

constexpr std::size_t kTotal = std::size_t{8} << 30U;
constexpr std::size_t kOthers = std::size_t{1} << 30U;
std::size_t own = 0;
int looks = 0;

bool behaves(std::string_view how) {
  const char* chosen = std::getenv("FAKE_GPU");
  return chosen != nullptr && how == chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): NVIDIA's names.
extern "C" {

CUresult cuInit(unsigned /*flags*/) { return behaves("absent") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  return *text = "no CUDA-capable device is detected", CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int /*ordinal*/) { return *device = 0, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int /*length*/, CUdevice /*device*/) {
  return std::memcpy(name, "Fake", 5), CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid(CUuuid* /*uuid*/, CUdevice /*device*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return *bytes = kTotal, CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR         ? 0
           : which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR ? 2048
                                                                         : 8;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) { return own = 1000, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = kTotal;
  *free = kTotal - own - (behaves("busy") ? kOthers : 0);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* /*address*/, std::size_t bytes) {
  if (behaves("hangs")) pause();
  if (behaves("crashes")) static_cast<void>(std::raise(SIGKILL));
  if (own + bytes > kTotal) return CUDA_ERROR_OUT_OF_MEMORY;
  own += bytes;
  return CUDA_SUCCESS;
}

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** /*handle*/) { return 0; }
int nvmlDeviceGetComputeRunningProcesses(void* /*handle*/, unsigned* /*count*/, void* /*list*/) { return 0; }
int nvmlSystemGetDriverVersion(char* text, unsigned /*length*/) { return std::memcpy(text, "1.0", 4), 0; }

// The words are version, total, reserved, free and used.
int nvmlDeviceGetMemoryInfo_v2(void* /*handle*/, std::uint64_t* words) {
  words[1] = kTotal;
  words[4] = behaves("busy") || (behaves("drifts") && looks++ > 0) ? kOthers : 0;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
