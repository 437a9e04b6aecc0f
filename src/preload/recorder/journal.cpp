#include "preload/recorder/journal.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "preload/call_site.hpp"

namespace vramplan::preload {
namespace {

constexpr std::chrono::milliseconds kSamplingPeriod(50);
constexpr std::size_t kLongestName = 120;

// A name goes into a cell unquoted, and must not be a formula to a spreadsheet.
std::string cell(std::string name) {
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return letter < ' ' || std::strchr(",;\"=+@", letter) != nullptr; }, '_');
  return name.substr(name.starts_with('-') ? 1 : 0, kLongestName);
}

std::string number_or_nothing(std::size_t number) { return number > 0 ? std::to_string(number) : ""; }

}  // namespace

std::string hexadecimal(std::uint64_t number) { return fmt::format("{:#x}", number); }

// All are looked up now: dlsym takes the loader's lock, which a thread that is waiting to write a row may hold.
Journal::Journal(int file, void* driver) : file_(file) {
  for (const char* name :
       {"cuCtxGetDevice", "cuCtxPopCurrent_v2", "cuCtxPushCurrent_v2", "cuDeviceGetAttribute", "cuDeviceGetName",
        "cuDeviceGetUuid_v2", "cuDeviceTotalMem_v2", "cuFuncGetAttribute", "cuDeviceGetGraphMemAttribute",
        "cuStreamIsCapturing", "cuKernelGetFunction", "cuMemGetInfo_v2", "cuThreadExchangeStreamCaptureMode"}) {
    functions_[name] = dlsym(driver, name);
  }
}

template <typename... Arguments>
CUresult Journal::call(const char* name, Arguments... arguments) const {
  const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(functions_.at(name));
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
}

void Journal::write(const JournalRow& row) const { write(row, "", 0); }

void Journal::write(const JournalRow& row, const std::string& gpu, std::size_t used) const {
  const std::string line =
      fmt::format("{},{},{},{},{},{},{},{},{},{}\n", trace::kRecordedOps[row.op], row.id, row.bytes,
                  row.stream != nullptr ? hexadecimal(reinterpret_cast<std::uintptr_t>(row.stream)) : "",
                  row.status == CUDA_SUCCESS ? trace::kGranted : trace::kRefused, getpid(), gpu,
                  number_or_nothing(used), cell(row.name), row.detail);
  // One write, so that processes' rows do not mix. A full disk must not stop the program; `record` finds it at the end.
  [[maybe_unused]] const ssize_t written = ::write(file_, line.data(), line.size());
}

// While a stream is being captured into a graph, the usual mode takes an unrelated call for an error.
std::size_t Journal::sample(Context& state) const {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  std::size_t free = 0;
  std::size_t total = 0;
  call("cuThreadExchangeStreamCaptureMode", &mode);
  if (call("cuMemGetInfo_v2", &free, &total) == CUDA_SUCCESS) state.used = total - free;
  call("cuThreadExchangeStreamCaptureMode", &mode);
  state.next_sample = Clock::now() + kSamplingPeriod;
  return state.used;
}

