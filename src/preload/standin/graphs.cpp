#include "preload/standin/graphs.hpp"

#include <algorithm>

#include "preload/standin/kernels.hpp"

namespace vramplan::standin {
namespace {

// Laying a graph out takes nothing from the card.
class Unlimited final : public alloc::Upstream {
 public:
  alloc::Block* take(Bytes /*size*/) override { return nullptr; }
  void give_back(alloc::Block* /*block*/) override {}
  bool map(Bytes /*size*/) override { return true; }
  void unmap(Bytes /*size*/) override {}
  [[nodiscard]] Bytes taken() const override { return 0; }
  Bytes free_memory() override { return kLargestSize; }
  Bytes total_memory() override { return kLargestSize; }
};

struct GraphLayout {
  std::vector<alloc::AllocatorPtr> branches;
  std::set<const void*> outliving;  // its blocks that it does not free itself
  std::set<const void*> frees;      // other graphs' blocks that it does

  [[nodiscard]] Bytes footprint() const {
    Bytes total = 0;
    for (const alloc::AllocatorPtr& branch : branches) total += branch->reserved();
    return total;
  }
};

struct GraphBlock {
  const void* graph = nullptr;
  alloc::Allocator* branch = nullptr;
  alloc::Block* block = nullptr;
};

// One GPU's memory for graphs, which is one block of the journal's.
struct GraphMemory {
  Bytes bytes = 0;
  Address address = 0;
  std::map<const void*, Bytes> running;  // on each stream, the largest that may not have ended
  std::set<const void*> live;            // blocks that have outlived their graphs
};

// The session's lock guards it.
struct Graphs {
  Unlimited upstream;
  std::map<const void*, GraphLayout> layouts;
  std::map<const void*, GraphBlock> blocks;
  std::map<int, GraphMemory> on_gpu;
};

Graphs& graphs() {
  static auto& all = *new Graphs;
  return all;
}

// A graph with a live block keeps all of its memory.
Bytes kept_bytes(const GraphMemory& memory) {
  std::set<const void*> keepers;
  for (const void* block : memory.live) keepers.insert(graphs().blocks.at(block).graph);
  Bytes total = 0;
  for (const void* graph : keepers) total += graphs().layouts.at(graph).footprint();
  return total;
}

cudaError hold_for_graphs(Gpu& gpu, Bytes bytes) {
  GraphMemory& memory = graphs().on_gpu[gpu.index()];
  const std::string id = "graphs-" + std::to_string(gpu.index());
  if (std::exchange(memory.bytes, 0) > 0) {
    gpu.device().free(memory.address);
    gpu.write({.op = Op::free, .id = id});
  }
  if (bytes == 0) return cudaSuccess;
  const driver::Result<driver::Allocation> taken = gpu.device().allocate(bytes);
  gpu.write({.op = Op::alloc,
             .id = id,
             .bytes = bytes,
             .refused = !taken.ok(),
             .name = "graph_memory",
             .detail = "api=graph"});
  if (taken.ok()) std::tie(memory.bytes, memory.address) = std::pair(bytes, taken.value.address);
  return status_of(taken.status);
}

}  // namespace

cudaError add_allocation_node(const void* graph, std::size_t size, bool waits, void** pointer) {
  return with_current_gpu([&](Gpu& gpu) {
    const driver::Result<Address> addresses = gpu.device().reserve(round_up(bytes_of(size), gpu.device().page()));
    if (!addresses.ok()) return status_of(addresses.status);
    GraphLayout& layout = graphs().layouts[graph];
    if (layout.branches.empty() || !waits) layout.branches.push_back(alloc::make_graph_pool(graphs().upstream));
    alloc::Allocator& branch = *layout.branches.back();
    *pointer = pointer_to(addresses.value);
    graphs().blocks[*pointer] = {graph, &branch, branch.allocate(bytes_of(size), 0)};
    layout.outliving.insert(*pointer);
    if (branch.uncertainty() > 0)
      LockedSession()->journal().warn("a graph may not use freed memory as well as it is taken to",
                                      branch.uncertainty());
    return cudaSuccess;
  });
}

bool add_free_node(const void* graph, const void* pointer) {
  const LockedSession session;
  const auto found = graphs().blocks.find(pointer);
  if (found == graphs().blocks.end()) return false;
  const GraphBlock& made = found->second;
  if (graph == nullptr) {
    for (auto& [gpu, memory] : graphs().on_gpu) memory.live.erase(pointer);
  } else if (graph != made.graph) {
    graphs().layouts[graph].frees.insert(pointer);
  } else if (graphs().layouts[graph].outliving.erase(pointer) > 0) {
    made.branch->free(made.block);
  }
  return true;
}

// Graphs on one stream share memory. Those on others are taken to run at the same time, until the program waits.
cudaError launch_graph(const void* graph, const void* stream) {
  const cudaError status = with_current_gpu([&](Gpu& gpu) {
    const auto found = graphs().layouts.find(graph);
    if (found == graphs().layouts.end()) return cudaSuccess;
    const GraphLayout& layout = found->second;
    GraphMemory& memory = graphs().on_gpu[gpu.index()];
    memory.live.insert(layout.outliving.begin(), layout.outliving.end());
    if (layout.outliving.empty()) memory.running[stream] = std::max(memory.running[stream], layout.footprint());
    Bytes needed = kept_bytes(memory);
    for (const auto& [other, bytes] : memory.running) needed += bytes;
    for (const void* block : layout.frees) memory.live.erase(block);
    return needed > memory.bytes ? hold_for_graphs(gpu, needed) : cudaSuccess;
  });
  return status == cudaSuccess ? launch_unseen() : status;
}

void note_graphs_done() {
  const LockedSession session;
  for (auto& [gpu, memory] : graphs().on_gpu) memory.running.clear();
}

bool trim_graph_memory(Gpu& gpu) {
  GraphMemory& memory = graphs().on_gpu[gpu.index()];
  memory.running.clear();
  const Bytes kept = kept_bytes(memory);
  return kept < memory.bytes && hold_for_graphs(gpu, kept) == cudaSuccess;
}

Bytes graph_memory(const Gpu& gpu) { return graphs().on_gpu[gpu.index()].bytes; }

}  // namespace vramplan::standin
