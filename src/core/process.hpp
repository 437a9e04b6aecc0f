#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/event.hpp"
#include "core/setting.hpp"

namespace vramplan {

enum class AllocatorKind { cuda, cuda_async, pytorch, tensorflow, jax, cupy, rmm, theano, openacc };
inline constexpr Words<AllocatorKind, 9> kAllocatorKinds{
    "allocator", {"cuda", "cuda_async", "pytorch", "tensorflow", "jax", "cupy", "rmm", "theano", "openacc"}};

enum class Library { cublas, cublaslt, cudnn, cufft, curand, cusolver, cusparse, nccl };
inline constexpr Words<Library, 8> kLibraries{
    "library", {"cublas", "cublaslt", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl"}};

// An allocator with what the program sets in code and what it reads from its environment. Each allocator reads its own.
struct AllocatorChoice {
  AllocatorKind kind = AllocatorKind::cuda;
  Settings settings;
  Settings env;
};

// What a `cuda_async` pool may keep after a sync. Both executors need it.
Bytes release_threshold(const AllocatorChoice& allocator);

// Programs pass UINT64_MAX as that threshold to keep everything.
bool means_unlimited(std::string_view text);
Bytes parse_release_threshold(std::string_view text);

// Figures from the model that replace the card's.
struct Overrides {
  std::optional<Bytes> overhead;  // the whole of an idle context, framework included
  std::optional<Bytes> alignment;
  std::optional<Bytes> page;
  std::optional<Bytes> heap_granularity;
};

struct ComputeCapability {
  int major = 0;
  int minor = 0;

  static ComputeCapability parse(std::string_view text);
  [[nodiscard]] std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
  auto operator<=>(const ComputeCapability&) const = default;
};

// What a model may ask about a card.
struct CardFacts {
  Count sms = 0;
  Count resident_threads = 0;
  Bytes memory = 0;
  ComputeCapability compute_capability;

  bool operator==(const CardFacts&) const = default;
};

// One process, ready to run.
struct Process {
  AllocatorChoice allocator;
  std::vector<Library> libraries;  // one entry for each handle
  Overrides overrides;
  std::size_t labels = 0;  // its events use the numbers below this
  EventSource events;
  bool has_driver_calls = false;  // a trace holds what its pool took, so the pool must not take it again
  Bytes uncertainty = 0;          // how much more than its events the real program may take, on each GPU
};

// A model bound to its parameters and to a node: `ranks` processes, which start in order.
struct Job {
  std::string name;
  std::vector<int> visible;  // the node's GPUs, in the order that the processes count them
  Count ranks = 1;
  // Every rank does the same, and only on its own GPU, `rank % visible.size()`.
  bool ranks_alike = false;
  std::function<Process(Count rank)> process;
  Names warnings;
};

}  // namespace vramplan
