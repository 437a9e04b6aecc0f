#include "alloc/range_set.hpp"

#include <algorithm>

namespace vramplan::alloc {

void RangeSet::add(Range range, Count since) {
  if (range.size() <= 0) return;
  if (const auto below = runs_.find(range.first); below != runs_.end() && below->second.since == since) {
    range.first = below->second.first;
    runs_.erase(below);
  }
  const auto above = runs_.upper_bound(range.last);
  const bool joins = above != runs_.end() && above->second.first == range.last && above->second.since == since;
  runs_[joins ? above->first : range.last] = {range.first, since};
}

void RangeSet::remove(Range range) {
  if (range.size() <= 0) return;
  for (auto run = runs_.upper_bound(range.first); run != runs_.end() && run->second.first < range.last;) {
    const auto [last, old] = *run;
    run = runs_.erase(run);
    if (old.first < range.first) runs_[range.first] = old;
    if (last > range.last) runs_[last] = {range.last, old.since};
  }
}

std::vector<Range> RangeSet::within(Range range) const {
  std::vector<Range> members;
  for (auto run = runs_.upper_bound(range.first); run != runs_.end() && run->second.first < range.last; ++run) {
    members.push_back({std::max(range.first, run->second.first), std::min(range.last, run->first)});
  }
  return members;
}

bool RangeSet::overlaps(Range range) const {
  const auto run = runs_.upper_bound(range.first);
  return run != runs_.end() && run->second.first < range.last;
}

Range RangeSet::oldest() const {
  const auto run = std::min_element(runs_.begin(), runs_.end(),
                                    [](const auto& a, const auto& b) { return a.second.since < b.second.since; });
  return {run->second.first, run->first};
}

}  // namespace vramplan::alloc
