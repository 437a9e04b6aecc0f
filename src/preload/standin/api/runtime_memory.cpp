// The CUDA runtime: memory.
#include <cstring>

#include "preload/standin/api/runtime_status.hpp"
#include "preload/standin/contents.hpp"
#include "preload/standin/memory.hpp"

namespace vramplan::standin {
namespace {

// All of a GPU's pools are one while the program runs. The journal names each, so the replay keeps them apart.
struct AsyncPool {
  Gpu* gpu = nullptr;
  bool is_default = true;
};

Gpu& gpu_of_pool(const AsyncPool* pool) { return *pool->gpu; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError cudaMalloc(void** pointer, std::size_t size) {
  return remembered(allocate(pointer, size, MemoryApi::malloc, Caller::at(__builtin_return_address(0))));
}

cudaError cudaMallocManaged(void** pointer, std::size_t size) {
  return remembered(allocate(pointer, size, MemoryApi::managed, Caller::at(__builtin_return_address(0))));
}

cudaError cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows) {
  return remembered(allocate_pitched(pointer, pitch, width, rows, Caller::at(__builtin_return_address(0))));
}

cudaError cudaMalloc3D(cudaPitchedPtr* array, cudaExtent extent) {
  array->xsize = extent.width;
  array->ysize = extent.height;
  return cudaMallocPitch(&array->ptr, &array->pitch, extent.width, extent.height * extent.depth);
}

cudaError cudaMallocAsync(void** pointer, std::size_t size, const void* stream) {
  return remembered(allocate_async(pointer, size, stream, Caller::at(__builtin_return_address(0))));
}

cudaError cudaMallocFromPoolAsync(void** pointer, std::size_t size, const AsyncPool* pool, const void* stream) {
  return remembered(allocate_async(pointer, size, stream, Caller::at(__builtin_return_address(0)),
                                   pool->is_default ? nullptr : pool));
}

cudaError cudaFree(void* pointer) { return remembered(free_memory(pointer)); }
cudaError cudaMemGetInfo(std::size_t* free, std::size_t* total) { return remembered(memory_info(free, total)); }

cudaError cudaDeviceGetDefaultMemPool(const AsyncPool** pool, int ordinal) {
  static auto& defaults = *new std::map<int, AsyncPool>;
  return remembered(LockedSession()->with_gpu(ordinal, [&](Gpu& gpu) {
    *pool = &(defaults[gpu.index()] = {&gpu});
    return cudaSuccess;
  }));
}

cudaError cudaMemPoolCreate(const AsyncPool** pool) {
  return remembered(with_current_gpu([&](Gpu& gpu) {
    *pool = new AsyncPool{&gpu, false};
    return cudaSuccess;
  }));
}

cudaError cudaMemPoolSetAttribute(const AsyncPool* pool, int attribute, const std::uint64_t* value) {
  const LockedSession session;
  if (attribute == cudaMemPoolAttrReleaseThreshold) gpu_of_pool(pool).set_release_threshold(*value, pool->is_default);
  return cudaSuccess;
}

cudaError cudaMemPoolGetAttribute(const AsyncPool* pool, int attribute, void* value) {
  const LockedSession session;
  const alloc::Allocator* allocator = gpu_of_pool(pool).async_pool();
  const bool is_reserved =
      attribute == cudaMemPoolAttrReservedMemCurrent || attribute == cudaMemPoolAttrReservedMemHigh;
  if (attribute < cudaMemPoolAttrReleaseThreshold) {
    *static_cast<int*>(value) = 1;  // each way of reuse is on
  } else if (allocator == nullptr || attribute == cudaMemPoolAttrReleaseThreshold) {
    *static_cast<Bytes*>(value) = 0;
  } else {
    *static_cast<Bytes*>(value) = is_reserved ? allocator->reserved() : allocator->allocated();
  }
  return cudaSuccess;
}

cudaError cudaMemPoolTrimTo(const AsyncPool* pool, std::size_t keep) {
  const LockedSession session;
  if (keep == 0) gpu_of_pool(pool).trim_async_pool();
  return cudaSuccess;
}

cudaError cudaHostAlloc(void** pointer, std::size_t size) { return remembered(allocate_pinned(pointer, size)); }
cudaError cudaFreeHost(void* pointer) { return free_pinned(pointer); }

cudaError cudaHostRegister(const void* pointer, std::size_t size) {
  set_pinned(pointer, size);
  return cudaSuccess;
}

cudaError cudaHostUnregister(const void* pointer) { return cudaHostRegister(pointer, 0); }

cudaError cudaHostGetDevicePointer(void** on_card, void* on_host) {
  *on_card = on_host;
  return cudaSuccess;
}

// Only the fields that every release has are written.
cudaError cudaPointerGetAttributes(cudaPointerAttributes* attributes, void* pointer) {
  const PointerFacts facts = facts_of(pointer);
  attributes->type = facts.type;
  attributes->device = facts.ordinal;
  attributes->devicePointer = facts.type != cudaMemoryTypeUnregistered ? pointer : nullptr;
  attributes->hostPointer = facts.type != cudaMemoryTypeDevice ? pointer : nullptr;
  return cudaSuccess;
}

cudaError cudaMemcpy(void* to, const void* from, std::size_t size) { return remembered(copy(to, from, size)); }
cudaError cudaMemset(void* to, int byte, std::size_t size) { return remembered(fill(to, byte, size)); }

cudaError cudaMemcpyPeer(void* to, int /*to_gpu*/, const void* from, int /*from_gpu*/, std::size_t size) {
  return cudaMemcpy(to, from, size);
}

cudaError cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                       std::size_t rows) {
  return remembered(copy_rows(to, to_pitch, from, from_pitch, width, rows));
}

// A __device__ variable has a twin of its size on the host, which stands for it.
cudaError cudaGetSymbolAddress(void** address, void* symbol) { return cudaHostGetDevicePointer(address, symbol); }

cudaError cudaMemcpyFromSymbol(void* to, const void* /*symbol*/, std::size_t size) {
  const LockedSession session;
  if (facts_of(to).type == cudaMemoryTypeDevice) return cudaSuccess;
  std::memset(to, 0, size);
  note_read_of(size);
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vramplan::standin
