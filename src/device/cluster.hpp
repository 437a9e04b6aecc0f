// A cluster as Slurm lists it, and the cards that its names stand for.
#pragma once

#include "device/node.hpp"

namespace vramplan::device {

// The nodes of one partition that have the same GPUs.
struct NodeKind {
  SlurmNames names;  // with all of its features
  Count gpus = 0;    // of one node
  Count nodes = 1;
  std::optional<Bytes> host_memory;  // the least
  std::optional<Count> allocated;    // of all those nodes' GPUs, where the listing says

  // "4 × gpu:a100:4 in gpu"
  [[nodiscard]] std::string text() const;
};

// It has no kinds where no node has a GPU.
struct Cluster {
  std::vector<NodeKind> kinds;
};

struct NamedCards {
  std::vector<CardSpec> cards;  // that it may be: one if that is settled, and none if nothing names any
  Names features;               // that say so, and that a request must therefore ask for
};
NamedCards cards_named_by(const SlurmNames& names);

// One node's worth of such GPUs, which stands for any number up to all of them.
Node node_of(const NodeKind& kind, const CardPtr& card, Names features);

}  // namespace vramplan::device
