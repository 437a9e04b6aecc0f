#pragma once

#include <map>
#include <string>

#include "core/trace.hpp"

// Other tools' records of allocations, as vramplan's own trace.
namespace vramplan::read {

struct ImportedTrace {
  std::string csv;
  Names notes;  // what was left out or assumed
  std::map<std::string, std::int64_t>
      tally;  // for the summary: `peak_bytes`, `live_at_end_bytes`, and the reader's own
};

// Writes the rows, giving ids to addresses and small numbers to streams.
class TraceWriter {
 public:
  explicit TraceWriter(AllocatorKind allocator, const std::string& variable = {});

  // An address that is still live is taken to have been freed unseen.
  void allocate(const std::string& address, Bytes bytes, std::int64_t stream = 0, bool refused = false,
                std::string_view name = {});
  // False if it is not live.
  bool free(const std::string& address);
  void release();

  // What the real allocator holds, from the next row on.
  void set_reserved(Bytes bytes) { reserved_ = std::to_string(bytes); }

  ImportedTrace finish(Names notes);

 private:
  std::string csv_;
  std::string reserved_;
  std::map<std::string, std::pair<Count, Bytes>> live_;
  std::map<std::int64_t, int> streams_{{0, 0}};
  Count allocations_ = 0;
  Bytes live_bytes_ = 0;
  Bytes peak_ = 0;
};

// Each gives none if the text is not of its kind. `gpu` chooses among several; the default is the busiest.
std::optional<ImportedTrace> read_snapshot(std::string_view bytes, std::optional<Count> gpu);
std::optional<ImportedTrace> read_acc_notify(std::string_view text, std::optional<Count> gpu);
std::optional<ImportedTrace> read_rmm_log(const SourcePtr& source);

}  // namespace vramplan::read
