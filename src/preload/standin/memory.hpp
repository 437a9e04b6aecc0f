// Allocating and freeing, for the runtime's calls and the driver's alike.
#pragma once

#include "preload/standin/session.hpp"

namespace vramplan::standin {

// Who asks for memory.
struct Caller {
  bool is_pytorch = false;  // its allocator
  std::string name;         // of any other: the function

  // `code` is where the call returns to. No lock may be held.
  static Caller at(const void* code);
};

enum class MemoryApi { malloc, managed };

cudaError allocate(void** pointer, std::size_t size, MemoryApi api, const Caller& caller);
cudaError allocate_pitched(void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows,
                           const Caller& caller);
// `pool` is null for the default one.
cudaError allocate_async(void** pointer, std::size_t size, const void* stream, const Caller& caller,
                         const void* pool = nullptr);
// Whichever way it was allocated.
cudaError free_memory(void* pointer);

// The driver's virtual memory management.
cudaError create_memory(std::uint64_t* handle, std::size_t size, int ordinal, const Caller& caller);
cudaError release_memory(std::uint64_t handle);
cudaError reserve_addresses(void** pointer, std::size_t size);
cudaError free_addresses(void* pointer);
cudaError map_memory(void* pointer, std::uint64_t handle);
cudaError unmap_memory(void* pointer, std::size_t size);

cudaError memory_info(std::size_t* free, std::size_t* total);

// The host's pinned memory.
cudaError allocate_pinned(void** pointer, std::size_t size);
cudaError free_pinned(void* pointer);
void set_pinned(const void* pointer, std::size_t size);  // of no size to undo it

struct PointerFacts {
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  int ordinal = 0;
};
PointerFacts facts_of(const void* pointer);

}  // namespace vramplan::standin
