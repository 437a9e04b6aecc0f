// Turns one process's rows of a recording into events.
#pragma once

#include <map>
#include <set>

#include "core/csv.hpp"
#include "core/id_pool.hpp"
#include "trace/recording.hpp"

namespace vramplan::trace {

// The cells of one row.
struct RecordedRow {
  RecordedOp op = RecordedOp::sample;
  int line = 0;
  std::string_view id;
  std::string_view bytes;
  std::string_view stream;
  bool refused = false;
  std::string_view name;
  std::string_view detail;
  std::string_view pid;
  // What a dry run knows of an allocation.
  const Label* label = nullptr;
  std::optional<StepLocation> location;
  bool borrowed = false;
  std::optional<Bytes> allowance;

  static RecordedRow at(const CsvReader& table);

  // Programs pass SIZE_MAX for "everything", and a request that fails may be of any size.
  [[nodiscard]] bool is_past_largest_size() const;
  [[nodiscard]] Bytes size() const;
  // The value of `key=value` in the detail, or nothing.
  [[nodiscard]] std::string_view setting(std::string_view key) const;
};

// A block is found by its address, whichever GPU is current.
class RecordedProcess {
 public:
  // Its events go into `trace`, among those of the other processes.
  RecordedProcess(Trace& trace, int number) : trace_(trace), number_(number) {}

  void take(const RecordedRow& row, int gpu);

  void saw_in_use(int gpu, Bytes used);

  [[nodiscard]] Bytes live_on(int gpu) const;
  [[nodiscard]] std::vector<RecordedPart> parts() const;

 private:
  struct OnGpu {
    RecordedPart part;
    std::map<std::string_view, int> stream_numbers;  // by handle
    Count streams = 0;
    Count max_streams = 0;
    std::set<std::size_t> live_blocks;  // into blocks_
    Bytes live_bytes = 0;
    std::optional<Setting> release_threshold;
    Bytes highest_threshold = 0;
    std::vector<std::string_view> async_pools;  // by handle, in the order of their first use
  };

  struct Block {
    BlockId id{};
    int gpu = 0;
    Bytes bytes = 0;
    std::string_view handle;
    Count references = 1;  // memory that was made by handle lasts until it is both released and unmapped
  };

  OnGpu& on(int gpu, int line);
  void add(const Action& action, int line, const OnGpu& state);
  void allocate(const RecordedRow& row, OnGpu& state);
  static PoolId async_pool_of(const RecordedRow& row, OnGpu& state);
  void drop_reference(std::size_t block, int line);
  void take_mapping(const RecordedRow& row);
  void set_limit(const RecordedRow& row, OnGpu& state);
  void create_stream(const RecordedRow& row, OnGpu& state);
  void launch(const RecordedRow& row, const OnGpu& state);
  void reset(const RecordedRow& row, OnGpu& state);

  Trace& trace_;
  int number_;
  IdPool<BlockId> ids_;
  std::map<int, OnGpu> gpus_;
  std::vector<Block> blocks_;
  std::map<std::string_view, std::size_t> handles_;
  std::multimap<Count, std::size_t> mappings_;  // by address
};

}  // namespace vramplan::trace
