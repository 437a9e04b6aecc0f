#pragma once

#include "core/process.hpp"

namespace vramplan::sim {

// What a library takes from the card by itself. A plan's or a call's workspace is a buffer of the model's.
struct LibraryCost {
  Bytes first_handle = 0;
  Bytes further_handle = 0;
};

// Measured on an H100 with CUDA 13.0's libraries, by tools/traces/overheads.py (tests/data/h100-overheads.txt).
// NCCL's is one rank's alone, and grows with the number of peers.
constexpr LibraryCost cost_of(Library library) {
  switch (library) {
    case Library::cublas: return {68 * kMiB, 64 * kMiB};
    case Library::cublaslt: return {2 * kMiB, 0};
    case Library::cudnn: return {10 * kMiB, 8 * kMiB};
    case Library::cufft: return {10 * kMiB, 0};
    case Library::curand: return {4 * kMiB, 0};
    case Library::cusolver: return {100 * kMiB, 96 * kMiB};
    case Library::cusparse: return {0, 0};
    case Library::nccl: return {586 * kMiB, 388 * kMiB};
  }
  return {};
}

}  // namespace vramplan::sim
