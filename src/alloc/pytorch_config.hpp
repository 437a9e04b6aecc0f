#pragma once

#include <array>

#include "alloc/options.hpp"

namespace vramplan::alloc {

// PYTORCH_CUDA_ALLOC_CONF, and what a program sets in code.
struct PyTorchConfig {
  Bytes large_segment = 20 * kMiB;
  std::optional<Bytes> max_split;
  std::optional<Bytes> non_split_rounding;
  std::array<Count, 16> divisions{};  // for sizes from 1 MiB, 2 MiB, 4 MiB and so on
  std::optional<double> garbage_threshold;
  double memory_fraction = 1;
  bool expandable = false;
  bool async_backend = false;
};

PyTorchConfig parse_pytorch_config(std::string_view text);

std::unique_ptr<Allocator> make_pytorch(Upstream& upstream, const PyTorchConfig& config);

}  // namespace vramplan::alloc
