// A machine's GPUs, and the YAML that describes them.
#pragma once

#include "device/card.hpp"
#include "io/files.hpp"

namespace vramplan::device {

inline constexpr Count kMaxGpus = 65'536;

// A process that is already on a GPU.
struct GpuProcess {
  std::optional<Count> pid;
  std::string name;
  std::optional<Bytes> used;
  bool graphics = false;  // it only draws
};

// Who may open a GPU.
enum class ComputeMode {
  shared,
  exclusive,  // one process at a time
  prohibited,
  no_instance,  // MIG is on, and no slice is known
};
inline constexpr EnumNames<ComputeMode, 4> kComputeModes{"compute mode",
                                                         {"default", "exclusive", "prohibited", "no_instance"}};

struct NodeGpu {
  CardPtr card;
  Bytes used = 0;  // the figure that counts: the listed processes seldom add up to it
  std::vector<GpuProcess> processes;
  ComputeMode mode = ComputeMode::shared;
  std::optional<GpuId> id;  // without one, its place in the node is its index

  // If its processes hold more than `used`.
  [[nodiscard]] std::optional<std::string> contradiction() const;
  [[nodiscard]] Bytes used_for_graphics() const;

  // Why no process can open it, once `started` others have. Empty if one can.
  [[nodiscard]] std::string why_closed(Count started = 0) const;
};

// What a request to Slurm says to get one kind of node.
struct SlurmNames {
  std::string partition;
  std::string gres_type;
  Names features;
};

// The GPUs of one machine, and what is already on them.
struct Node {
  std::string name;
  std::vector<NodeGpu> gpus;
  bool is_uniform = false;  // it stands for any number of one card, and not for a particular machine
  Names warnings;
  Doubts doubts;
  // A uniform one may span several machines.
  Count gpus_per_node = 0;  // 0 where nobody has said
  Count most_gpus = kMaxGpus;
  std::optional<Bytes> host_memory;  // of one machine
  SlurmNames slurm;
  bool lets_managed_spill = true;

  [[nodiscard]] GpuId id_of(std::size_t place) const;
  [[nodiscard]] GpuIds ids_of(const std::vector<int>& places) const;
  [[nodiscard]] InstalledGpus facts() const;
};

// `count` idle cards of one kind.
Node uniform_node(const CardPtr& card, Count count);

// A node's YAML. A card's file is found beside it.
Node read_node(const SourcePtr& source, const io::FileReader& files);

}  // namespace vramplan::device
