#pragma once

#include "sim/context.hpp"

namespace vramplan::sim {

// Memory by category over a run of any length, in a bounded number of points.
class TimelineRecorder {
 public:
  void add(const Label& label, Bytes allocated);
  void remove(std::size_t label, Bytes allocated) { now_.at(series_of_[label]) -= allocated; }
  void note(Count event, const Place& place, Bytes used, const Context& context);

  [[nodiscard]] std::shared_ptr<const result::Timeline> finish() const;

 private:
  // The driver's three, the buffers' categories, and then what is unused.
  static constexpr std::size_t kFirstBufferSeries = 3;
  static constexpr std::size_t kBufferSeries = 6;
  using Stack = std::array<Bytes, kFirstBufferSeries + kBufferSeries + 1>;

  struct Point {
    Count event = 0;
    Place place;
    Bytes used = 0;
    Stack stack{};

    // Among equals, the one with the most in use is the one worth keeping.
    [[nodiscard]] std::pair<Bytes, Bytes> height() const { return {used, -stack.back()}; }
  };

  void halve();

  Stack now_{};
  Names categories_;
  std::vector<std::size_t> series_of_;  // for each label; 0 until it is first seen
  Count revision_ = -1;
  std::vector<Point> points_;
  Count stretch_ = 1;  // notes to a point
  Count notes_ = 0;
};

}  // namespace vramplan::sim
