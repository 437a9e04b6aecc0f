// What one of NCCL's communicators takes on a GPU. docs/clusters.md gives each part's source.
#pragma once

#include <string>

#include "event/process.hpp"

namespace vramplan::workspace {

struct NcclCost {
  Bytes bytes = 0;
  Bytes high = 0;  // the low bound is 0, since older releases and slower links take far less
  std::string arithmetic;
};

// What the process's earlier communicators have already taken for all of them.
struct NcclState {
  bool has_code = false;
  bool has_stack = false;
  bool has_peers = false;
};

// The communicator must say how many ranks it has.
NcclCost nccl_cost(const Communicator& communicator, const CardFacts& card, NcclState& state);

}  // namespace vramplan::workspace
