#include "learn/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "learn/library_rules.hpp"
#include "learn/naming.hpp"

namespace vramplan::learn {
namespace {

// "A few allocations": this many, or this share of them.
constexpr Count kFewItems = 8;
constexpr Count kFewInEvery = 10;
// Loaded code takes pages, and which kernels are loaded changes with the size. Less than this is no trend.
constexpr Bytes kUnattributedNoise = 32 * kMiB;

double volume_of(const Run& run) {
  return std::accumulate(run.point.begin(), run.point.end(), 1.0,
                         [](double size, Count side) { return size * static_cast<double>(side); });
}

std::vector<Items> comparable_items(const std::vector<Run>& runs) {
  std::vector<Items> all;
  all.reserve(runs.size());
  for (const Run& run : runs) all.push_back(items_of(*run.trace));
  const auto [shortest, longest] =
      std::minmax_element(all.begin(), all.end(), [](const Items& a, const Items& b) { return a.size() < b.size(); });
  if (std::ssize(*longest) - std::ssize(*shortest) > std::ssize(*longest) / 50 || longest->size() > kMostItems) {
    for (Items& items : all) items = with_loops_cut(items);
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (all[run].size() <= kMostItems) continue;
    throw LimitError(
        fmt::format("'{}' has more than the limit of {} allocations", runs[run].name, with_commas(kMostItems)),
        "a few iterations are enough");
  }
  return all;
}

// More layers, say, make more blocks. No formula for their sizes would show that, and the model would be too small.
void refuse_growing_counts(const Program& program, const std::vector<Items>& items) {
  for (std::size_t parameter = 0; parameter < program.parameters.size(); ++parameter) {
    std::map<Count, std::pair<Count, Count>> live;  // the least and the most, for each value
    for (std::size_t run = 0; run < items.size(); ++run) {
      const Count blocks = most_live(items[run]);
      auto& [least, most] = live.try_emplace(program.runs[run].point[parameter], blocks, blocks).first->second;
      std::tie(least, most) = std::pair(std::min(least, blocks), std::max(most, blocks));
    }
    const bool rises = std::adjacent_find(live.begin(), live.end(), [](const auto& a, const auto& b) {
                         return a.second.second >= b.second.first;
                       }) == live.end();
    const Count from = live.begin()->second.second;
    const Count to = live.rbegin()->second.first;
    if (!rises || to - from < (live.size() > 2 ? 2 : 4)) continue;
    throw InputError(fmt::format("the number of live blocks grows with {}, from {} to {}, and `learn` fits only sizes",
                                 program.parameters[parameter], with_commas(from), with_commas(to)),
                     "keep it at its real value in every run, or write that loop in a model");
  }
}

void refuse_unlike_runs(const std::vector<Column>& columns) {
  const Count odd = std::count_if(columns.begin(), columns.end(), [](const Column& column) {
    return std::count(column.sizes.begin(), column.sizes.end(), std::nullopt) > 0;
  });
  if (odd <= std::max(kFewItems, std::ssize(columns) / kFewInEvery)) return;
  throw InputError(fmt::format("the runs do not line up: {} of {} allocations are not in all of them", with_commas(odd),
                               with_commas(std::ssize(columns))),
                   "they must be of one program, with the same number of iterations");
}

// The highest that a run sets each key of `context` to.
std::map<std::string, Sizes> context_of(const std::vector<Run>& runs) {
  std::map<std::string, Sizes> keys;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto raise = [&](const char* key, Bytes value) {
      std::optional<Bytes>& highest = keys.try_emplace(key, runs.size()).first->second[run];
      highest = std::max(highest.value_or(0), value);
    };
    for (const ContextChange& change : runs[run].trace->changes) {
      if (const auto* set = std::get_if<SetLimit>(&change.what))
        raise(set->limit == Limit::stack ? "stack" : "heap", set->bytes);
      if (const auto* streams = std::get_if<CreateStreams>(&change.what)) raise("streams", streams->count);
    }
  }
  if (const auto streams = keys.find("streams"); streams != keys.end()) {
    std::fill(streams->second.begin(), streams->second.end(),
              *std::max_element(streams->second.begin(), streams->second.end()));
  }
  return keys;
}

void add_unattributed(std::vector<Column>& columns, const std::vector<Run>& runs) {
  Sizes sizes;
  for (const Run& run : runs) sizes.emplace_back(run.unattributed);
  const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
  if (**most == 0) return;
  if (**most - **least < kUnattributedNoise) sizes = Sizes(runs.size(), *most);
  columns.insert(columns.begin(), {{.name = kUnattributed}, sizes});
}

// Gives equal things the same number, from 0.
template <typename Key>
std::size_t number_of(std::map<Key, std::size_t>& numbers, const Key& key) {
  return numbers.try_emplace(key, numbers.size()).first->second;
}

}  // namespace

bool Program::varies(std::size_t parameter) const {
  return std::any_of(runs.begin(), runs.end(),
                     [&](const Run& run) { return run.point[parameter] != runs.front().point[parameter]; });
}

std::string Program::describe(const Point& point) const {
  Names settings;
  for (std::size_t at = 0; at < point.size(); ++at) settings.push_back(fmt::format("{}={}", parameters[at], point[at]));
  return join(settings, ",");
}

Program learn_program(Names parameters, std::vector<Run> runs) {
  // Each run is then lined up with the one nearest in size, and the order that they were given in changes nothing.
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
    return std::pair(volume_of(a), a.point) < std::pair(volume_of(b), b.point);
  });
  Program program{std::move(parameters), std::move(runs)};
  program.allocator = program.runs.back().trace->allocator.value_or(AllocatorChoice{});
  const std::vector<Items> items = comparable_items(program.runs);
  refuse_growing_counts(program, items);
  std::vector<Column> columns = line_up(items);
  refuse_unlike_runs(columns);
  if (program.allocator.kind == AllocatorKind::pytorch) mark_reductions(columns);
  add_unattributed(columns, program.runs);

  std::map<Sizes, std::size_t> numbers;
  std::vector<std::size_t> fit_of;
  fit_of.reserve(columns.size());
  for (const Column& column : columns) fit_of.push_back(number_of(numbers, column.sizes));
  for (const auto& [key, sizes] : context_of(program.runs))
    program.context.emplace_back(key, number_of(numbers, sizes));
  std::vector<Sizes> series(numbers.size());
  for (const auto& [sizes, number] : numbers) series[number] = sizes;
  std::vector<Point> points;
  for (const Run& run : program.runs) points.push_back(run.point);
  program.fits = fit_sizes(points, series);
  program.further_run = settling_run(points, program.fits);
  program.steps = fold(name_blocks(columns, fit_of, program));
  program.unseen_workspace = fft_workspace(program);
  return program;
}

}  // namespace vramplan::learn
