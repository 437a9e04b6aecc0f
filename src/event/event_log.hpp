// The one stored form of what a program did: the events of all its processes on all its GPUs, in order.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "event/event.hpp"

namespace vramplan {

// Most events differ from an earlier one of the same step only in their block, size and stream. Those are all that is
// kept for each, so a million events take about 40 MB.
class EventLog {
 public:
  EventLog() = default;
  EventLog(EventLog&&) = default;  // and no copies, since its events point into it
  EventLog& operator=(EventLog&&) = default;

  // Copies whatever of the event lasts only for the call. Its labels, texts and file must outlive the log.
  void add(const Event& event);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  // A launch's kernel, a block's shape and a location's frames last as long as the log, and no longer. Threads may play
  // one log at once.
  void play(const EventSink& sink) const;

 private:
  // What the events of one step share.
  struct Pattern {
    Action action;
    const Source* file = nullptr;
    std::string_view step;
  };

  struct Entry {
    const Pattern* pattern = nullptr;
    Bytes bytes = 0;
    BlockId block{};
    std::uint32_t frame = 0;  // into frames_
    int line = 0;
    int process = 0;
    int gpu = 0;
    int stream = 0;
  };

  const Pattern* pattern_for(const Event& event);

  std::deque<Entry> entries_;
  std::deque<FramePtr> frames_;
  // Deques, so that pointers into them last.
  std::deque<Pattern> patterns_;
  std::deque<std::vector<Count>> shapes_;
  std::deque<Kernel> kernels_;
  std::unordered_map<std::size_t, const Pattern*> newest_;  // by a hash of what tells most patterns apart
};

// The same events, worked out once and then played from a log, which costs far less. A run too long to keep is worked
// out each time.
EventSource logged(EventSource source);

}  // namespace vramplan
