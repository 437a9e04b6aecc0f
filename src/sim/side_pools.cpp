#include "sim/side_pools.hpp"

namespace vramplan::sim {

alloc::Allocator* SidePools::find_or_make(const Allocate& request) {
  const bool is_managed = request.kind == MemoryKind::managed;
  const bool is_of_graph = request.kind == MemoryKind::graph;
  if (is_of_graph && framework_.allocator.serves_graphs) return nullptr;
  alloc::AllocatorPtr& pool = pools_[{request.kind, is_managed ? PoolId::none : request.pool}];
  if (pool) return pool.get();
  if (is_managed) {
    pool = alloc::make_managed(upstream_);
  } else {
    pool = is_of_graph ? alloc::make_graph_pool(upstream_) : framework_.allocator.make(upstream_, card_);
  }
  return pool.get();
}

void SidePools::sync() {
  for (const auto& [key, pool] : pools_) pool->sync();
}

bool SidePools::release() {
  const Bytes before = reserved();
  for (const auto& [key, pool] : pools_) pool->release();
  return reserved() < before;
}

}  // namespace vramplan::sim
