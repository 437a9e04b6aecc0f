// A model's private pools, as the allocation nodes of a real CUDA graph.
#pragma once

#include <map>
#include <vector>

#include "event/event.hpp"
#include "gpu/driver.hpp"

namespace vramplan::gpu {

// A graph cannot be launched a node at a time. So after each allocation it is built again from all the nodes so far,
// and launched whole. Each pool is a branch of its own, which shares no memory with the others.
class Graphs {
 public:
  // False if memory ran out.
  bool allocate(const Allocate& block);
  void free(PoolId pool, BlockId id) { branches_[pool].push_back({id}); }
  // Gives back the memory of the pools that have no live block.
  void trim();

 private:
  struct Node {
    BlockId id{};
    Bytes bytes = 0;  // 0 frees it
  };
  using Branch = std::vector<Node>;

  static bool add_branch(CUgraph graph, const Branch& branch);
  [[nodiscard]] bool launch() const;

  std::map<PoolId, Branch> branches_;
  Count allocations_ = 0;
};

}  // namespace vramplan::gpu
