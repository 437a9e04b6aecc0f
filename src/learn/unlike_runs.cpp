#include "learn/unlike_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace vramplan::learn {
namespace {

// "A few allocations": this many, or this share of them.
constexpr Count kFewItems = 8;
constexpr Count kFewInEvery = 10;
// Libraries add a few blocks once a size passes some threshold. More blocks are a trend if they come in several steps
// and hold this share of the peak, or in one step and hold the larger share. Both are judgements.
constexpr double kShareOfSteps = 0.02;
constexpr double kShareOfOneStep = 0.2;

struct Live {
  Count blocks = 0;
  double bytes = 0;
};

// The most that is live at once in a run, of all its blocks or of those that some other run lacks.
Live most_live(const std::vector<Column>& columns, std::size_t run, bool only_odd) {
  std::vector<Live> frees(columns.size() + 1);
  Live now;
  Live most;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const Column& column = columns[at];
    now = {now.blocks - frees[at].blocks, now.bytes - frees[at].bytes};
    if (column.item.kind != Item::Kind::alloc || !column.sizes[run] || column.reduction_width > 0 ||
        (only_odd && column.in_every_run()))
      continue;
    const double bytes = static_cast<double>(*column.sizes[run]) * static_cast<double>(column.rows[run].value_or(1));
    now = {now.blocks + 1, now.bytes + bytes};
    most = {std::max(most.blocks, now.blocks), std::max(most.bytes, now.bytes)};
    if (column.item.lifetime == kNeverFreed) continue;
    Live& freed = frees[at + column.item.lifetime];
    freed = {freed.blocks + 1, freed.bytes + bytes};
  }
  return most;
}

// More layers, say, make more blocks. No formula for their sizes would show that, and the model would be too small.
void refuse_growing_counts(const Program& program, const std::vector<Column>& columns) {
  std::vector<Count> counts;
  double share = 0;
  for (std::size_t run = 0; run < program.runs.size(); ++run) {
    const Live odd = most_live(columns, run, true);
    counts.push_back(odd.blocks);
    share = std::max(share, odd.bytes / std::max(most_live(columns, run, false).bytes, 1.0));
  }
  if (share < (std::set(counts.begin(), counts.end()).size() > 2 ? kShareOfSteps : kShareOfOneStep)) return;
  for (std::size_t parameter = 0; parameter < program.parameters.size(); ++parameter) {
    std::map<Count, Count> most;  // for each value
    for (std::size_t run = 0; run < counts.size(); ++run) {
      Count& blocks = most[program.runs[run].point[parameter]];
      blocks = std::max(blocks, counts[run]);
    }
    const Count rise = most.rbegin()->second - most.begin()->second;
    if (rise < 2 ||
        !std::is_sorted(most.begin(), most.end(), [](const auto& a, const auto& b) { return a.second < b.second; }))
      continue;
    throw InputError(
        fmt::format("the number of live blocks grows with {}, by {} in these runs, and `learn` fits only sizes",
                    program.parameters[parameter], with_commas(rise)),
        "keep it at its real value in every run, or write that loop in a model. If a library changes its method with "
        "the size, leave out the smallest runs");
  }
}

}  // namespace

void refuse_unlike_runs(const Program& program, const std::vector<Column>& columns) {
  const Count odd =
      std::count_if(columns.begin(), columns.end(), [](const Column& column) { return !column.in_every_run(); });
  refuse_growing_counts(program, columns);
  if (odd <= std::max(kFewItems, std::ssize(columns) / kFewInEvery)) return;
  throw InputError(fmt::format("the runs do not line up: {} of {} allocations are not in all of them", with_commas(odd),
                               with_commas(std::ssize(columns))),
                   "they must be of one program, with the same number of iterations");
}

}  // namespace vramplan::learn
