#include "learn/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "learn/fft_plans.hpp"
#include "learn/library_rules.hpp"
#include "learn/naming.hpp"
#include "learn/unlike_runs.hpp"

namespace vramplan::learn {
namespace {

// Loaded code takes pages, and which kernels are loaded changes with the size. Less than this is no trend.
constexpr Bytes kUnattributedNoise = 32 * kMiB;

std::vector<Items> comparable_items(const std::vector<Run>& runs) {
  std::vector<Items> all;
  all.reserve(runs.size());
  for (const Run& run : runs) all.push_back(items_of(*run.trace));
  const auto [shortest, longest] =
      std::minmax_element(all.begin(), all.end(), [](const Items& a, const Items& b) { return a.size() < b.size(); });
  if (std::ssize(*longest) - std::ssize(*shortest) > std::ssize(*longest) / 50 || longest->size() > kMaxItems) {
    for (Items& items : all) items = with_loops_cut(items);
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (all[run].size() <= kMaxItems) continue;
    throw LimitError(fmt::format("'{}' has more than the limit of {} allocations", runs[run].trace->source->name,
                                 with_commas(kMaxItems)),
                     "a few iterations are enough");
  }
  return all;
}

// The highest that a run sets each key of `context` to.
std::map<std::string, Sizes> context_of(const std::vector<Run>& runs) {
  std::map<std::string, Sizes> keys;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto raise = [&](const char* key, Bytes value) {
      std::optional<Bytes>& highest = keys.try_emplace(key, runs.size()).first->second[run];
      highest = std::max(highest.value_or(0), value);
    };
    Count streams = 0;
    runs[run].trace->log.play([&](const Event& event) {
      if (const auto* set = std::get_if<SetLimit>(&event.action))
        raise(set->limit == Limit::stack ? "stack" : "heap", set->bytes);
      if (const auto* made = std::get_if<CreateStreams>(&event.action)) streams += made->count;
      return true;
    });
    if (streams > 0) raise("streams", streams);
  }
  if (const auto streams = keys.find("streams"); streams != keys.end()) {
    std::fill(streams->second.begin(), streams->second.end(),
              *std::max_element(streams->second.begin(), streams->second.end()));
  }
  return keys;
}

Sizes unattributed_in(const std::vector<Run>& runs) {
  Sizes sizes;
  for (const Run& run : runs) sizes.emplace_back(run.unattributed);
  return sizes;
}

// Where it hardly changes it is taken to be constant. If it rises all the same, the bounds allow for that trend.
void steady_unattributed(SizeFit& fit, const Sizes& sizes) {
  const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
  if (**most == **least || **most - **least >= kUnattributedNoise) return;
  const bool rises = std::is_sorted(sizes.begin(), sizes.end()) && std::set(sizes.begin(), sizes.end()).size() > 2;
  fit = {rises ? SizeFit::Kind::irregular : SizeFit::Kind::exact,
         {{{Number(**most), {}}}},
         rises ? std::vector{fit.formula} : std::vector<Formula>()};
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

bool Program::depends_on(std::size_t parameter) const {
  const auto is_in = [&](const Formula& formula) {
    return std::ranges::any_of(formula.terms, [&](const Term& term) {
      return std::ranges::count(term.product.factors, parameter, &Factor::parameter) > 0;
    });
  };
  return std::ranges::any_of(fits, [&](const SizeFit& fit) { return is_in(fit.formula); });
}

std::string Program::describe(const Point& point) const {
  Names settings;
  for (std::size_t at = 0; at < point.size(); ++at) settings.push_back(fmt::format("{}={}", parameters[at], point[at]));
  return join(settings, ",");
}

Program learn_program(Names parameters, std::vector<Run> runs) {
  // Each run is then lined up with the one nearest in size, and the order that they were given in changes nothing.
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
    return std::pair(volume_of(a.point), a.point) < std::pair(volume_of(b.point), b.point);
  });
  Program program{std::move(parameters), std::move(runs)};
  program.allocator = program.runs.back().trace->allocator.value_or(AllocatorChoice{});
  std::vector<Column> columns = line_up(comparable_items(program.runs));
  if (program.allocator.kind == AllocatorKind::pytorch) mark_reductions(columns);
  program.ffts = find_fft_plans(program, columns);
  refuse_unlike_runs(program, columns);
  const Sizes unattributed = unattributed_in(program.runs);
  const bool has_unattributed = *std::max_element(unattributed.begin(), unattributed.end()) > 0;
  if (has_unattributed)
    columns.insert(
        columns.begin(),
        {{.name = kUnattributed, .below_pool = program.allocator.kind != AllocatorKind::cuda}, unattributed});

  std::map<Sizes, std::size_t> numbers;
  std::vector<ColumnFits> fit_of;
  fit_of.reserve(columns.size());
  for (const Column& column : columns) {
    fit_of.push_back({number_of(numbers, column.sizes),
                      column.item.rows > 0 ? std::optional(number_of(numbers, column.rows)) : std::nullopt});
  }
  for (const auto& [key, sizes] : context_of(program.runs))
    program.context.emplace_back(key, number_of(numbers, sizes));
  std::vector<Sizes> series(numbers.size());
  while (!numbers.empty()) {
    auto entry = numbers.extract(numbers.begin());
    series[entry.mapped()] = std::move(entry.key());
  }
  std::vector<Point> points;
  for (const Run& run : program.runs) points.push_back(run.point);
  program.fits = fit_sizes(points, std::exchange(series, {}));
  if (has_unattributed) {
    program.fits.push_back(program.fits[std::exchange(fit_of.front().size, program.fits.size())]);
    steady_unattributed(program.fits.back(), unattributed);
  }
  program.further_run = settling_run(points, program.fits);
  std::vector<Folded> steps = name_blocks(std::exchange(columns, {}), fit_of, program);
  program.steps = fold(std::move(steps));
  program.unseen_workspace = fft_workspace(program);
  return program;
}

}  // namespace vramplan::learn
