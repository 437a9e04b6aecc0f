// What a process does to its GPUs. The simulator and the micro-benchmark both consume these events.
// Pointers and spans in one last only for the call that delivers it; labels and texts last as long as the model.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/bytes.hpp"
#include "core/enum_names.hpp"
#include "event/location.hpp"

namespace vramplan {

// Names a live block. Ids are small, and are used again after a free.
enum class BlockId : std::uint32_t {};
constexpr std::size_t index_of(BlockId id) { return static_cast<std::size_t>(id); }

// What reports call a group of blocks. Labels are numbered from 0 within a model.
struct Label {
  std::size_t number = 0;
  std::string name;
  std::string category;
};

// Creates the process's context. It comes before any other event on that GPU.
struct OpenContext {};

enum class Limit { stack, heap };
struct SetLimit {
  Limit limit = Limit::stack;
  Bytes bytes = 0;
};

inline constexpr int kMaxStreams = 4096;

struct CreateStreams {
  Count count = 0;
};

enum class Library { cublas, cublaslt, cudnn, cufft, curand, cusolver, cusparse, nccl, mpi };
inline constexpr EnumNames<Library, 9> kLibraries{
    "library", {"cublas", "cublaslt", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl", "mpi"}};

// What decides the memory of one of NCCL's communicators.
struct Communicator {
  Count ranks = 0;       // 0: as many as the job has
  Count channels = 0;    // 0: as many as NCCL usually takes on the card
  Count peers = 0;       // that this rank sends to and receives from, beside the collectives
  bool is_open = false;  // already, so that it only gains those peers
};

// Makes one more handle of a library, and loads the library if that is its first.
struct LoadLibrary {
  Library library = Library::cublas;
  Communicator communicator;  // of NCCL
};

// The pool that a block comes from. The numbers after these two are of private pools, which share no memory.
enum class PoolId : std::uint8_t {
  own,   // that of the process's allocator
  none,  // it goes straight to the driver, as a pool's own calls do
};

inline constexpr std::size_t kMaxPrivatePools = 250;
constexpr PoolId private_pool(std::size_t number) { return static_cast<PoolId>(number + 2); }
constexpr bool is_private(PoolId pool) { return pool > PoolId::none; }

// How the driver was asked for a block.
enum class MemoryKind : std::uint8_t {
  device,   // cudaMalloc and its kin
  managed,  // cudaMallocManaged
  mapped,   // cuMemCreate, to be mapped at addresses of the program's choice
  graph,    // while a CUDA graph is captured, which has a private pool
};

// What a block holds, for a report's arithmetic.
struct Shape {
  std::span<const Count> sides;
  Count element_bits = 0;  // 0 where the block has only a size
};

struct Allocate {
  BlockId id{};
  int stream = 0;
  Bytes bytes = 0;
  Count pitched_rows = 0;  // above 0, the block is that many equal rows, each padded as by cudaMallocPitch
  Bytes most = 0;          // above 0 it is a library's workspace, which on an H100 may be this large
  PoolId pool = PoolId::own;
  MemoryKind kind = MemoryKind::device;
  bool piles_up = false;           // its name is live, and the old block stays
  bool was_refused = false;        // when it was recorded
  bool borrowed = false;           // the program takes it only if it can
  std::optional<Bytes> allowance;  // the part of a borrowed block that a card may not take, if the rest is known
  const Label* label = nullptr;
  Shape shape;
};

struct Free {
  BlockId id{};
  bool replaced = false;  // freed only because its name was allocated again
};

// An in-kernel malloc that every thread makes `count` times.
struct HeapRequest {
  const Label* label = nullptr;
  Bytes bytes = 0;
  Count count = 1;
  bool freed = true;  // before the thread ends
};

enum class ScratchUnit { thread, block, resident_thread };
inline constexpr EnumNames<ScratchUnit, 3> kScratchUnits{"unit of scratch", {"thread", "block", "resident_thread"}};

struct Scratch {
  const Label* label = nullptr;
  Bytes bytes = 0;
  ScratchUnit per = ScratchUnit::thread;
};

struct Extent {
  std::array<Count, 3> sides{1, 1, 1};
  [[nodiscard]] Count volume() const { return checked_multiply(checked_multiply(sides[0], sides[1]), sides[2]); }
};

inline constexpr Count kDefaultBlock = 256;  // threads, where nothing says

struct Kernel {
  std::string_view name;
  std::optional<Extent> grid;    // none: as many blocks as the card runs at once
  std::optional<Count> threads;  // where fewer work than the grid holds
  Extent block{{kDefaultBlock, 1, 1}};
  Bytes stack = 0;
  Count registers = 0;  // 0: too few to limit occupancy
  Bytes shared = 0;
  bool uses_printf = false;
  bool uses_assert = false;
  std::vector<HeapRequest> mallocs;
  std::vector<const Label*> frees;  // of mallocs that earlier launches kept; done after this launch's own
  std::vector<Scratch> scratch;

  [[nodiscard]] bool uses_heap() const { return !mallocs.empty() || !frees.empty(); }
};

// How many of a launch's parts there are, once an executor has found how many blocks run at once.
struct Occupancy {
  Count blocks = 0;
  Count threads = 0;
  Count resident_threads = 0;

  static Occupancy of(const Kernel& kernel, Count resident_blocks);
  [[nodiscard]] Count units(ScratchUnit unit) const {
    if (unit == ScratchUnit::thread) return threads;
    return unit == ScratchUnit::block ? blocks : resident_threads;
  }
};

struct Launch {
  const Kernel* kernel = nullptr;
};

// Waits for the GPU, which lets a stream-ordered pool shrink.
struct Sync {};

// Empties the allocator's cache.
struct Release {};

using Action = std::variant<OpenContext, SetLimit, CreateStreams, LoadLibrary, Allocate, Free, Launch, Sync, Release>;

struct Event {
  Action action;
  int gpu = 0;  // among those that the process sees
  const StepLocation* location = nullptr;
  int process = 0;  // in a log of several; each has block ids of its own
};

// Returns false to end the stream early.
using EventSink = std::function<bool(const Event&)>;

// Delivers the same events each time that it is called.
using EventSource = std::function<void(const EventSink&)>;

}  // namespace vramplan
