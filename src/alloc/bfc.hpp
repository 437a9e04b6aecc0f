#pragma once

#include "alloc/options.hpp"

namespace vramplan::alloc {

// The "best fit with coalescing" allocator that TensorFlow and JAX share.
struct BfcConfig {
  Bytes limit = 0;
  bool limit_is_the_card = false;  // it comes from the free memory, so reaching it is running out of memory
  bool growth = false;
  bool grabs_unused_gpus = false;
  bool collects_garbage = false;
  bool maps_regions = false;  // whole pages at rising addresses, as JAX does, and not cudaMalloc
};

std::unique_ptr<Allocator> make_bfc(Upstream& upstream, const BfcConfig& config);

}  // namespace vramplan::alloc
