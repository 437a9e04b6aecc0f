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
#include "core/words.hpp"

// What a process does to its GPUs. The simulator and the micro-benchmark both consume these, and share nothing else.
// Pointers and spans in an event last only for the call that delivers it; labels and texts last as long as the model.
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

struct CreateStreams {
  Count count = 0;
};

struct Allocate {
  BlockId id{};
  Bytes bytes = 0;
  Count pitched_rows = 0;  // above 0, the block is that many equal rows, each padded as by cudaMallocPitch
  int stream = 0;
  bool below_pool = false;  // a call that a pool made: it goes straight to the driver
  bool piles_up = false;    // its name is live, and the old block stays
  const Label* label = nullptr;
  std::span<const Count> shape;  // where the model gave one: the dimensions, then an element's size in bits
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
inline constexpr Words<ScratchUnit, 3> kScratchUnits{"unit of scratch", {"thread", "block", "resident_thread"}};

struct Scratch {
  const Label* label = nullptr;
  Bytes bytes = 0;
  ScratchUnit per = ScratchUnit::thread;
};

struct Extent {
  std::array<Count, 3> sides{1, 1, 1};
  [[nodiscard]] Count volume() const { return checked_multiply(checked_multiply(sides[0], sides[1]), sides[2]); }
};

struct Kernel {
  std::string_view name;
  std::optional<Extent> grid;    // none: as many blocks as the card runs at once
  std::optional<Count> threads;  // where fewer work than the grid holds
  Extent block;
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
    return unit == ScratchUnit::thread ? threads : unit == ScratchUnit::block ? blocks : resident_threads;
  }
};

struct Launch {
  const Kernel* kernel = nullptr;
};

struct Sync {};

// Empties the allocator's cache.
struct Release {};

// Where in the model an event comes from.
struct Place {
  // An enclosing loop, with its iteration from 0, or a phase, with none.
  struct Frame {
    std::string_view name;
    std::optional<Count> iteration;

    // Two loops may have one name, so the texts' addresses are compared.
    bool operator==(const Frame& other) const {
      return name.data() == other.name.data() && iteration == other.iteration;
    }
  };
  int line = 0;
  std::string_view action;
  std::vector<Frame> frames;

  // The outermost loop, or a frame without an iteration where there is none.
  [[nodiscard]] Frame outermost_loop() const {
    for (const Frame& frame : frames) {
      if (frame.iteration) return frame;
    }
    return {};
  }

  [[nodiscard]] std::string describe() const;  // launch evaluate (training, generation 1)
};

using Action = std::variant<OpenContext, SetLimit, CreateStreams, Allocate, Free, Launch, Sync, Release>;

struct Event {
  Action action;
  int gpu = 0;  // among those that the process sees
  const Place* place = nullptr;
};

// Returns false to end the stream early.
using EventSink = std::function<bool(const Event&)>;

// Delivers the same events each time that it is called.
using EventSource = std::function<void(const EventSink&)>;

}  // namespace vramplan
