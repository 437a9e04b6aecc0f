#pragma once

#include "result/prediction.hpp"

namespace vramplan::result {

enum class Cause { too_large, other_processes, fragmentation, pool_limit, full, unknown };
inline constexpr Words<Cause, 6> kCauses{
    "cause", {"too_large", "other_processes", "fragmentation", "pool_limit", "full", "unknown"}};

// Named sizes, in the order that they are shown.
using Amounts = std::vector<std::pair<std::string, Bytes>>;

struct ExplainedFailure {
  std::string framework;
  std::string where;
  Count times = 1;
  std::optional<Count> gpu;
  std::optional<Bytes> requested;
  std::optional<Bytes> total;
  std::optional<Bytes> free;
  std::optional<Bytes> allocated;
  std::optional<Bytes> reserved_unused;
  std::optional<Bytes> process;
  std::optional<Bytes> others;
  std::optional<Bytes> limit;
  std::optional<Bytes> needed;  // the least with which this process would have got past this allocation
  Amounts whereabouts;          // of the card's memory
  Amounts details;
  Cause cause = Cause::unknown;
  std::string explanation;
  Names remedies;
  Names notes;
};

struct SurveyedProcess {
  std::optional<Count> pid;
  std::string name;
  std::optional<Bytes> used;
  bool context_only = false;
};

enum class GpuState { free, idle, busy, in_use, unknown };  // in_use: the output does not say whether it is working
inline constexpr Words<GpuState, 5> kGpuStates{"state", {"free", "idle", "busy", "in_use", "unknown"}};

struct SurveyedGpu {
  std::string label;  // its index, and its MIG instance
  std::string name;
  GpuState state = GpuState::unknown;
  std::optional<Bytes> total;
  std::optional<Bytes> used;
  std::optional<Bytes> unaccounted;  // by any listed process
  std::vector<SurveyedProcess> processes;
};

struct Diagnosis {
  std::vector<ExplainedFailure> failures;
  std::vector<SurveyedGpu> gpus;
  Names notes;
  std::optional<Prediction> prediction;  // of a model, to set beside the first failure
};

}  // namespace vramplan::result
