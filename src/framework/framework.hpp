// What a framework does to a GPU besides the program's own requests. Each has a file of its name in this folder.
#pragma once

#include <functional>
#include <optional>

#include "alloc/pools.hpp"
#include "event/process.hpp"

namespace vramplan::framework {

struct AllocatorSpec {
  // Called once the context exists, and before the framework's libraries load.
  std::function<alloc::AllocatorPtr(alloc::Upstream&, const CardFacts&)> make;
  bool pools = true;           // it keeps memory that is not allocated
  bool driver_own = false;     // part of CUDA: a shortage changes nothing that it does
  bool real_addresses = true;  // it breaks ties by cudaMalloc's addresses
  bool serves_graphs = false;  // from private pools of its own; otherwise a graph has allocation nodes
};

struct StartUp {
  bool opens_every_gpu = false;
  Count streams_at_once = 0;    // asking for any stream creates this many, which are then shared out
  bool kernels_assert = false;  // so the device runtime's reserve is always taken
  std::optional<Bytes> stack_limit;
  std::optional<Bytes> heap_limit;
};

// What a framework holds outside its pool, beyond a bare context.
struct Overhead {
  Bytes usual = 0;
  Bytes low = 0;
  Bytes high = 0;
  std::string_view source;
};
using OverheadRule = std::function<Overhead(ComputeCapability)>;

inline OverheadRule on_any_card(Overhead overhead) {
  return [overhead](ComputeCapability) { return overhead; };
}

// A library whose handles the framework makes and looks after.
struct OwnLibrary {
  Library library = Library::cublas;
  Count handles_in_overhead = 0;
  std::function<Bytes(ComputeCapability)> workspace;  // that each handle takes from the pool
};

// The changes to its settings that the planner should try.
struct Remedies {
  struct Variable {
    std::string name;
    std::string value;
    std::string effect;  // "let segments grow in place"
  };

  // How the pool's share of the card is given.
  struct Share {
    std::string name;
    bool is_variable = false;  // otherwise it is a setting of the allocator
    bool taken_whole = false;  // so a smaller one may help even where the limit is not reached
  };

  std::vector<Variable> variables;
  std::optional<Share> share;
  Names stack_variables;  // that set the stack limit
};

// What to tell someone whose real run failed in each of these ways. Empty where the framework has no such advice.
struct ErrorAdvice {
  std::string_view pool_limit;
  std::string_view fragmentation;
  std::string_view use_less;
};

// The kernel that a runtime really launches for one as it is written. Any scratch that it adds has this label.
using LaunchRule = std::function<Kernel(Kernel, const CardFacts&, const Label* stacks)>;

struct Framework {
  std::string_view title;
  AllocatorSpec allocator;
  StartUp start_up;
  LaunchRule launch;  // empty where it launches what is written
  OverheadRule overhead = on_any_card({});
  std::vector<OwnLibrary> libraries;
  Remedies remedies;
  ErrorAdvice error_advice;
  Names warnings;
  Names warnings_on_windows;
  Doubts doubts;
};

// `handles` are those that the program lists for its context. Throws InputError for an unknown setting, and for a bad
// value in any variable that some framework reads.
Framework framework_for(const AllocatorChoice& choice, const std::vector<Library>& handles = {});

}  // namespace vramplan::framework
