#include "learn/unfold.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/id_pool.hpp"
#include "learn/library_rules.hpp"

namespace vramplan::learn {
namespace {

class Unfolder {
 public:
  Unfolder(const Program& program, const Point& point, const CardFacts& card)
      : program_(program), point_(point), card_(card) {
    trace_.source = make_source("the learned model", "");
    trace_.allocator = program.allocator;
  }

  trace::Trace run() {
    for (const auto& [key, fit] : program_.context) {
      if (key == "streams") {
        trace_.add(CreateStreams{size_of(fit)}, 0);
      } else {
        trace_.add(SetLimit{key == "stack" ? Limit::stack : Limit::heap, size_of(fit)}, 0);
      }
    }
    for (const LearnedFft& fft : program_.ffts)
      trace_.add(
          Allocate{.id = ids_.take(), .bytes = fft.workspace_at(point_).bytes, .label = trace_.labels->label("")}, 0);
    play(program_.steps);
    trace_.block_count = ids_.issued();
    return std::move(trace_);
  }

 private:
  [[nodiscard]] Bytes size_of(std::size_t fit) const {
    const double size = std::ceil(program_.fits[fit].formula.at(point_));
    return static_cast<Bytes>(std::clamp(size, 0.0, static_cast<double>(kLargestSize)));
  }

  void play(const std::vector<Folded>& steps) {
    for (const Folded& step : steps) {
      if (step.times == 0) {
        perform(program_.actions[step.action],
                std::inner_product(step.strides.begin(), step.strides.end(), rounds_.begin(), step.index));
        continue;
      }
      for (rounds_.push_back(0); rounds_.back() < step.times; ++rounds_.back()) play(step.body);
      rounds_.pop_back();
    }
  }

  void perform(const Action& action, Count index) {
    switch (action.verb) {
      case Action::Verb::alloc: return allocate(action.group, index);
      case Action::Verb::free: return free(action.group, index, index);
      case Action::Verb::free_all: return free(action.group, 0, std::numeric_limits<Count>::max());
      case Action::Verb::launch: return launch(program_.groups[action.group]);
      case Action::Verb::sync: return trace_.add(Sync{}, 0);
      case Action::Verb::release: return trace_.add(Release{}, 0);
    }
  }

  void allocate(std::size_t number, Count index) {
    const Group& group = program_.groups[number];
    Allocate block{.id = ids_.take(),
                   .stream = group.stream,
                   .bytes = size_of(group.fit),
                   .pitched_rows = group.rows_fit ? size_of(*group.rows_fit) : 0,
                   .pool = group.below_pool ? PoolId::none : PoolId::own,
                   .label = trace_.labels->label("")};
    if (group.rows_fit) block.bytes = total_size(block.pitched_rows, block.bytes);
    if (group.reduction_width > 0) block.bytes = reduction_size(block.bytes, group.reduction_width, card_);
    live_[{number, index}] = block.id;
    trace_.add(block, 0);
  }

  void free(std::size_t group, Count first, Count last) {
    for (auto block = live_.lower_bound({group, first}); block != live_.upper_bound({group, last});
         block = live_.erase(block)) {
      trace_.add(Free{block->second}, 0);
      ids_.give_back(block->second);
    }
  }

  void launch(const Group& group) {
    Kernel kernel = *group.kernel;
    kernel.stack = size_of(group.fit);
    for (HeapRequest& request : kernel.mallocs) request.label = trace_.labels->label(request.label->name);
    trace_.add(Launch{&kernel}, 0);
  }

  const Program& program_;
  const Point& point_;
  const CardFacts& card_;
  trace::Trace trace_;
  IdPool<BlockId> ids_;
  std::map<std::pair<std::size_t, Count>, BlockId> live_;  // by group and index
  std::vector<Count> rounds_;                              // of the loops that are under way, outermost first
};

}  // namespace

trace::TracePtr unfold(const Program& program, const Point& point, const CardFacts& card) {
  return std::make_shared<const trace::Trace>(Unfolder(program, point, card).run());
}

}  // namespace vramplan::learn
