// Appends rows to the file that all of the recorded processes share.
#pragma once

#include <cuda.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

#include "trace/format.hpp"

namespace vramplan::preload {

using Op = trace::RecordedOp;

// A row of a recording. Empty cells are left so.
struct JournalRow {
  Op op = Op::sample;
  std::string id;
  std::size_t bytes = 0;
  CUstream stream = nullptr;
  CUresult status = CUDA_SUCCESS;
  std::string name;
  std::string detail;
};

struct LaunchShape {
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared = 0;
};

// What one process does to its GPUs, appended to a file a row at a time, so that a crash loses nothing.
// The caller holds a lock, and the context that it names is current.
class Journal {
 public:
  Journal(int file, void* driver);

  void write(const JournalRow& row) const;  // of the process, and of no GPU

  // Each of these also samples the memory in use. Asking the driver takes longer than some of these calls, so
  // `frequent` ones are sampled only at a new high of what is live, or now and then.
  void open(CUcontext context);
  void note(CUcontext context, const JournalRow& row, bool frequent = false);
  void allocate(CUcontext context, std::uint64_t id, JournalRow row, bool frequent = false);
  void free(CUcontext context, std::uint64_t id, JournalRow row, bool frequent = false);
  void launch(CUcontext context, CUfunction function, const char* symbol, const LaunchShape& shape, CUresult status);
  void sync(CUcontext context);
  void tick(CUcontext context);
  // Writes any change in what the driver holds for graphs. Unless `may_grow`, it asks only if that holds some.
  void follow_graph_memory(CUcontext context, bool may_grow);
  [[nodiscard]] bool is_capturing(CUstream stream) const;

  // This one needs no lock, since the driver may hold one of its own.
  void load_module(CUcontext context, std::string_view image);
  void close(CUcontext context);

 private:
  using Clock = std::chrono::steady_clock;

  struct Context {
    int gpu = 0;
    std::unordered_map<CUfunction, std::uint64_t> largest_grids;
    std::unordered_map<std::uint64_t, std::size_t> live;
    std::size_t live_bytes = 0;
    std::size_t most_bytes = 0;
    std::size_t used = 0;
    std::size_t graph_bytes = 0;
    bool pool_may_shrink = false;
    Clock::time_point next_sample;
  };

  template <typename... Arguments>
  CUresult call(const char* name, Arguments... arguments) const;
  Context& state_of(CUcontext context);
  std::size_t sample(Context& state) const;
  void write(const JournalRow& row, const std::string& gpu, std::size_t used) const;
  std::string take_pending_uses(CUcontext context);
  [[nodiscard]] int attribute(CUfunction function, CUfunction_attribute which) const;

  int file_;
  std::unordered_map<std::string_view, void*> functions_;  // the driver's
  std::unordered_map<CUcontext, Context> contexts_;
  std::mutex modules_guard_;
  std::unordered_map<CUcontext, std::string> pending_uses_;  // by modules loaded since the last new kernel
};

std::string hexadecimal(std::uint64_t number);

}  // namespace vramplan::preload
