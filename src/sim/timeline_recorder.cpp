#include "sim/timeline_recorder.hpp"

#include <algorithm>
#include <numeric>

#include "core/id_pool.hpp"
#include "sim/moment.hpp"

namespace vramplan::sim {

// Categories get a series each as they come, and any that are too many share the last.
std::size_t TimelineRecorder::series_of(const Label& label) {
  std::optional<std::uint8_t>& series = entry_for(series_by_label_, label.number);
  if (series) return *series;
  const auto index =
      static_cast<std::size_t>(std::find(categories_.begin(), categories_.end(), label.category) - categories_.begin());
  if (index == kBlockSeries) {
    categories_.back() = "other categories";
  } else if (index == categories_.size()) {
    categories_.push_back(label.category);
  }
  series = static_cast<std::uint8_t>(kFirstBlockSeries + std::min(index, kBlockSeries - 1));
  return *series;
}

void TimelineRecorder::on_allocate(const HeldBlock& block, const Allocate& /*request*/, ScratchShares /*shares*/) {
  now_.at(series_of(*block.label)) += block.allocated;
}

void TimelineRecorder::on_free(const HeldBlock& block, bool /*replaced*/) {
  now_.at(series_of(*block.label)) -= block.allocated;
}

void TimelineRecorder::count_overheads(const OverheadsPtr& overheads) {
  counted_overheads_ = overheads;
  std::fill_n(now_.begin(), kFirstBlockSeries, 0);
  for (const Overhead& overhead : *overheads) {
    switch (overhead.row.kind) {
      case result::RowKind::local_memory: now_[kLocalMemorySeries] += overhead.row.bytes; break;
      case result::RowKind::heap: now_[kHeapSeries] += overhead.row.bytes; break;
      case result::RowKind::unused_pool: break;  // the last series is whatever is left
      default: now_[kContextSeries] += overhead.row.bytes;
    }
  }
}

void TimelineRecorder::on_reading(const Reading& reading) {
  if (reading.overheads != counted_overheads_) count_overheads(reading.overheads);
  now_.back() = reading.used - std::accumulate(now_.begin(), now_.end() - 1, Bytes{0});
  if (readings_ == stretch_ * result::kMaxTimelinePoints) halve();
  const bool begins_stretch = readings_ == stretch_ * std::ssize(points_);
  ++readings_;
  if (begins_stretch) {
    points_.emplace_back();
  } else if (std::pair(reading.used, -now_.back()) <= points_.back().height()) {
    return;
  }
  points_.back() = {.event = reading.event, .location = reading.location, .used = reading.used, .stack = now_};
}

void TimelineRecorder::halve() {
  for (std::size_t kept = 0; kept < points_.size() / 2; ++kept) {
    const Point& earlier = points_[2 * kept];
    const Point& later = points_[2 * kept + 1];
    points_[kept] = later.height() > earlier.height() ? later : earlier;
  }
  points_.resize(points_.size() / 2);
  stretch_ *= 2;
}

std::shared_ptr<const result::Timeline> TimelineRecorder::timeline() const {
  auto timeline = std::make_shared<result::Timeline>();
  timeline->categories = {"context and runtime", "local memory", "device heap"};
  timeline->categories.insert(timeline->categories.end(), categories_.begin(), categories_.end());
  timeline->categories.resize(now_.size() - 1);
  timeline->categories.emplace_back("reserved but unused");
  timeline->points.reserve(points_.size());
  for (const Point& point : points_) {
    timeline->points.push_back(
        {point.event, describe_location(point.location), {point.stack.begin(), point.stack.end()}});
    timeline->peak = std::max(timeline->peak, point.used);
  }
  return timeline;
}

}  // namespace vramplan::sim
