#pragma once

#include "device/profile.hpp"

namespace vramplan::device {

inline constexpr Count kMostGpus = 65'536;

// A process that is already on a GPU.
struct Tenant {
  std::optional<Count> pid;
  std::string name;
  std::optional<Bytes> used;
};

struct NodeGpu {
  ProfilePtr card;
  Bytes used = 0;  // the figure that counts: the listed processes seldom add up to it
  std::vector<Tenant> processes;
};

// The GPUs of one machine, and what is already on them.
struct Node {
  std::string name;
  std::vector<NodeGpu> gpus;

  [[nodiscard]] std::vector<CardFacts> facts() const;

  // It is some number of one card, and not a particular machine.
  [[nodiscard]] bool is_uniform() const { return name == gpus.front().card->name; }
};

// `count` idle cards of one kind.
Node uniform_node(const ProfilePtr& card, Count count);

// A node's YAML. Its cards are as the catalogue or their files have them, not yet completed.
Node read_node(const SourcePtr& source);

}  // namespace vramplan::device
