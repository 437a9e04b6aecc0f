#include "preload/standin/streams.hpp"
#include "preload/standin/queue.hpp"

namespace vramplan::standin {
namespace {

struct OpenStream {
  Gpu* gpu = nullptr;
  driver::StreamHandle handle{};
};

// The session's lock guards it.
struct Streams {
  std::map<const void*, OpenStream> open;
  std::set<const void*> captured;  // streams, and the events that were recorded in them
  unsigned long long captures = 0;
  void* graph = nullptr;
};

Streams& streams() {
  static auto& all = *new Streams;
  return all;
}

std::optional<Limit> limit_numbered(int limit) {
  if (limit == cudaLimitStackSize) return Limit::stack;
  return limit == cudaLimitMallocHeapSize ? std::optional(Limit::heap) : std::nullopt;
}

}  // namespace

cudaError create_stream(void** stream) {
  return with_current_gpu([&](Gpu& gpu) {
    const driver::Result<driver::StreamHandle> made = gpu.device().create_streams();
    *stream = new_handle();
    gpu.write({.op = Op::stream, .id = id_of(*stream), .bytes = 0, .refused = !made.ok()});
    if (made.ok()) streams().open[*stream] = {&gpu, made.value};
    return status_of(made.status);
  });
}

cudaError destroy_stream(void* stream) {
  const LockedSession session;
  const auto entry = streams().open.extract(stream);
  if (entry.empty()) return cudaErrorInvalidResourceHandle;
  entry.mapped().gpu->device().destroy_stream(entry.mapped().handle);
  entry.mapped().gpu->write({.op = Op::stream_end, .id = id_of(stream)});
  return cudaSuccess;
}

cudaError synchronize() {
  return with_current_gpu([](Gpu& gpu) {
    drain_queue();
    gpu.synchronize();
    return cudaSuccess;
  });
}

cudaError set_limit(int limit, std::size_t bytes) {
  return with_current_gpu([&](Gpu& gpu) {
    const std::optional<Limit> known = limit_numbered(limit);
    if (!known) {
      const bool takes_nothing = limit == cudaLimitMaxL2FetchGranularity || limit == cudaLimitPersistingL2CacheSize;
      if (!takes_nothing) LockedSession()->lack_rule_for("cudaDeviceSetLimit, but for the stack and the heap");
      return cudaSuccess;
    }
    const driver::Status status = gpu.device().set_limit(*known, bytes_of(bytes));
    if (status != driver::Status::invalid_value) {
      gpu.write({.op = Op::limit,
                 .id = known == Limit::stack ? "stack" : "heap",
                 .bytes = bytes_of(bytes),
                 .refused = status != driver::Status::success});
    }
    return status_of(status);
  });
}

cudaError get_limit(std::size_t* bytes, int limit) {
  return with_current_gpu([&](Gpu& gpu) {
    const std::optional<Limit> known = limit_numbered(limit);
    if (!known) LockedSession()->lack_rule_for("cudaDeviceGetLimit, but for the stack and the heap");
    *bytes = known ? static_cast<std::size_t>(gpu.device().limit(*known).value) : 0;
    return cudaSuccess;
  });
}

cudaError begin_capture(const void* stream) {
  const LockedSession session;
  streams().captured.insert(stream);
  ++streams().captures;
  streams().graph = new_handle();
  return cudaSuccess;
}

cudaError end_capture(void** graph) {
  const LockedSession session;
  streams().captured.clear();
  *graph = streams().graph;
  return cudaSuccess;
}

void record_event(const void* event, const void* stream) {
  const LockedSession session;
  if (streams().captured.contains(stream)) streams().captured.insert(event);
}

void wait_for_event(const void* stream, const void* event) { record_event(stream, event); }

cudaError capture_info(const void* stream, int* status, unsigned long long* id, void** graph) {
  const LockedSession session;
  *status = streams().captured.contains(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  if (id != nullptr) *id = streams().captures;
  if (graph != nullptr) *graph = streams().graph;
  return cudaSuccess;
}

bool is_capturing() { return !streams().captured.empty(); }

const void* captured_graph(std::optional<const void*> stream) {
  const LockedSession session;
  return (stream ? streams().captured.contains(*stream) : is_capturing()) ? streams().graph : nullptr;
}

}  // namespace vramplan::standin
