#include "gpu/graphs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan::gpu {
namespace {

constexpr Count kMostGraphAllocations = 1000;  // each builds the graph again

}  // namespace

bool Graphs::allocate(const Allocate& block) {
  if (++allocations_ > kMostGraphAllocations)
    throw GpuError(
        fmt::format("only {} allocations in private pools can be measured", with_commas(kMostGraphAllocations)));
  branches_[block.pool].push_back({block.id, block.bytes});
  return launch();
}

void Graphs::trim() {
  const auto is_idle = [](const auto& entry) {
    return std::ranges::count(entry.second, 0, &Node::bytes) * 2 == std::ssize(entry.second);
  };
  if (std::erase_if(branches_, is_idle) > 0) static_cast<void>(launch());  // it takes less than before
}

// What is still live is freed at the end, which gives no memory back, so that the graph can be built again.
bool Graphs::add_branch(CUgraph graph, const Branch& branch) {
  std::map<BlockId, CUdeviceptr> live;
  CUgraphNode last = nullptr;
  const auto add_free = [&](BlockId id) {
    CUgraphNode before = last;
    VRAMPLAN_CUDA(cuGraphAddMemFreeNode, &last, graph, &before, 1, live.extract(id).mapped()).check();
  };
  for (const Node& node : branch) {
    if (node.bytes == 0) {
      add_free(node.id);
      continue;
    }
    CUDA_MEM_ALLOC_NODE_PARAMS wanted{
        .poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE}},
        .bytesize = static_cast<std::size_t>(node.bytes)};
    CUgraphNode before = last;
    const std::size_t waits_for = before != nullptr ? 1 : 0;
    if (!VRAMPLAN_CUDA(cuGraphAddMemAllocNode, &last, graph, &before, waits_for, &wanted).granted()) return false;
    live[node.id] = wanted.dptr;
  }
  while (!live.empty()) add_free(live.begin()->first);
  return true;
}

bool Graphs::launch() const {
  VRAMPLAN_CUDA(cuDeviceGraphMemTrim, first_device()).check();
  CUgraph graph = nullptr;
  CUgraphExec runnable = nullptr;
  VRAMPLAN_CUDA(cuGraphCreate, &graph, 0).check();
  const auto add = [&](const auto& entry) { return add_branch(graph, entry.second); };
  if (!std::ranges::all_of(branches_, add)) return false;
  if (!VRAMPLAN_CUDA(cuGraphInstantiateWithFlags, &runnable, graph, 0).granted()) return false;
  if (!VRAMPLAN_CUDA(cuGraphLaunch, runnable, nullptr).granted()) return false;
  VRAMPLAN_CUDA(cuStreamSynchronize, nullptr).check();
  VRAMPLAN_CUDA(cuGraphExecDestroy, runnable).check();
  VRAMPLAN_CUDA(cuGraphDestroy, graph).check();
  return true;
}

}  // namespace vramplan::gpu
