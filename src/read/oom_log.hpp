#pragma once

#include <vector>

#include "core/text.hpp"
#include "read/paste.hpp"

// What a log says about running out of GPU memory. Nothing is judged here.
namespace vramplan::read {

enum class Reporter { pytorch, tensorflow, jax, cupy, theano, llama_cpp, nvhpc, cuda };

using NamedSizes = std::vector<std::pair<std::string, Bytes>>;

struct LoggedFailure {
  Reporter reporter = Reporter::cuda;
  std::optional<Count> gpu;
  std::optional<Bytes> requested;
  std::optional<Bytes> total;
  std::optional<Bytes> free;
  std::optional<Bytes> allocated;
  std::optional<Bytes> reserved_unused;
  std::optional<Bytes> process;  // all that this process holds
  std::optional<Bytes> limit;
  std::vector<Bytes> listed_processes;  // besides one that is marked as this
  NamedSizes details;
  std::string where;
  Count times = 1;
};

// TensorFlow's start-up lines.
struct LoggedStart {
  std::string card;
  std::optional<Bytes> total;
  std::optional<Bytes> free;
  std::optional<Bytes> pool;
};

struct OomLog {
  std::vector<LoggedFailure> failures;
  std::vector<std::optional<Bytes>> harmless;  // refusals that the allocator got past
  std::optional<LoggedStart> start;
  NamedSizes present_table;  // NVHPC's, where no failure goes with it
  Count host_failures = 0;

  [[nodiscard]] bool says_nothing() const {
    return failures.empty() && harmless.empty() && !start && present_table.empty() && host_failures == 0;
  }
};

OomLog read_oom_log(std::string_view text);

}  // namespace vramplan::read
