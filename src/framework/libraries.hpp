// What NVIDIA's libraries take from the card by themselves, from configs/libraries.yaml.
#pragma once

#include "device/card.hpp"

namespace vramplan::framework {

// A plan's or a call's workspace is not in it: that is a buffer of the model's.
struct LibraryCost {
  device::Figure first_handle;  // with the library's code
  device::Figure further_handle;
};

// Nothing for NCCL, which workspace/nccl.hpp has.
LibraryCost cost_of(Library library, ComputeCapability capability);

// Hopper and the Blackwell of data centres, on which the libraries take what they were measured to.
bool is_like_h100(ComputeCapability capability);

// What PyTorch usually holds outside its pool, beyond a context with asserts. None for a card that is like an H100.
std::optional<Bytes> fitted_pytorch_overhead(ComputeCapability capability);

}  // namespace vramplan::framework
