#include "sim/timeline_recorder.hpp"

#include <algorithm>
#include <numeric>

#include "core/id_pool.hpp"

namespace vramplan::sim {

void TimelineRecorder::add(const Label& label, Bytes allocated) {
  std::size_t& series = entry_for(series_of_, label.number);
  if (series == 0) {
    const auto index = static_cast<std::size_t>(std::find(categories_.begin(), categories_.end(), label.category) -
                                                categories_.begin());
    if (index == categories_.size() && index < kBufferSeries) categories_.push_back(label.category);
    if (index == kBufferSeries) categories_.back() = "other categories";
    series = kFirstBufferSeries + std::min(index, kBufferSeries - 1);
  }
  now_.at(series) += allocated;
}

void TimelineRecorder::note(Count event, const Place& place, Bytes used, const Context& context) {
  if (std::exchange(revision_, context.revision()) != context.revision()) {
    std::fill_n(now_.begin(), kFirstBufferSeries, 0);
    for (const Context::Charge& charge : context.charges()) {
      now_.at(charge.row.category == "local_memory" ? 1 : charge.row.category == "heap" ? 2 : 0) += charge.row.bytes;
    }
  }
  now_.back() = used - std::accumulate(now_.begin(), now_.end() - 1, Bytes{0});
  if (notes_ == stretch_ * result::kMostTimelinePoints) halve();
  if (notes_++ % stretch_ == 0) {
    points_.emplace_back();
  } else if (std::pair(used, -now_.back()) <= points_.back().height()) {
    return;
  }
  Point& point = points_.back();
  point.event = event;
  point.place = place;
  point.used = used;
  point.stack = now_;
}

void TimelineRecorder::halve() {
  for (std::size_t kept = 0; kept < points_.size() / 2; ++kept) {
    points_[kept] = points_[2 * kept + (points_[2 * kept + 1].height() > points_[2 * kept].height() ? 1 : 0)];
  }
  points_.resize(points_.size() / 2);
  stretch_ *= 2;
}

std::shared_ptr<const result::Timeline> TimelineRecorder::finish() const {
  auto timeline = std::make_shared<result::Timeline>();
  timeline->categories = {"context and runtime", "local memory", "device heap"};
  timeline->categories.insert(timeline->categories.end(), categories_.begin(), categories_.end());
  timeline->categories.resize(now_.size() - 1);
  timeline->categories.emplace_back("reserved but unused");
  for (const Point& point : points_) {
    timeline->points.push_back(
        {{point.event, point.place.line, point.place.describe()}, {point.stack.begin(), point.stack.end()}});
    timeline->peak = std::max(timeline->peak, point.used);
  }
  return timeline;
}

}  // namespace vramplan::sim
