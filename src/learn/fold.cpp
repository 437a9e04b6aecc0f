#include "learn/fold.hpp"

#include <span>

#include "learn/periods.hpp"

namespace vramplan::learn {
namespace {

constexpr std::size_t kLeastSaving = 4;  // a loop's own lines are three
constexpr std::size_t kDeepestLoop = 4;

// Any two rounds differ by some stride, so it takes three to show that the index moves evenly.
std::vector<Repetition> loops_in(std::span<const Folded> steps) {
  const auto alike = [&](std::size_t at, std::size_t period) {
    return steps[at].action == steps[at + period].action && steps[at].strides == steps[at + period].strides;
  };
  const auto stride = [&](std::size_t at, std::size_t period) { return steps[at + period].index - steps[at].index; };
  std::vector<Repetition> loops;
  find_repetitions(
      steps.size(), 1, [&](std::size_t at, std::size_t period) { return alike(at, period) && stride(at, period) == 0; },
      loops);
  find_repetitions(
      steps.size(), 2,
      [&](std::size_t at, std::size_t period) {
        return alike(at, period) && alike(at + period, period) && stride(at, period) == stride(at + period, period);
      },
      loops);
  std::erase_if(loops, [](const Repetition& loop) { return loop.saving() < kLeastSaving; });
  return best_apart(std::move(loops), steps.size());
}

void fold_into(std::vector<Folded>& folded, std::span<Folded> steps) {
  const bool may_nest = !steps.empty() && steps.front().strides.size() < kDeepestLoop;
  const std::vector<Repetition> loops = may_nest ? loops_in(steps) : std::vector<Repetition>();
  if (loops.empty()) {
    std::move(steps.begin(), steps.end(), std::back_inserter(folded));
    return;
  }
  std::size_t done = 0;
  for (const Repetition& loop : loops) {
    fold_into(folded, steps.subspan(done, loop.start - done));
    for (std::size_t at = loop.start; at < loop.start + loop.period; ++at)
      steps[at].strides.push_back(steps[at + loop.period].index - steps[at].index);
    Folded whole{.times = static_cast<Count>(loop.times)};
    fold_into(whole.body, steps.subspan(loop.start, loop.period));
    folded.push_back(std::move(whole));
    done = loop.end();
  }
  fold_into(folded, steps.subspan(done));
}

}  // namespace

std::vector<Folded> fold(std::vector<Folded> steps) {
  std::vector<Folded> folded;
  fold_into(folded, steps);
  return folded;
}

}  // namespace vramplan::learn
