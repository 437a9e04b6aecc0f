#include "preload/standin/memory.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "preload/call_site.hpp"
#include "preload/standin/contents.hpp"
#include "preload/standin/graphs.hpp"
#include "preload/standin/loaded.hpp"
#include "preload/standin/pytorch_pool.hpp"
#include "preload/standin/streams.hpp"

namespace vramplan::standin {
namespace {

constexpr int kHandleGpuShift = 32;
constexpr std::size_t kPinnedAlignment = 4096;

struct Allocated {
  Bytes size = 0;
  cudaMemoryType type = cudaMemoryTypeDevice;
  bool is_segment = false;  // of PyTorch's pool, whose requests are in the journal in its place
  std::string id;           // in the journal
};

// The session's lock guards these.
struct Allocations {
  std::map<Address, Allocated> by_address;  // and the host's pinned memory
  std::set<std::uint64_t> segment_handles;
};

Allocations& allocations() {
  static auto& all = *new Allocations;
  return all;
}

// Returns whether the memory is a segment of PyTorch's pool.
bool write_allocation(Gpu& gpu, Row row, const Caller& caller) {
  if (!row.refused) note_allocation();
  if (caller.is_pytorch && pool_reports_requests() && !row.detail.starts_with("api=async")) {
    if (!is_capturing()) {
      note_segment(gpu, row.refused);
      return true;
    }
    row.detail += " category=graph_pool";  // a private pool, which stays whole while its graph lives
  }
  row.op = Op::alloc;
  row.name = caller.name;
  row.wants_place = caller.is_pytorch;
  gpu.write(std::move(row));
  return false;
}

cudaError finish_allocation(Gpu& gpu, const driver::Result<driver::Allocation>& result, void** pointer, Row row,
                            const Caller& caller) {
  *pointer = pointer_to(result.value.address);
  // A graph's segment starts where a request does, whose rows must not be taken for its own.
  const std::string id = (caller.is_pytorch && is_capturing() ? "segment-" : "") + id_of(*pointer);
  row.id = id;
  row.refused = !result.ok();
  const cudaMemoryType type = row.detail == "api=managed" ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
  const bool is_segment = write_allocation(gpu, std::move(row), caller);
  if (result.ok()) allocations().by_address[result.value.address] = {result.value.size, type, is_segment, id};
  return status_of(result.status);
}

// On Linux a managed block is only addresses until it is touched, so it is never refused; the replay counts it.
bool takes_only_addresses(const Gpu& gpu, bool is_managed) { return is_managed && !gpu.card().facts().on_windows; }

driver::Result<driver::Allocation> take_memory(Gpu& gpu, Bytes size, MemoryApi api) {
  if (takes_only_addresses(gpu, api == MemoryApi::managed)) {
    const driver::Result<Address> reserved = gpu.device().reserve(round_up(size, gpu.device().page()));
    return {reserved.status, {reserved.value, size}};
  }
  const driver::Result<driver::Allocation> taken = gpu.device().allocate(size);
  return !taken.ok() && trim_graph_memory(gpu) ? gpu.device().allocate(size) : taken;
}

driver::Status give_back(Gpu& gpu, const void* pointer, const Allocated& block) {
  if (takes_only_addresses(gpu, block.type == cudaMemoryTypeManaged))
    return gpu.device().free_reservation(address_of(pointer));
  return gpu.free_async(pointer) ? driver::Status::success : gpu.device().free(address_of(pointer));
}

Gpu* gpu_of_handle(Session& session, std::uint64_t handle) {
  const std::size_t index = handle >> kHandleGpuShift;
  return index < session.all_gpus().size() && session.all_gpus()[index].is_open() ? &session.all_gpus()[index]
                                                                                  : nullptr;
}

}  // namespace

Caller Caller::at(const void* code) {
  if (file_holding(code) == kPyTorchPoolLibrary) return {.is_pytorch = true};
  return {.name = preload::caller_name()};
}

cudaError allocate(void** pointer, std::size_t size, MemoryApi api, const Caller& caller) {
  return with_current_gpu([&](Gpu& gpu) {
    *pointer = nullptr;
    if (size == 0) return cudaSuccess;
    if (api == MemoryApi::managed)
      LockedSession()->journal().warn("managed memory is counted as if kernels touched all of it");
    const Row row{.bytes = bytes_of(size), .detail = api == MemoryApi::managed ? "api=managed" : "api=malloc"};
    return finish_allocation(gpu, take_memory(gpu, bytes_of(size), api), pointer, row, caller);
  });
}

cudaError allocate_pitched(void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows,
                           const Caller& caller) {
  return with_current_gpu([&](Gpu& gpu) {
    *pointer = nullptr;
    *pitch = static_cast<std::size_t>(gpu.device().pitch_of(bytes_of(width)));
    if (width == 0 || rows == 0) return cudaSuccess;
    const Row row{.bytes = rows > kLargestSize / *pitch ? kLargestSize : bytes_of(*pitch * rows),
                  .detail = fmt::format("api=pitched width={} rows={}", width, rows)};
    return finish_allocation(gpu, gpu.device().allocate_pitched(bytes_of(width), bytes_of(rows)), pointer, row, caller);
  });
}

cudaError allocate_async(void** pointer, std::size_t size, const void* stream, const Caller& caller, const void* pool) {
  return with_current_gpu([&](Gpu& gpu) {
    *pointer = nullptr;
    if (size == 0) return cudaSuccess;
    if (const void* graph = captured_graph(stream)) return add_allocation_node(graph, size, true, pointer);
    if (caller.is_pytorch) write_pool_variables();
    *pointer = gpu.allocate_async(bytes_of(size), stream);
    write_allocation(gpu,
                     {.id = id_of(*pointer),
                      .bytes = bytes_of(size),
                      .stream = stream != nullptr ? id_of(stream) : "",
                      .refused = *pointer == nullptr,
                      .detail = pool != nullptr ? "api=async mempool=" + id_of(pool) : "api=async"},
                     caller);
    if (*pointer == nullptr) return cudaErrorMemoryAllocation;
    allocations().by_address[address_of(*pointer)] = {.size = bytes_of(size), .id = id_of(*pointer)};
    return cudaSuccess;
  });
}

cudaError free_memory(void* pointer) {
  if (pointer == nullptr) return with_current_gpu([](Gpu&) { return cudaSuccess; });  // how programs start CUDA
  if (add_free_node(captured_graph(), pointer)) return cudaSuccess;
  const LockedSession session;
  Gpu* gpu = session->gpu_holding(pointer);
  const auto freed = gpu != nullptr ? allocations().by_address.extract(address_of(pointer))
                                    : std::map<Address, Allocated>::node_type();
  if (freed.empty()) return cudaErrorInvalidValue;
  forget_contents(pointer, freed.mapped().size);
  const driver::Status status = give_back(*gpu, pointer, freed.mapped());
  if (freed.mapped().is_segment) {
    note_segment_returned(*gpu);
  } else {
    gpu->write({.op = Op::free, .id = freed.mapped().id});
  }
  return status_of(status);
}

cudaError create_memory(std::uint64_t* handle, std::size_t size, int ordinal, const Caller& caller) {
  return LockedSession()->with_gpu(ordinal, [&](Gpu& gpu) {
    const driver::Result<driver::MemoryHandle> made = gpu.device().create_memory(bytes_of(size));
    *handle = static_cast<std::uint64_t>(gpu.index()) << kHandleGpuShift | static_cast<std::uint32_t>(made.value);
    const Row row{.id = std::to_string(*handle), .bytes = bytes_of(size), .refused = !made.ok(), .detail = "api=vmm"};
    if (write_allocation(gpu, row, caller) && made.ok()) allocations().segment_handles.insert(*handle);
    return status_of(made.status);
  });
}

cudaError release_memory(std::uint64_t handle) {
  const LockedSession session;
  Gpu* gpu = gpu_of_handle(*session, handle);
  if (gpu == nullptr) return cudaErrorInvalidValue;
  const driver::Status status = gpu->device().release_memory(static_cast<driver::MemoryHandle>(handle));
  if (allocations().segment_handles.erase(handle) > 0) {
    note_segment_returned(*gpu);
  } else {
    gpu->write({.op = Op::free, .id = std::to_string(handle)});
  }
  return status_of(status);
}

cudaError reserve_addresses(void** pointer, std::size_t size) {
  return with_current_gpu([&](Gpu& gpu) {
    const driver::Result<Address> reserved = gpu.device().reserve(bytes_of(size));
    *pointer = pointer_to(reserved.value);
    return status_of(reserved.status);
  });
}

cudaError free_addresses(void* pointer) {
  const LockedSession session;
  Gpu* gpu = session->gpu_holding(pointer);
  return gpu != nullptr ? status_of(gpu->device().free_reservation(address_of(pointer))) : cudaErrorInvalidValue;
}

cudaError map_memory(void* pointer, std::uint64_t handle) {
  const LockedSession session;
  Gpu* gpu = gpu_of_handle(*session, handle);
  if (gpu == nullptr || !gpu->holds(pointer)) {
    session->lack_rule_for("cuMemMap of memory that is not the current GPU's");
    return cudaSuccess;
  }
  const driver::Status status = gpu->device().map(address_of(pointer), static_cast<driver::MemoryHandle>(handle));
  if (status == driver::Status::success && !allocations().segment_handles.contains(handle))
    gpu->write({.op = Op::map, .id = id_of(pointer), .detail = fmt::format("handle={}", handle)});
  return status_of(status);
}

cudaError unmap_memory(void* pointer, std::size_t size) {
  const LockedSession session;
  Gpu* gpu = session->gpu_holding(pointer);
  if (gpu == nullptr) return cudaErrorInvalidValue;
  const driver::Status status = gpu->device().unmap(address_of(pointer), bytes_of(size));
  if (status != driver::Status::success) return status_of(status);
  forget_contents(pointer, bytes_of(size));
  gpu->write({.op = Op::unmap, .id = id_of(pointer), .bytes = bytes_of(size)});
  return cudaSuccess;
}

cudaError memory_info(std::size_t* free, std::size_t* total) {
  return with_current_gpu([&](Gpu& gpu) {
    if (free != nullptr) *free = static_cast<std::size_t>(gpu.free_memory());
    if (total != nullptr) *total = static_cast<std::size_t>(gpu.card().facts().memory);
    return cudaSuccess;
  });
}

cudaError allocate_pinned(void** pointer, std::size_t size) {
  if (posix_memalign(pointer, kPinnedAlignment, size) != 0) return cudaErrorMemoryAllocation;
  set_pinned(*pointer, size);
  return with_current_gpu([](Gpu&) { return cudaSuccess; });
}

cudaError free_pinned(void* pointer) {
  set_pinned(pointer, 0);
  std::free(pointer);
  return cudaSuccess;
}

void set_pinned(const void* pointer, std::size_t size) {
  const LockedSession session;
  allocations().by_address.erase(address_of(pointer));
  if (size > 0) allocations().by_address[address_of(pointer)] = {bytes_of(size), cudaMemoryTypeHost};
}

PointerFacts facts_of(const void* pointer) {
  const LockedSession session;
  const Gpu* gpu = session->gpu_holding(pointer);
  PointerFacts facts{gpu != nullptr ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered,
                     gpu != nullptr ? session->ordinal_of(*gpu) : current_ordinal()};
  const std::map<Address, Allocated>& all = allocations().by_address;
  if (const auto above = all.upper_bound(address_of(pointer)); above != all.begin()) {
    const auto& [start, allocated] = *std::prev(above);
    if (address_of(pointer) - start < allocated.size) facts.type = allocated.type;
  }
  return facts;
}

}  // namespace vramplan::standin
