// The memory of graphs' allocation nodes. It is taken when a graph is launched, and stays until it is trimmed.
#pragma once

#include "preload/standin/session.hpp"

namespace vramplan::standin {

// A node that `waits` for others is taken to follow all the earlier ones, and so may use what they have freed.
cudaError add_allocation_node(const void* graph, std::size_t size, bool waits, void** pointer);
// False unless some graph has made that block. With no graph, it is freed at once.
bool add_free_node(const void* graph, const void* pointer);

cudaError launch_graph(const void* graph, const void* stream);
// The card has caught up, so the next graphs may use what those so far have used.
void note_graphs_done();
// Returns whether any memory went back.
bool trim_graph_memory(Gpu& gpu);
Bytes graph_memory(const Gpu& gpu);

}  // namespace vramplan::standin
