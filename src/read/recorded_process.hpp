#pragma once

#include <map>
#include <set>

#include "core/id_pool.hpp"
#include "read/recording.hpp"

namespace vramplan::read {

// The cells of one row of a recording.
struct RecordedRow {
  enum class Op {
    idle,
    start,
    error,
    context,
    alloc,
    free,
    retain,
    map,
    unmap,
    limit,
    stream,
    stream_end,
    launch,
    sync,
    release,
    sample,
    reset,
    end,
    exit
  };

  Op op = Op::sample;
  int line = 0;
  std::string_view id;
  std::string_view bytes;
  std::string_view stream;
  bool refused = false;
  std::string_view name;
  std::string_view detail;

  [[nodiscard]] Bytes size() const;
  // The value of `key=value` in the detail, or nothing.
  [[nodiscard]] std::string_view setting(std::string_view key) const;
};

// Turns one process's rows into a trace for each GPU. A block is found by its address, whichever GPU is current.
class RecordedProcess {
 public:
  RecordedProcess(SourcePtr source, Count number) : source_(std::move(source)), number_(number) {}

  void take(const RecordedRow& row, std::size_t gpu);
  [[nodiscard]] Bytes live_on(std::size_t gpu) const;
  [[nodiscard]] std::vector<RecordedPart> finish();

 private:
  struct OnGpu {
    RecordedPart part;
    IdPool<BlockId> ids;
    std::map<std::string_view, int> stream_numbers;
    Count streams = 0;
    Count most_streams = 0;
    std::set<std::size_t> blocks;  // the live ones
    Bytes live = 0;
    std::optional<Bytes> heap;
    bool uses_pool = false;
    std::optional<Setting> release_threshold;
  };

  // Memory that was made by handle lasts until it is both released and unmapped.
  struct Block {
    std::size_t gpu = 0;
    TraceRow row;
    Count holds = 1;
  };

  OnGpu& on(std::size_t gpu);
  void allocate(const RecordedRow& row, std::size_t gpu);
  void let_go(std::size_t block, int line);
  void take_mapping(const RecordedRow& row);
  void set_limit(const RecordedRow& row, OnGpu& state);

  SourcePtr source_;
  Count number_;
  std::map<std::size_t, OnGpu> gpus_;
  std::vector<Block> blocks_;
  std::map<std::string_view, std::size_t> handles_;
  std::multimap<Count, std::size_t> mappings_;  // by address
};

}  // namespace vramplan::read
