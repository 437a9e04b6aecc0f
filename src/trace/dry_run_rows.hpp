// Reads what a dry run has beyond a recording: places in the program, categories, settings and doubts.
#pragma once

#include <limits>
#include <set>
#include <unordered_map>

#include "trace/progress_rows.hpp"

namespace vramplan::trace {

inline constexpr int kNoEnd = std::numeric_limits<int>::max();

// The phase that an allocation's step was given, as in "addmm in train.py (training)".
std::optional<Phase> phase_of_step(std::string_view step);

class DryRunRows {
 public:
  // The lines of a process's first and last rows.
  struct Lifetime {
    int first = 0;
    int last = kNoEnd;
  };

  // The recording must outlive it.
  explicit DryRunRows(Recording& recording);

  // Returns whether that is all there is to do with the row. An allocation's gets its label and its place.
  bool take(RecordedRow& row, int gpu);

  // For each of the recording's parts in turn, before `finish`.
  void describe(RecordedPart& part, bool is_pytorch, Lifetime lifetime);
  void finish();

 private:
  struct LaterCategory {
    std::string_view name;
    std::string_view allowance;
  };

  void look_ahead();
  void place(RecordedRow& row);
  void note_refusal(const RecordedRow& row);
  void add_doubt(const RecordedRow& row);
  void add_setting(const RecordedRow& row);
  [[nodiscard]] Position position_of(std::string_view site) const {
    return position_of_site(site, *recording_.trace.labels);
  }
  void choose_parts_at_peak(int gpu);

  Recording& recording_;
  DryRunHeader& header_;
  ProgressRows progress_{recording_};
  std::unordered_map<int, LaterCategory> categories_;           // by the line of the allocation
  std::map<std::string, std::string_view, std::less<>> steps_;  // each text is kept once
  AllocatorChoice pytorch_{.kind = AllocatorKind::pytorch, .shows_libraries = true};
  std::set<int> survived_;  // the lines of refused workspaces that PyTorch did without
  std::optional<Doubt> first_refusal_;
  std::vector<Lifetime> lifetimes_;  // of the parts
};

}  // namespace vramplan::trace
