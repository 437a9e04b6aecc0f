// A pretend CUPTI, and the part of the pretend driver that `record` needs.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>
#include <set>

#include "calls.hpp"

namespace {

CUpti_CallbackFunc subscriber = nullptr;
void* subscriber_data = nullptr;
std::set<CUpti_CallbackId> enabled;
int the_context = 0;

template <typename Work>
CUresult traced(CUpti_CallbackId id, const void* arguments, Work work) {
  CUresult status = CUDA_SUCCESS;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = arguments,
                          .functionReturnValue = &status,
                          .symbolName = "_Z5scaleIfEvPT_",
                          .context = reinterpret_cast<CUcontext>(&the_context)};
  if (enabled.contains(id)) subscriber(subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  status = work();
  data.callbackSite = CUPTI_API_EXIT;
  if (enabled.contains(id)) subscriber(subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  return status;
}

}  // namespace

void fake::start() {
  if (const char* library = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(dlsym(dlopen(library, RTLD_NOW), "InitializeInjection"))();
  auto* context = reinterpret_cast<CUcontext>(&the_context);
  const cuDevicePrimaryCtxRetain_params arguments{&context, 0};
  traced(CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain, &arguments, [&] {
    cuDevicePrimaryCtxRetain(&context, 0);
    return cuMemAlloc(nullptr, std::size_t{100} << 20U);
  });
}

bool fake::allocate(std::size_t bytes) {
  static CUdeviceptr address = 0;
  const cuMemAlloc_v2_params arguments{&++address, bytes};
  return traced(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &arguments, [&] { return cuMemAlloc(nullptr, bytes); }) ==
         CUDA_SUCCESS;
}

// Its code takes 6 MiB, which no event shows.
void fake::launch(unsigned blocks) {
  const cuLaunchKernel_params arguments{nullptr, blocks, 1, 1, 32, 1, 1};
  traced(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &arguments, [] { return cuMemAlloc(nullptr, std::size_t{6} << 20U); });
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): NVIDIA's names.
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* data) {
  subscriber = callback;
  subscriber_data = data;
  return std::getenv("FAKE_PROFILER") != nullptr ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}
CUptiResult cuptiEnableCallback(uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) enabled.insert(id);
  return CUPTI_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction /*function*/) {
  return *value = which == CU_FUNC_ATTRIBUTE_NUM_REGS           ? 40
                  : which == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? 96
                                                                : 0,
         CUDA_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