Journal::Context& Journal::state_of(CUcontext context) {
  const auto [entry, added] = contexts_.try_emplace(context);
  Context& state = entry->second;
  if (!added) return state;
  std::array<char, 256> name{};
  std::array<unsigned char, sizeof(CUuuid)> uuid{};
  std::size_t total = 0;
  call("cuCtxGetDevice", &state.gpu);
  call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), state.gpu);
  call("cuDeviceGetUuid_v2", uuid.data(), state.gpu);
  call("cuDeviceTotalMem_v2", &total, state.gpu);
  const auto figure = [&](CUdevice_attribute which) {
    int value = 0;
    call("cuDeviceGetAttribute", &value, which, state.gpu);
    return value;
  };
  write(
      {.op = Op::context,
       .id = fmt::format("GPU-{:02x}", fmt::join(uuid, "")),
       .bytes = total,
       .name = name.data(),
       .detail = fmt::format(
           "sms={} threads_per_sm={} compute_capability={}.{}", figure(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
           figure(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
           figure(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), figure(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))},
      std::to_string(state.gpu), sample(state));
  return state;
}

void Journal::open(CUcontext context) {
  if (contexts_.contains(context) || call("cuCtxPushCurrent_v2", context) != CUDA_SUCCESS) return;
  state_of(context);
  call("cuCtxPopCurrent_v2", &context);
}

void Journal::close(CUcontext context) {
  take_pending_uses(context);
  if (const auto closed = contexts_.extract(context)) write({.op = Op::reset}, std::to_string(closed.mapped().gpu), 0);
}

void Journal::note(CUcontext context, const JournalRow& row, bool frequent) {
  Context& state = state_of(context);
  const bool due = !frequent || state.live_bytes > state.most_bytes || Clock::now() >= state.next_sample;
  state.most_bytes = std::max(state.most_bytes, state.live_bytes);
  write(row, std::to_string(state.gpu), due ? sample(state) : 0);
}

void Journal::allocate(CUcontext context, std::uint64_t id, JournalRow row, bool frequent) {
  Context& state = state_of(context);
  if (row.status == CUDA_SUCCESS) {
    state.live_bytes += state.live[id] = row.bytes;
    row.id = hexadecimal(id);
  }
  note(context, row, frequent);
}

void Journal::free(CUcontext context, std::uint64_t id, JournalRow row, bool frequent) {
  Context& state = state_of(context);
  if (const auto block = state.live.extract(id)) state.live_bytes -= block.mapped();
  state.pool_may_shrink = state.pool_may_shrink || frequent;
  row.id = hexadecimal(id);
  note(context, row, true);
}

void Journal::sync(CUcontext context) {
  if (std::exchange(state_of(context).pool_may_shrink, false)) return note(context, {.op = Op::sync}, true);
  tick(context);
}

void Journal::tick(CUcontext context) {
  Context& state = state_of(context);
  if (Clock::now() < state.next_sample) return;
  if (const std::size_t before = state.used; sample(state) != before)
    write({.op = Op::sample}, std::to_string(state.gpu), state.used);
}

// It is written as one block, which is freed and made again at its new size.
void Journal::follow_graph_memory(CUcontext context, bool may_grow) {
  Context& state = state_of(context);
  cuuint64_t held = state.graph_bytes;
  if (may_grow || held > 0)
    call("cuDeviceGetGraphMemAttribute", state.gpu, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT, &held);
  if (held == state.graph_bytes) return;
  const std::uint64_t id = static_cast<std::uint64_t>(state.gpu) + 1;  // no block has such an address
  if (std::exchange(state.graph_bytes, held) > 0) free(context, id, {Op::free});
  if (held > 0) allocate(context, id, {.op = Op::alloc, .bytes = held, .name = "graph_memory", .detail = "api=graph"});
}

bool Journal::is_capturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return stream != nullptr && call("cuStreamIsCapturing", stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// The device runtime's functions are a module's undefined symbols.
void Journal::load_module(CUcontext context, std::string_view image) {
  using namespace std::string_view_literals;
  const std::scoped_lock lock(modules_guard_);
  for (const auto& [symbol, use] :
       {std::pair{"\0vprintf\0"sv, "printf"}, {"\0__assertfail\0"sv, "assert"}, {"\0malloc\0"sv, "malloc"}}) {
    const std::string setting = fmt::format(" {}=1", use);
    if (memmem(image.data(), image.size(), symbol.data(), symbol.size()) != nullptr &&
        pending_uses_[context].find(setting) == std::string::npos)
      pending_uses_[context] += setting;
  }
}

std::string Journal::take_pending_uses(CUcontext context) {
  const std::scoped_lock lock(modules_guard_);
  return std::exchange(pending_uses_[context], {});
}

// The runtime launches a library's kernel, which is not bound to a context, as if it were a function.
int Journal::attribute(CUfunction function, CUfunction_attribute which) const {
  int value = 0;
  if (call("cuFuncGetAttribute", &value, which, function) == CUDA_SUCCESS) return value;
  CUfunction bound = nullptr;
  if (call("cuKernelGetFunction", &bound, function) == CUDA_SUCCESS) call("cuFuncGetAttribute", &value, which, bound);
  return value;
}

// Only a kernel's first launch takes memory, so after it only a grid of twice the size is written.
void Journal::launch(CUcontext context, CUfunction function, const char* symbol, const LaunchShape& shape,
                     CUresult status) {
  const std::uint64_t blocks = std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2];
  std::uint64_t& largest = state_of(context).largest_grids[function];
  if (status == CUDA_SUCCESS && blocks < 2 * largest) return tick(context);
  if (status == CUDA_SUCCESS) largest = blocks;
  note(context, {.op = Op::launch,
                 .bytes = static_cast<std::size_t>(attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
                 .status = status,
                 .name = plain_name(symbol != nullptr ? symbol : ""),
                 .detail = fmt::format(
                     "registers={} shared={} grid={} block={}{}", attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                     shape.shared + static_cast<unsigned>(attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
                     fmt::join(shape.grid, "x"), fmt::join(shape.block, "x"), take_pending_uses(context))});
}

}  // namespace vramplan::preload
