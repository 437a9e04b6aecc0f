// The CUDA runtime: devices, errors, streams, events and the capture of graphs.
#include <utility>

#include "preload/standin/api/runtime_status.hpp"
#include "preload/standin/entry_points.hpp"
#include "preload/standin/graphs.hpp"
#include "preload/standin/kernels.hpp"
#include "preload/standin/loaded.hpp"
#include "preload/standin/properties.hpp"
#include "preload/standin/protocol.hpp"
#include "preload/standin/pytorch_pool.hpp"
#include "preload/standin/queue.hpp"
#include "preload/standin/streams.hpp"

namespace vramplan::standin {
namespace {

constexpr int kGreatestPriority = -5;  // an H100's

// Asking about a GPU makes no context.
template <typename Work>
cudaError ask_gpu(int ordinal, Work work) {
  const LockedSession session;
  const Gpu* gpu = session->gpu(ordinal);
  if (gpu == nullptr) return remembered(session->visible_gpus().empty() ? cudaErrorNoDevice : cudaErrorInvalidDevice);
  work(*gpu);
  return cudaSuccess;
}

int runtime_version() { return is_loaded("libcudart.so.13") ? 13'000 : 12'080; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError cudaGetLastError() { return std::exchange(last_runtime_error, cudaSuccess); }
cudaError cudaPeekAtLastError() { return last_runtime_error; }
const char* cudaGetErrorString(int status) { return text_of(status); }
const char* cudaGetErrorName(int status) { return name_of(status); }

cudaError cudaDriverGetVersion(int* version) {
  *version = kDriverVersion;
  return cudaSuccess;
}

cudaError cudaRuntimeGetVersion(int* version) {
  *version = runtime_version();
  return cudaSuccess;
}

cudaError cudaGetDriverEntryPointByVersion(const char* name, void** function, int version, unsigned long long /*flags*/,
                                           int* found) {
  return find_entry_point(name, function, version, found);
}

cudaError cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/, int* found) {
  return find_entry_point(name, function, runtime_version(), found);
}

cudaError cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(LockedSession()->visible_gpus().size());
  return remembered(*count > 0 ? cudaSuccess : cudaErrorNoDevice);
}

cudaError cudaGetDevice(int* ordinal) {
  return ask_gpu(current_ordinal(), [&](const Gpu&) { *ordinal = current_ordinal(); });
}

cudaError cudaInitDevice(int ordinal) {
  return remembered(LockedSession()->with_gpu(ordinal, [](Gpu&) { return cudaSuccess; }));
}

cudaError cudaSetDevice(int ordinal) {
  const cudaError status = cudaInitDevice(ordinal);
  if (status == cudaSuccess) current_ordinal() = ordinal;
  return status;
}

cudaError cudaDeviceReset() {
  const LockedSession session;
  if (Gpu* gpu = session->gpu(current_ordinal())) gpu->reset();
  return cudaSuccess;
}

cudaError cudaGetDeviceProperties_v2(void* properties, int ordinal) {
  return ask_gpu(ordinal, [&](const Gpu& gpu) { write_properties(gpu, PropertiesLayout::cuda12, properties); });
}

cudaError cudaGetDeviceProperties(void* properties, int ordinal) {
  if (is_loaded("libcudart.so.11.0")) {  // which has this name for a third layout
    LockedSession()->journal().report(trace::Obstacle::stand_in,
                                      "it stands in for CUDA 12 and 13, and the program has CUDA 11");
    return remembered(cudaErrorNotSupported);
  }
  return ask_gpu(ordinal, [&](const Gpu& gpu) { write_properties(gpu, PropertiesLayout::cuda13, properties); });
}

cudaError cudaDeviceGetAttribute(int* value, int attribute, int ordinal) {
  return ask_gpu(ordinal, [&](const Gpu& gpu) { *value = attribute_of(gpu, attribute); });
}

cudaError cudaDeviceGetPCIBusId(char* text, int size, int ordinal) {
  return ask_gpu(ordinal,
                 [&](const Gpu& gpu) { write_text(bus_id_of(gpu.index()), text, static_cast<std::size_t>(size)); });
}

cudaError cudaDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  return ask_gpu(peer, [&](const Gpu&) { *can = ordinal != peer ? 1 : 0; });
}

cudaError cudaDeviceSetLimit(int limit, std::size_t bytes) { return remembered(set_limit(limit, bytes)); }
cudaError cudaDeviceGetLimit(std::size_t* bytes, int limit) { return remembered(get_limit(bytes, limit)); }
cudaError cudaDeviceSynchronize() {
  note_graphs_done();
  return remembered(synchronize());
}

cudaError cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError cudaStreamCreate(void** stream) { return remembered(create_stream(stream)); }
cudaError cudaStreamDestroy(void* stream) { return remembered(destroy_stream(stream)); }

// Unlike waiting for the device, it makes no context.
cudaError cudaStreamSynchronize() {
  const LockedSession session;
  Gpu* gpu = session->gpu(current_ordinal());
  drain_queue();
  if (gpu != nullptr && gpu->is_open()) gpu->synchronize();
  return cudaSuccess;
}

cudaError cudaStreamAddCallback(void* stream, void (*callback)(void*, cudaError, void*), void* data) {
  callback(stream, cudaSuccess, data);
  return cudaSuccess;
}

cudaError cudaLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) {
  function(data);
  return cudaSuccess;
}

cudaError cudaEventRecord(const void* event, const void* stream) {
  record_event(event, stream);
  enqueue_event(event);
  return cudaSuccess;
}

cudaError cudaStreamWaitEvent(const void* stream, const void* event) {
  wait_for_event(stream, event);
  return cudaSuccess;
}

cudaError cudaEventQuery(const void* event) {
  if (has_happened(event)) return cudaSuccess;
  note_wait_by(__builtin_return_address(0));
  return cudaErrorNotReady;
}

cudaError cudaEventSynchronize(const void* event) {
  wait_until(event);
  return cudaSuccess;
}

cudaError cudaEventDestroy(const void* event) {
  forget_event(event);
  return cudaSuccess;
}

// All takes equally long, so a program that tunes itself keeps its first choice; and long, so it makes few tries.
cudaError cudaEventElapsedTime(float* milliseconds) {
  *milliseconds = 1000;
  return cudaSuccess;
}

cudaError cudaStreamBeginCapture(const void* stream) { return begin_capture(stream); }
cudaError cudaStreamEndCapture(const void* /*stream*/, void** graph) { return end_capture(graph); }
cudaError cudaStreamIsCapturing(const void* stream, int* status) {
  return capture_info(stream, status, nullptr, nullptr);
}

cudaError cudaStreamGetCaptureInfo(const void* stream, int* status, unsigned long long* id, void** graph) {
  return capture_info(stream, status, id, graph);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vramplan::standin
