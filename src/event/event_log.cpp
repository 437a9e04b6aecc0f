#include "event/event_log.hpp"

#include <algorithm>

namespace vramplan {
namespace {

constexpr std::size_t kLongestLoggedRun = 500'000;

// Whether they differ at most in what an entry holds.
bool fit_one_pattern(const Action& kept, const Action& action) {
  if (kept.index() != action.index()) return false;
  if (const auto* block = std::get_if<Allocate>(&action)) {
    const auto traits = [](const Allocate& one) {
      return std::tie(one.label, one.pitched_rows, one.most, one.pool, one.kind, one.piles_up, one.was_refused,
                      one.borrowed, one.allowance, one.shape.element_bits);
    };
    const auto& other = std::get<Allocate>(kept);
    return traits(*block) == traits(other) && std::ranges::equal(block->shape.sides, other.shape.sides);
  }
  if (const auto* freed = std::get_if<Free>(&action)) return freed->replaced == std::get<Free>(kept).replaced;
  return std::holds_alternative<Sync>(action) || std::holds_alternative<Release>(action);
}

// Of a block's label and shape, or else of the address of the step's text.
std::size_t hash_of(const Event& event) {
  const auto* block = std::get_if<Allocate>(&event.action);
  if (block == nullptr) return std::hash<const void*>()(event.location->action.data());
  std::size_t hash = std::hash<const void*>()(block->label) + static_cast<std::size_t>(block->shape.element_bits);
  for (const Count side : block->shape.sides) hash = hash * 1'000'003 + static_cast<std::size_t>(side);
  return hash;
}

struct LogPlayer {
  EventSource origin;                   // owns the labels and texts
  std::shared_ptr<const EventLog> log;  // null where the run is too long

  void operator()(const EventSink& sink) const {
    if (log) return log->play(sink);
    origin(sink);
  }
};

}  // namespace

const EventLog::Pattern* EventLog::pattern_for(const Event& event) {
  const StepLocation& location = *event.location;
  const Pattern*& newest = newest_[hash_of(event)];
  if (newest != nullptr && newest->file == location.file && newest->step == location.action &&
      fit_one_pattern(newest->action, event.action)) {
    return newest;
  }
  Pattern& added = patterns_.emplace_back(Pattern{event.action, location.file, location.action});
  if (auto* block = std::get_if<Allocate>(&added.action); block != nullptr && !block->shape.sides.empty()) {
    block->shape.sides = shapes_.emplace_back(block->shape.sides.begin(), block->shape.sides.end());
  }
  if (auto* launch = std::get_if<Launch>(&added.action)) launch->kernel = &kernels_.emplace_back(*launch->kernel);
  newest = &added;
  return newest;
}

void EventLog::add(const Event& event) {
  if (frames_.empty() || frames_.back() != event.location->frame) frames_.push_back(event.location->frame);
  Entry entry{.pattern = pattern_for(event),
              .frame = static_cast<std::uint32_t>(frames_.size() - 1),
              .line = event.location->line,
              .process = event.process,
              .gpu = event.gpu};
  if (const auto* block = std::get_if<Allocate>(&event.action)) {
    entry.block = block->id;
    entry.bytes = block->bytes;
    entry.stream = block->stream;
  } else if (const auto* freed = std::get_if<Free>(&event.action)) {
    entry.block = freed->id;
  }
  entries_.push_back(entry);
}

void EventLog::play(const EventSink& sink) const {
  StepLocation location;
  std::size_t frame = frames_.size();
  for (const Entry& entry : entries_) {
    if (frame != entry.frame) {
      frame = entry.frame;
      location.frame = FramePtr(FramePtr(), frames_[frame].get());  // not owning, so threads share no count
    }
    location.file = entry.pattern->file;
    location.line = entry.line;
    location.action = entry.pattern->step;
    Event event{.action = entry.pattern->action, .gpu = entry.gpu, .location = &location, .process = entry.process};
    if (auto* block = std::get_if<Allocate>(&event.action)) {
      block->id = entry.block;
      block->bytes = entry.bytes;
      block->stream = entry.stream;
    } else if (auto* freed = std::get_if<Free>(&event.action)) {
      freed->id = entry.block;
    }
    if (!sink(event)) return;
  }
}

EventSource logged(EventSource source) {
  if (source.target<LogPlayer>() != nullptr) return source;
  auto log = std::make_shared<EventLog>();
  source([&log](const Event& event) {
    log->add(event);
    return log->size() <= kLongestLoggedRun;
  });
  if (log->size() > kLongestLoggedRun) log.reset();
  return LogPlayer{std::move(source), std::move(log)};
}

}  // namespace vramplan
