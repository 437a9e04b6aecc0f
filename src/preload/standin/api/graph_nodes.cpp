// The CUDA runtime: graphs. An instance of one has the graph's own handle.
#include "preload/standin/api/runtime_status.hpp"
#include "preload/standin/graphs.hpp"
#include "preload/standin/kernels.hpp"

namespace vramplan::standin {

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError cudaGraphCreate(void** graph) {
  *graph = new_handle();
  return cudaSuccess;
}

cudaError cudaGraphInstantiate(void** instance, void* graph) {
  *instance = graph;
  return cudaSuccess;
}

// Programs ask only to see whether a graph is empty.
cudaError cudaGraphGetNodes(void* /*graph*/, void** nodes, std::size_t* count) {
  if (nodes != nullptr && *count > 0) *nodes = new_handle();
  *count = 1;
  return cudaSuccess;
}

cudaError cudaGraphAddMemAllocNode(void** node, const void* graph, const void* /*earlier*/, std::size_t waits_for,
                                   cudaMemAllocNodeParams* wanted) {
  *node = new_handle();
  return remembered(add_allocation_node(graph, wanted->bytesize, waits_for > 0, &wanted->dptr));
}

cudaError cudaGraphAddMemFreeNode(void** node, const void* graph, const void* /*earlier*/, std::size_t /*waits_for*/,
                                  const void* pointer) {
  *node = new_handle();
  return remembered(add_free_node(graph, pointer) ? cudaSuccess : cudaErrorInvalidValue);
}

// What the kernel takes, it takes for good, so that need not wait for the graph's launch.
cudaError cudaGraphAddKernelNode(void** node, const void* /*graph*/, const void* /*earlier*/, std::size_t /*waits_for*/,
                                 const cudaKernelNodeParams* kernel) {
  *node = new_handle();
  if (kernel->func == nullptr) {
    LockedSession()->lack_rule_for("a graph's node that names a library's kernel");
    return cudaSuccess;
  }
  return remembered(launch(function_of(kernel->func), {kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes}));
}

cudaError cudaGraphLaunch(const void* instance, const void* stream) {
  return remembered(launch_graph(instance, stream));
}

cudaError cudaDeviceGraphMemTrim(int ordinal) {
  return remembered(LockedSession()->with_gpu(ordinal, [](Gpu& gpu) {
    trim_graph_memory(gpu);
    return cudaSuccess;
  }));
}

cudaError cudaDeviceGetGraphMemAttribute(int ordinal, int /*attribute*/, Bytes* value) {
  return remembered(LockedSession()->with_gpu(ordinal, [&](Gpu& gpu) {
    *value = graph_memory(gpu);
    return cudaSuccess;
  }));
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vramplan::standin
