// Processes and jobs: a stream of events, with all else that an executor needs to run it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/doubt.hpp"
#include "core/number.hpp"
#include "core/setting.hpp"
#include "event/event.hpp"
#include "event/gpu_id.hpp"

namespace vramplan {

enum class AllocatorKind { cuda, cuda_async, pytorch, tensorflow, jax, cupy, rmm, theano, openacc, gomp };
inline constexpr EnumNames<AllocatorKind, 10> kAllocatorKinds{
    "allocator", {"cuda", "cuda_async", "pytorch", "tensorflow", "jax", "cupy", "rmm", "theano", "openacc", "gomp"}};

// An allocator with what the program sets in code and what it reads from its environment. Each allocator reads its own.
struct AllocatorChoice {
  AllocatorKind kind = AllocatorKind::cuda;
  Settings settings;
  Settings env;
  bool shows_libraries = false;  // the events load each library and take its workspaces, so the framework assumes none
};

// The variables of `over`, and those of `under` that it sets under no spelling.
Settings with_variables(Settings under, const Settings& over);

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
  bool on_windows = false;

  bool operator==(const CardFacts&) const = default;
};

// One of the GPUs to which a job is bound.
struct InstalledGpu {
  CardFacts card;
  GpuId id;
  bool is_like_the_rest = false;  // the node stands for any number of one card
  Bytes free = 0;                 // for a new process, once it has opened a context
};
using InstalledGpus = std::vector<InstalledGpu>;

// One process, ready to run.
struct Process {
  AllocatorChoice allocator;
  std::vector<Library> libraries;  // loaded with each context; one entry for each handle
  Overrides overrides;
  std::size_t labels = 0;  // its events use the numbers below this
  EventSource events;
  bool has_driver_calls = false;  // a trace holds what its pool took, so the pool must not take it again
  Bytes uncertainty = 0;          // how much more than its events the real program may take, on each GPU
  Bytes cache_uncertainty = 0;    // and how much more its pool may keep, which it gives back when the card is short
  bool borrows = false;           // some of its blocks are `borrowed`
  Count world = 1;                // the ranks of a communicator that does not say
};

// What a job's events depend on, which tells the planner what is worth trying.
struct JobTraits {
  bool chooses_gpus = false;          // some step names its GPU
  bool has_layers = false;            // some step goes to its layer's GPU
  bool follows_gpu_count = false;     // it reads `gpus`
  bool follows_card_size = false;     // it launches kernels, or reads the card's memory or its SMs
  bool follows_architecture = false;  // it reads the compute capability
  bool plans_ffts = false;
};

// A parameter, or a figure that a model reports beside the memory, as rank 0 has it.
struct Output {
  std::string name;
  std::string text;
  std::optional<Number> number;  // none for a word or a list
  bool is_shown = true;          // it says enough of the job for a short report to give it
};

// A model bound to its parameters and to a node: `ranks` processes, which start in order.
struct Job {
  std::string name;
  std::vector<int> visible;  // the node's GPUs, in the order that the processes count them
  Count ranks = 1;
  // Every rank does the same, and only on its home GPU.
  bool ranks_alike = false;
  std::function<Process(Count rank)> process;
  Names warnings;
  Doubts doubts;
  std::string cannot_run;        // why, where no amount of memory would help
  std::optional<Bytes> lacks;    // where that is the program's own refusal, and this much more memory would mend it
  bool objects_to_card = false;  // a check that reads the card has found something, so the card is not advised
  Names sources;                 // of its parameters
  std::function<std::vector<Output>()> settings;  // may be empty
  std::vector<Output> outputs;
  std::string command;  // that runs the real program with these settings
  JobTraits traits;

  // The GPU that a rank uses unless a step says otherwise, by its index in the node.
  [[nodiscard]] int home_of(Count rank) const { return visible[static_cast<std::size_t>(rank) % visible.size()]; }
};

}  // namespace vramplan
