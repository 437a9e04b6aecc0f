// The library that the driver loads into a recorded program. It follows the driver's calls through CUPTI's callbacks,
// which unlike its activity tracing take no device memory.
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "preload/call_site.hpp"
#include "preload/recorder/journal.hpp"
#include "preload/recorder/protocol.hpp"

namespace vramplan::preload {
namespace {

// A driver call that has returned.
struct Call {
  Journal& journal;
  const CUpti_CallbackData& data;
  CUresult status;
  std::string caller;

  template <typename Parameters>
  [[nodiscard]] const Parameters& arguments() const {
    return *static_cast<const Parameters*>(data.functionParams);
  }

  template <typename Handle>
  void allocate(const Handle* handle, std::size_t bytes, std::string_view api, CUstream stream = nullptr,
                CUmemoryPool pool = nullptr) const {
    if (journal.is_capturing(stream)) return;  // it is a graph's node, which takes memory when the graph is launched
    journal.follow_graph_memory(data.context, false);  // the driver trims that to make room
    // Another pool cannot use what this one has cached, so the card's use can rise though no more is live.
    thread_local CUmemoryPool last_pool = nullptr;
    const bool is_same_pool = std::exchange(last_pool, pool) == pool;
    journal.allocate(
        data.context, status == CUDA_SUCCESS ? *handle : 0,
        {.op = Op::alloc,
         .bytes = bytes,
         .stream = stream,
         .status = status,
         .name = caller,
         .detail = fmt::format("api={}{}", api, pool != nullptr ? fmt::format(" mempool={}", fmt::ptr(pool)) : "")},
        api == "async" && is_same_pool);
  }
  void note(const JournalRow& row) const { journal.note(data.context, row); }
};

void on_context(const Call& call) {
  // The context is the first argument of each of these calls.
  call.journal.open(*call.arguments<CUcontext*>());
}

void on_malloc(const Call& call) {
  const auto& given = call.arguments<cuMemAlloc_v2_params>();
  call.allocate(given.dptr, given.bytesize, "malloc");
}

void on_malloc_pitch(const Call& call) {
  const auto& given = call.arguments<cuMemAllocPitch_v2_params>();
  const std::size_t row = call.status == CUDA_SUCCESS ? *given.pPitch : given.WidthInBytes;
  call.allocate(given.dptr, row * given.Height,
                fmt::format("pitched width={} rows={}", given.WidthInBytes, given.Height));
}

void on_malloc_managed(const Call& call) {
  const auto& given = call.arguments<cuMemAllocManaged_params>();
  call.allocate(given.dptr, given.bytesize, "managed");
}

void on_malloc_async(const Call& call) {
  const auto& given = call.arguments<cuMemAllocAsync_ptsz_params>();
  call.allocate(given.dptr, given.bytesize, "async", given.hStream);
}

void on_malloc_from_pool(const Call& call) {
  const auto& given = call.arguments<cuMemAllocFromPoolAsync_params>();
  call.allocate(given.dptr, given.bytesize, "async", given.hStream, given.pool);
}

template <bool kAsync>
void on_free(const Call& call) {
  const CUdeviceptr address = call.arguments<cuMemFree_v2_params>().dptr;
  if (address != 0) call.journal.free(call.data.context, address, {Op::free}, kAsync);
}

void on_create(const Call& call) {
  const auto& given = call.arguments<cuMemCreate_params>();
  if (given.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE) call.allocate(given.handle, given.size, "vmm");
}

void on_retain(const Call& call) {
  call.journal.note(call.data.context,
                    {Op::retain, hexadecimal(*call.arguments<cuMemRetainAllocationHandle_params>().handle)}, true);
}

void on_release(const Call& call) {
  call.journal.free(call.data.context, call.arguments<cuMemRelease_params>().handle, {Op::free});
}

void on_map(const Call& call) {
  const auto& given = call.arguments<cuMemMap_params>();
  call.journal.note(call.data.context,
                    {.op = Op::map,
                     .id = hexadecimal(given.ptr),
                     .bytes = given.size,
                     .detail = "handle=" + hexadecimal(given.handle)},
                    true);
}

void on_unmap(const Call& call) {
  const auto& given = call.arguments<cuMemUnmap_params>();
  call.journal.note(call.data.context, {Op::unmap, hexadecimal(given.ptr), given.size}, true);
}

void on_limit(const Call& call) {
  const auto& given = call.arguments<cuCtxSetLimit_params>();
  const char* limit = given.limit == CU_LIMIT_STACK_SIZE         ? "stack"
                      : given.limit == CU_LIMIT_MALLOC_HEAP_SIZE ? "heap"
                                                                 : "other";
  call.note({.op = Op::limit, .id = limit, .bytes = given.value, .status = call.status});
}

void on_pool_attribute(const Call& call) {
  const auto& given = call.arguments<cuMemPoolSetAttribute_params>();
  if (given.attr == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
    call.note({Op::limit, "release_threshold", *static_cast<const cuuint64_t*>(given.value)});
}

void on_trim(const Call& call) { call.note({Op::release}); }
void on_stream(const Call& call) {
  call.note({.op = Op::stream, .stream = *call.arguments<CUstream*>(), .status = call.status});
}
void on_stream_end(const Call& call) {
  call.journal.note(call.data.context, {.op = Op::stream_end, .stream = call.arguments<CUstream>()}, true);
}
void on_sync(const Call& call) { call.journal.sync(call.data.context); }

void on_graph_memory(const Call& call) {
  call.journal.follow_graph_memory(call.data.context, true);
  call.journal.tick(call.data.context);
}

void on_instantiate(const Call& call) {
  call.note({.op = Op::sample, .status = call.status, .name = call.data.functionName, .detail = "nodes=seen"});
}

// These take memory of a size that the driver does not tell.
void on_opaque(const Call& call) {
  call.note({.op = Op::sample, .status = call.status, .name = call.data.functionName});
}

template <typename Dimensions>
void note_launch(const Call& call, CUfunction function, const char* symbol, const Dimensions& given) {
  call.journal.launch(call.data.context, function, symbol,
                      {{given.gridDimX, given.gridDimY, given.gridDimZ},
                       {given.blockDimX, given.blockDimY, given.blockDimZ},
                       given.sharedMemBytes},
                      call.status);
}

template <typename Parameters>
void on_launch(const Call& call) {
  note_launch(call, call.arguments<Parameters>().f, call.data.symbolName, call.arguments<Parameters>());
}

void on_launch_ex(const Call& call) {
  const auto& given = call.arguments<cuLaunchKernelEx_params>();
  note_launch(call, given.f, call.data.symbolName, *given.config);
}

void on_kernel_node(const Call& call) {
  const CUDA_KERNEL_NODE_PARAMS_v2& given = *call.arguments<cuGraphAddKernelNode_v2_params>().nodeParams;
  note_launch(call, given.func != nullptr ? given.func : reinterpret_cast<CUfunction>(given.kern), "kernel_node",
              given);
}

struct Hook {
  enum class Kind {
    plain,
    may_run_out,      // it is written also when it fails for want of memory
    allocates,        // and its caller is named
    allocates_often,  // but only for the first few, since that takes longer than the call
    frees,            // it is written on the way in: once it returns, another thread may be given the address
  };
  static constexpr int kMaxNamed = 10'000;

  void (*handle)(const Call&);
  Kind kind;
  std::vector<CUpti_CallbackId> calls;

  [[nodiscard]] bool names_caller() const {
    thread_local int named = 0;
    if (kind != Kind::allocates_often || named == kMaxNamed) return kind == Kind::allocates;
    ++named;
    return true;
  }
};

// The `_ptsz` form of a call has the same arguments.
std::vector<Hook> all_hooks() {
  using Kind = Hook::Kind;
#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
#define BOTH(name) CALL(name), CALL(name##_ptsz)
  return {
    {on_context,
     Kind::plain,
     {CALL(cuDevicePrimaryCtxRetain), CALL(cuCtxCreate_v2), CALL(cuCtxCreate_v3), CALL(cuCtxCreate_v4)}},
        {on_malloc, Kind::allocates, {CALL(cuMemAlloc_v2)}},
        {on_malloc_pitch, Kind::allocates, {CALL(cuMemAllocPitch_v2)}},
        {on_malloc_managed, Kind::allocates, {CALL(cuMemAllocManaged)}},
        {on_malloc_async, Kind::allocates_often, {BOTH(cuMemAllocAsync)}},
        {on_malloc_from_pool, Kind::allocates_often, {BOTH(cuMemAllocFromPoolAsync)}},
        {on_free<false>, Kind::frees, {CALL(cuMemFree_v2)}}, {on_free<true>, Kind::frees, {BOTH(cuMemFreeAsync)}},
        {on_create, Kind::allocates, {CALL(cuMemCreate)}},
        {on_retain, Kind::plain, {CALL(cuMemRetainAllocationHandle)}}, {on_release, Kind::frees, {CALL(cuMemRelease)}},
        {on_map, Kind::plain, {CALL(cuMemMap)}}, {on_unmap, Kind::frees, {CALL(cuMemUnmap)}},
        {on_limit, Kind::may_run_out, {CALL(cuCtxSetLimit)}},
        {on_pool_attribute, Kind::plain, {CALL(cuMemPoolSetAttribute)}},
        {on_trim, Kind::plain, {CALL(cuMemPoolTrimTo)}},
        {on_stream, Kind::plain, {CALL(cuStreamCreate), CALL(cuStreamCreateWithPriority)}},
        {on_stream_end, Kind::plain, {CALL(cuStreamDestroy_v2)}},
        {on_sync, Kind::plain, {CALL(cuCtxSynchronize), CALL(cuEventSynchronize), BOTH(cuStreamSynchronize)}},
#if CUDA_VERSION >= 13000
        {on_sync, Kind::plain, {CALL(cuCtxSynchronize_v2)}},
#endif
        {on_graph_memory, Kind::plain, {BOTH(cuGraphLaunch), BOTH(cuGraphUpload), CALL(cuDeviceGraphMemTrim)}},
        {on_instantiate, Kind::may_run_out, {CALL(cuGraphInstantiateWithFlags), BOTH(cuGraphInstantiateWithParams)}},
        {on_kernel_node, Kind::plain, {CALL(cuGraphAddKernelNode_v2)}},
        {on_opaque,
         Kind::may_run_out,
         {CALL(cuArrayCreate_v2), CALL(cuArray3DCreate_v2), CALL(cuMipmappedArrayCreate)}},
        {on_launch<cuLaunchKernel_params>, Kind::may_run_out, {BOTH(cuLaunchKernel)}},
        {on_launch<cuLaunchCooperativeKernel_params>, Kind::may_run_out, {BOTH(cuLaunchCooperativeKernel)}},
        {on_launch_ex, Kind::may_run_out, {BOTH(cuLaunchKernelEx)}},
  };
#undef BOTH
#undef CALL
}

// It is never destroyed, since the program's own destructors may still free memory.
class Recorder {
 public:
  explicit Recorder(int file) : journal_(file, dlopen("libcuda.so.1", RTLD_NOW)) {}

  // Returns what went wrong, or nothing.
  std::string start(const std::string& path) {
    // A second copy of CUPTI would fight the one that the program has loaded.
    void* cupti = dlopen(path.substr(path.rfind('/') + 1).c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (cupti == nullptr) cupti = dlopen(path.c_str(), RTLD_NOW);
    if (cupti == nullptr) return dlerror();
    const auto subscribe = reinterpret_cast<decltype(&cuptiSubscribe)>(dlsym(cupti, "cuptiSubscribe"));
    const auto enable = reinterpret_cast<decltype(&cuptiEnableCallback)>(dlsym(cupti, "cuptiEnableCallback"));
    if (subscribe == nullptr || enable == nullptr) return path + " is not CUPTI";
    CUpti_SubscriberHandle subscriber = nullptr;
    if (const CUptiResult status = subscribe(&subscriber, receive, this); status != CUPTI_SUCCESS) {
      return fmt::format("CUPTI refused with error {}: another profiler is attached or it does not suit this driver",
                         static_cast<int>(status));
    }
    for (const Hook& hook : hooks_) {
      for (const CUpti_CallbackId id : hook.calls) {
        hook_of_.at(id) = &hook;
        enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
      }
    }
    enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
    enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    return {};
  }

  [[nodiscard]] const Journal& journal() const { return journal_; }

 private:
  static void CUPTIAPI receive(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    Recorder& recorder = *static_cast<Recorder*>(self);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
      return recorder.on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    const Hook& hook = *recorder.hook_of_.at(id);
    const bool early = hook.kind == Hook::Kind::frees;
    if ((call.callbackSite == CUPTI_API_ENTER) != early) return;
    const CUresult status = early ? CUDA_SUCCESS : *static_cast<const CUresult*>(call.functionReturnValue);
    if (status != CUDA_SUCCESS && !(status == CUDA_ERROR_OUT_OF_MEMORY && hook.kind != Hook::Kind::plain)) return;
    if (call.context == nullptr && hook.handle != on_context) return;
    std::string caller = hook.names_caller() ? caller_name() : "";
    const std::scoped_lock lock(recorder.mutex_);
    hook.handle({recorder.journal_, call, status, std::move(caller)});
  }

  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
    if (id != CUPTI_CBID_RESOURCE_MODULE_LOADED) {
      const std::scoped_lock lock(mutex_);
      return journal_.close(data.context);
    }
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    if (module.pCubin != nullptr) journal_.load_module(data.context, {module.pCubin, module.cubinSize});
  }

  std::recursive_mutex mutex_;
  Journal journal_;
  std::vector<Hook> hooks_ = all_hooks();
  std::array<const Hook*, CUPTI_DRIVER_TRACE_CBID_SIZE> hook_of_{};
};

}  // namespace
}  // namespace vramplan::preload

// The driver calls this from cuInit. A failure is written down, and the program runs on unrecorded.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {  // NOLINT(readability-identifier-naming)
  using namespace vramplan::preload;
  static Recorder* recorder = nullptr;
  const char* journal = std::getenv(kJournalVariable);
  const char* cupti = std::getenv(kCuptiVariable);
  if (recorder != nullptr || journal == nullptr || cupti == nullptr) return 1;
  const int file = open(journal, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return 1;
  recorder = new Recorder(file);
  const std::string trouble = recorder->start(cupti);
  // The driver sees only the segments of PyTorch's pool, and `learn` says so.
  const auto loaded = [](const char* library) { return dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != nullptr; };
  recorder->journal().write({.op = Op::start,
                             .name = program_invocation_short_name,
                             .detail = loaded("libc10_cuda.so") ? "pool=pytorch" : ""});
  if (!trouble.empty()) recorder->journal().write({.op = Op::error, .name = trouble});
  static_cast<void>(std::atexit([] { recorder->journal().write({Op::end}); }));
  return 1;
}
