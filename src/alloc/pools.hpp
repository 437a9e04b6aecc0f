// Makes each pool. Which one a framework uses, and with what figures, is in framework/.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "alloc/allocator.hpp"

namespace vramplan::alloc {

using AllocatorPtr = std::unique_ptr<Allocator>;

// The driver's own two, which a framework can be told to use in place of its pool.
AllocatorPtr make_cuda(Upstream& upstream);
// `preallocated` is asked for and freed at the start, and a refusal of it is no failure.
AllocatorPtr make_cuda_async(Upstream& upstream, Bytes release_threshold, Bytes preallocated = 0);

// cudaMallocManaged's blocks, with all of their pages on the card.
AllocatorPtr make_managed(Upstream& upstream);

// The allocation nodes of one CUDA graph. `release` gives its memory back, unless some block is live.
AllocatorPtr make_graph_pool(Upstream& upstream);

// PyTorch keeps the blocks of a graph's private pool apart as it does a stream's, and never releases them. So such a
// pool's streams are numbered from a multiple of this.
inline constexpr int kStreamsOfPool = 1 << 16;

struct PyTorchConfig {
  Bytes large_segment = 20 * kMiB;
  std::optional<Bytes> max_split;
  std::optional<Bytes> non_split_rounding;
  std::array<Count, 16> divisions{};  // for sizes from 1 MiB, 2 MiB, 4 MiB and so on
  std::optional<double> garbage_threshold;
  double memory_fraction = 1;
  bool expandable = false;
};
AllocatorPtr make_pytorch(Upstream& upstream, const PyTorchConfig& config);

// The "best fit with coalescing" allocator that TensorFlow and JAX share.
struct BfcConfig {
  Bytes limit = 0;
  bool limit_is_the_card = false;  // it comes from the free memory, so reaching it is running out of memory
  bool growth = false;
  bool grabs_unused_gpus = false;
  bool collects_garbage = false;
  bool maps_regions = false;  // whole pages at rising addresses, as JAX does, and not cudaMalloc
};
AllocatorPtr make_bfc(Upstream& upstream, const BfcConfig& config);

AllocatorPtr make_cupy(Upstream& upstream, std::optional<Bytes> limit);

inline constexpr Bytes kRmmAlignment = 256;
AllocatorPtr make_rmm(Upstream& upstream, Bytes initial, std::optional<Bytes> limit);

// CNMeM for Theano's old backend, or else libgpuarray's cache.
AllocatorPtr make_theano(Upstream& upstream, bool cnmem, Bytes initial);

AllocatorPtr make_openacc(Upstream& upstream);

// As the frameworks work it out, in floating point.
inline Bytes share_of(double fraction, Bytes whole) {
  return static_cast<Bytes>(fraction * static_cast<double>(whole));
}

}  // namespace vramplan::alloc
