// A listing of Slurm's as the nodes to plan for.
#pragma once

#include "device/cluster.hpp"
#include "engine/task.hpp"

namespace vramplan::engine {

// One for each kind of node whose card is known. `cards` are those that the user names, which choose among the kinds
// and settle any that Slurm leaves open. Throws InputError if that leaves none.
std::vector<device::Node> nodes_of(const device::Cluster& cluster, const std::vector<device::CardPtr>& cards,
                                   Task& task);

// A sentence for each kind.
Names describe(const device::Cluster& cluster);

}  // namespace vramplan::engine
