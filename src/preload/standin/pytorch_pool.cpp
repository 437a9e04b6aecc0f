#include "preload/standin/pytorch_pool.hpp"

#include <cstdlib>
#include <utility>

#include "preload/standin/census.hpp"
#include "preload/standin/contents.hpp"
#include "preload/standin/loaded.hpp"
#include "preload/standin/session.hpp"
#include "preload/standin/streams.hpp"

// These are declared in c10/core/Allocator.h, c10/core/AllocatorConfig.h, c10/cuda/CUDAAllocatorConfig.h and
// c10/cuda/CUDAStream.h. The allocator passes each request's exact size to one of the two that round.
#define VRAMPLAN_REPORT_BLOCK "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
#define VRAMPLAN_REPORT_REFUSAL "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE"
#define VRAMPLAN_ROUND "_ZN3c1016CachingAllocator26AcceleratorAllocatorConfig24roundup_power2_divisionsEm"
#define VRAMPLAN_OLDER_ROUND "_ZN3c104cuda20CUDACachingAllocator19CUDAAllocatorConfig24roundup_power2_divisionsEm"

namespace vramplan::standin {

// c10::Device. In the unnamed namespace it would hide the functions that take it.
struct TorchDevice {
  std::int8_t type = 0;
  std::int8_t index = 0;
};

namespace {

constexpr const char* kCoreLibrary = "libc10.so";
constexpr const char* kCurrentStream = "_ZN3c104cuda20getCurrentCUDAStreamEa";
constexpr std::int8_t kCudaDeviceType = 1;

struct TorchStream {
  TorchDevice device;
  std::int64_t id = 0;  // 0 for the default one
};

// The request that the calling thread is making.
struct PendingRequest {
  std::size_t size = 0;  // 0 where it is too small to be rounded that way
  bool met_refusal = false;
};
thread_local PendingRequest pending_request;

const void* latest_workspace = nullptr;
const Gpu* just_emptied = nullptr;
Bytes largest_block = 0;
bool has_inexact_requests = false;
bool times_plans = false;

void allow_for_another_segment() {
  LockedSession()->journal().add({.op = Op::warning,
                                  .bytes = largest_block,
                                  .name = "cuDNN's workspaces are known only to a few MiB, so the high bound allows "
                                          "for one more of the pool's largest segment"});
}

template <typename Function>
Function* real(const char* library, const char* symbol) {
  return reinterpret_cast<Function*>(symbol_in(library, symbol));
}

std::string current_stream(TorchDevice device) {
  static auto* const ask = real<TorchStream(std::int8_t)>(kPyTorchPoolLibrary, kCurrentStream);
  const std::int64_t id = ask(device.index).id;
  return id != 0 ? std::to_string(id) : "";
}

// `block` is null for a refusal.
void write_request(const void* block, std::int64_t block_size, TorchDevice device) {
  const Bytes asked = bytes_of(std::exchange(pending_request, {}).size);
  std::string stream = current_stream(device);
  const LockedSession session;
  Gpu* gpu = session->gpu(device.index);
  just_emptied = nullptr;
  if (block != nullptr) count_block(block, block_size, asked);
  if (gpu == nullptr || !gpu->is_open() || is_capturing()) return;  // a graph's pool is in the journal as its segments
  if (!session->journal().has_places()) {
    session->journal().doubt(Doubt::Direction::either,
                             "no value was computed, since PyTorch is older than 2.4 or ran without vramplan's Python "
                             "module, which python's -I and -E and a new PYTHONPATH hide");
  }
  note_allocation();
  if (block != nullptr && block_size > largest_block) {
    largest_block = block_size;
    if (has_inexact_requests) allow_for_another_segment();
  }
  gpu->write({.op = Op::alloc,
              .id = id_of(block),
              .bytes = asked > 0 && (asked <= block_size || block == nullptr) ? asked : block_size,
              .stream = std::move(stream),
              .refused = block == nullptr,
              .detail = "api=pool",
              .wants_place = true});
}

void write_free(void* block, Bytes size) {
  const LockedSession session;
  forget_contents(block, size);
  count_free(block, size);
  if (block == latest_workspace) latest_workspace = nullptr;
  just_emptied = nullptr;
  if (Gpu* gpu = session->gpu_holding(block)) gpu->write({.op = Op::free, .id = id_of(block)});
}

bool is_new_workspace(const void* block) { return block != nullptr && std::exchange(latest_workspace, block) != block; }

}  // namespace

bool pool_reports_requests() {
  write_pool_variables();
  const char* uncached = std::getenv("PYTORCH_NO_CUDA_MEMORY_CACHING");
  return uncached == nullptr || std::string_view(uncached) != "1";
}

void write_pool_variables() {
  static bool written = false;
  if (std::exchange(written, true)) return;
  for (const char* variable : {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF", "CUDA_MODULE_LOADING"}) {
    // LAZY is the default, which PyTorch itself may set.
    if (const char* value = std::getenv(variable); value != nullptr && std::string_view(value) != "LAZY")
      LockedSession()->journal().add({.op = Op::setting, .id = variable, .name = value, .detail = "variable=1"});
  }
}

void note_segment(Gpu& gpu, bool refused) {
  pending_request.met_refusal = pending_request.met_refusal || refused;
  if (!refused) gpu.write({.op = Op::sample});
}

// A replay returns segments by itself to meet a request. At any other time the program has emptied the cache.
void note_segment_returned(Gpu& gpu) {
  gpu.show_use();
  if (pending_request.met_refusal || pending_request.size > 0) return;
  if (std::exchange(just_emptied, &gpu) != &gpu) gpu.write({.op = Op::release});
}

void note_workspace(const void* block) {
  if (is_new_workspace(block))
    LockedSession()->journal().add({.op = Op::category, .id = id_of(block), .name = "workspace"});
}

void note_borrowed_workspace(const void* block, std::optional<Bytes> allowance) {
  if (!is_new_workspace(block)) return;
  if (times_plans) allowance.reset();  // a card may find another plan the fastest
  LockedSession()->journal().add(
      {.op = Op::category, .id = id_of(block), .bytes = allowance, .name = std::string(trace::kBorrowed)});
}

void note_wait_by(const void* code) {
  thread_local auto& seen = *new std::set<const void*>;
  if (!seen.insert(code).second || file_holding(code) != kPyTorchPoolLibrary) return;
  LockedSession()->journal().add(
      {.op = Op::warning,
       .name = "record_stream keeps freed blocks until the card catches up, which the high bound allows for",
       .detail = "held=1"});
}

void note_inexact_requests() {
  if (!std::exchange(has_inexact_requests, true)) allow_for_another_segment();
}

void note_timing_of_plans() {
  if (std::exchange(times_plans, true)) return;
  LockedSession()->journal().add(
      {.op = Op::warning,
       .name = "cudnn.benchmark times plans in whatever memory is free, and keeps the fastest, which only a real card "
               "can tell. So the high bound is the whole card, and it fits only with room for twice its blocks",
       .detail = "timed=1"});
}

void report_block(void* block, std::int64_t change, std::size_t allocated, std::size_t reserved,
                  TorchDevice device) __asm__(VRAMPLAN_REPORT_BLOCK);
void report_block(void* block, std::int64_t change, std::size_t allocated, std::size_t reserved, TorchDevice device) {
  static auto* const pass_on = real<decltype(report_block)>(kCoreLibrary, VRAMPLAN_REPORT_BLOCK);
  if (device.type == kCudaDeviceType && change > 0) write_request(block, change, device);
  if (device.type == kCudaDeviceType && change < 0) write_free(block, -change);
  if (pass_on != nullptr) pass_on(block, change, allocated, reserved, device);
}

void report_refusal(std::int64_t size, std::size_t allocated, std::size_t reserved,
                    TorchDevice device) __asm__(VRAMPLAN_REPORT_REFUSAL);
void report_refusal(std::int64_t size, std::size_t allocated, std::size_t reserved, TorchDevice device) {
  static auto* const pass_on = real<decltype(report_refusal)>(kCoreLibrary, VRAMPLAN_REPORT_REFUSAL);
  if (device.type == kCudaDeviceType) write_request(nullptr, std::min(size, kLargestSize), device);
  if (pass_on != nullptr) pass_on(size, allocated, reserved, device);
}

std::size_t divisions_for(std::size_t size) __asm__(VRAMPLAN_ROUND);
std::size_t divisions_for(std::size_t size) {
  static auto* const pass_on = real<decltype(divisions_for)>(kCoreLibrary, VRAMPLAN_ROUND);
  pending_request.size = size;
  return pass_on(size);
}

std::size_t older_divisions_for(std::size_t size) __asm__(VRAMPLAN_OLDER_ROUND);
std::size_t older_divisions_for(std::size_t size) {
  static auto* const pass_on = real<decltype(older_divisions_for)>(kPyTorchPoolLibrary, VRAMPLAN_OLDER_ROUND);
  pending_request.size = size;
  return pass_on(size);
}

}  // namespace vramplan::standin
