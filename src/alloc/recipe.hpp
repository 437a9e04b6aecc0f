#pragma once

#include <functional>
#include <memory>

#include "alloc/allocator.hpp"
#include "core/process.hpp"

namespace vramplan::alloc {

// What a framework holds outside its pool, beyond a bare context.
struct Overhead {
  Bytes usual = 0;
  Bytes low = 0;
  Bytes high = 0;
  std::string_view source;
};

// Everything that follows from a choice of allocator and its settings.
struct Recipe {
  // Called once the context exists, and before the framework's libraries load.
  std::function<std::unique_ptr<Allocator>(Upstream&, int compute_major)> make;
  std::string_view title;
  bool pools = true;           // it keeps memory that is not allocated
  bool driver_own = false;     // part of CUDA: a shortage changes nothing that it does
  bool real_addresses = true;  // it breaks ties by cudaMalloc's addresses; otherwise they simply rise with age
  bool opens_every_gpu = false;
  Overhead overhead;
  Count streams_at_once = 0;    // asking for any stream creates this many, which are then shared out
  bool kernels_assert = false;  // so the device runtime's reserve is always taken
  // Where the overhead covers two cuBLAS handles, as training has, and each handle takes a workspace from the pool.
  std::function<Bytes(int compute_major)> cublas_workspace;
  std::optional<Bytes> stack_limit;
  std::optional<Bytes> heap_limit;
  Names warnings;
};

// Throws InputError for an unknown setting, and for a bad value in any variable that some allocator reads.
Recipe recipe_for(const AllocatorChoice& choice);

}  // namespace vramplan::alloc
