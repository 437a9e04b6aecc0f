#include "core/event_tape.hpp"

#include <deque>
#include <memory>
#include <mutex>

namespace vramplan {
namespace {

constexpr std::size_t kLongestTape = 500'000;  // about 50 MB

class Tape {
 public:
  explicit Tape(EventSource source) : source_(std::move(source)) {}

  void play(const EventSink& sink) {
    if (const std::scoped_lock lock(guard_); !recorded_) record();
    if (!whole_) return source_(sink);
    Place place;
    const std::vector<Place::Frame>* frames = nullptr;
    for (const Entry& entry : entries_) {
      if (frames != entry.frames) place.frames = *(frames = entry.frames);
      place.line = entry.line;
      place.action = entry.step;
      if (!sink({entry.action, entry.gpu, &place})) return;
    }
  }

 private:
  struct Entry {
    Action action;
    int gpu = 0;
    int line = 0;
    std::string_view step;
    const std::vector<Place::Frame>* frames = nullptr;
  };

  void record() {
    entries_.clear();  // of an earlier try that threw
    source_([this](const Event& event) {
      if (frames_.empty() || frames_.back() != event.place->frames) frames_.push_back(event.place->frames);
      Action& action =
          entries_.emplace_back(Entry{event.action, event.gpu, event.place->line, event.place->action, &frames_.back()})
              .action;
      // What an event points at lasts only for the call.
      if (auto* block = std::get_if<Allocate>(&action); block != nullptr && !block->shape.empty())
        block->shape = shapes_.emplace_back(block->shape.begin(), block->shape.end());
      if (auto* launch = std::get_if<Launch>(&action)) launch->kernel = &kernels_.emplace_back(*launch->kernel);
      return entries_.size() <= kLongestTape;
    });
    recorded_ = true;
    whole_ = entries_.size() <= kLongestTape;
    if (whole_) return;
    entries_ = {};
    frames_ = {};
    shapes_ = {};
    kernels_ = {};
  }

  EventSource source_;
  std::mutex guard_;
  bool recorded_ = false;
  bool whole_ = false;
  std::deque<Entry> entries_;
  std::deque<std::vector<Place::Frame>> frames_;
  std::deque<std::vector<Count>> shapes_;
  std::deque<Kernel> kernels_;
};

struct Player {
  std::shared_ptr<Tape> tape;
  void operator()(const EventSink& sink) const { tape->play(sink); }
};

}  // namespace

EventSource taped(EventSource source) {
  if (source.target<Player>() != nullptr) return source;
  return Player{std::make_shared<Tape>(std::move(source))};
}

}  // namespace vramplan
