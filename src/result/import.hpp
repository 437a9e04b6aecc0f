// What was read from another tool's output, before any card is matched or any figure inferred.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "core/text.hpp"

namespace vramplan::result {

struct ImportedProcess {
  std::optional<Count> pid;
  std::string name;
  std::optional<Bytes> used;
  std::optional<Count> mig_instance;
};

struct ImportedSlice {
  std::optional<Count> instance;
  Bytes total = 0;
  Bytes used = 0;
  std::optional<Count> sms;
};

struct ImportedGpu {
  std::string name;
  std::optional<Bytes> total;
  std::optional<Bytes> used;
  std::optional<Bytes> reserved;
  bool windows = false;
  Names matching_cards;  // of the catalogue
  std::vector<ImportedProcess> processes;
  std::vector<ImportedSlice> slices;
};

struct ImportedCard {
  std::string name;
  Bytes total = 0;
  Count sms = 0;
  std::string compute_capability;
  std::optional<Count> threads_per_sm;
  std::string system;
};

struct ImportedKernel {
  std::string name;
  std::string symbol;
  std::string architecture;
  Count registers = 0;
  Bytes stack = 0;
  Bytes shared = 0;
};

struct ImportedKernels {
  Bytes global_memory = 0;
  std::vector<ImportedKernel> kernels;
};

struct ImportedAllocations {
  std::map<std::string, std::int64_t> summary;
  Names notes;
};

// The nodes of one of Slurm's partitions that have the same GPUs.
struct ImportedNodes {
  std::string partition;
  std::string gres_type;
  Names features;
  Count nodes = 0;
  Count gpus_per_node = 0;
  std::optional<Count> allocated_gpus;
  std::optional<Bytes> host_memory;
  Names matching_cards;
};

struct Import {
  std::variant<std::vector<ImportedGpu>, std::vector<ImportedCard>, ImportedKernels, ImportedAllocations,
               std::vector<ImportedNodes>>
      read;
  std::string file;  // the node, profile, model or trace; empty if only `read` was asked for
};

}  // namespace vramplan::result
