#include "learn/naming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace vramplan::learn {
namespace {

constexpr std::size_t kLongestTemporary = 12;  // in later allocations
constexpr std::string_view kTemporary = "temporary";

std::string_view role_of(const Item& item) {
  if (item.kind == Item::Kind::launch) return "kernel";
  if (item.name == kUnattributed) return kUnattributed;
  return item.lifetime == kNeverFreed ? "kept" : item.lifetime <= kLongestTemporary ? kTemporary : "held";
}

// A block's index must move evenly from one round of a loop to the next. A temporary takes the lowest that is free,
// and any other block the next, counting from 0 again whenever none of its group is live.
class Namer {
 public:
  explicit Namer(Program& program) : program_(program) {}

  std::vector<Folded> run(const std::vector<Column>& columns, const std::vector<ColumnFits>& fit_of) {
    std::vector<std::vector<Block>> frees(columns.size() + 1);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      free(frees[at]);
      const Item& item = columns[at].item;
      if (item.kind == Item::Kind::sync || item.kind == Item::Kind::release) {
        add({item.kind == Item::Kind::sync ? Action::Verb::sync : Action::Verb::release}, 0);
      } else if (item.kind == Item::Kind::launch) {
        add({Action::Verb::launch, group_of(columns[at], fit_of[at])}, 0);
      } else {
        const Block block = allocate(group_of(columns[at], fit_of[at]));
        if (item.lifetime != kNeverFreed) frees[at + item.lifetime].push_back(block);
      }
    }
    free(frees.back());
    tell_groups_apart();
    return std::move(steps_);
  }

 private:
  using Block = std::pair<std::size_t, Count>;  // a group, and an index

  void add(Action action, Count index) {
    const auto [entry, added] = actions_.try_emplace(action, program_.actions.size());
    if (added) program_.actions.push_back(action);
    steps_.push_back({entry->second, index});
  }

  std::size_t group_of(const Column& column, const ColumnFits& fits) {
    const Item& item = column.item;
    const auto [entry, added] = groups_.try_emplace(
        {item.name, role_of(item), fits.size, fits.rows, item.stream, item.below_pool, column.reduction_width},
        program_.groups.size());
    if (added) {
      program_.groups.push_back({.name = as_identifier(item.name),
                                 .category = std::string(role_of(item)),
                                 .fit = fits.size,
                                 .rows_fit = fits.rows,
                                 .below_pool = item.below_pool,
                                 .stream = item.stream,
                                 .kernel = item.kernel,
                                 .in_every_run = column.in_every_run(),
                                 .reduction_width = column.reduction_width});
      live_.emplace_back();
      next_.push_back(0);
    }
    return entry->second;
  }

  Block allocate(std::size_t number) {
    Group& group = program_.groups[number];
    std::set<Count>& live = live_[number];
    Count index = live.empty() || group.category == kTemporary ? 0 : next_[number];
    while (live.contains(index)) ++index;
    next_[number] = index + 1;
    live.insert(index);
    ++group.allocations;
    group.most_live = std::max<Count>(group.most_live, std::ssize(live));
    add({Action::Verb::alloc, number}, index);
    return {number, index};
  }

  // The order of frees that follow one another does not matter.
  void free(std::vector<Block>& blocks) {
    std::sort(blocks.begin(), blocks.end());
    for (const auto& [group, index] : blocks) live_[group].erase(index);
    for (auto first = blocks.begin(); first != blocks.end();) {
      const auto last = std::upper_bound(first, blocks.end(), Block{first->first, std::numeric_limits<Count>::max()});
      const bool all = last - first > 2 && live_[first->first].empty();
      add({all ? Action::Verb::free_all : Action::Verb::free, first->first}, all ? 0 : first->second);
      first = all ? last : first + 1;
    }
  }

  void tell_groups_apart() {
    std::map<std::string, Count> sharers;
    for (Group& group : program_.groups) ++sharers[group.name.empty() ? group.name = group.category : group.name];
    std::map<std::string, Count> numbers;
    for (Group& group : program_.groups) {
      const std::string shared = group.name;
      if (sharers[shared] == 1) continue;
      while (sharers.contains(group.name)) group.name = fmt::format("{}_{}", shared, ++numbers[shared]);
    }
  }

  Program& program_;
  std::map<std::tuple<std::string_view, std::string_view, std::size_t, std::optional<std::size_t>, int, bool, Count>,
           std::size_t>
      groups_;
  std::map<Action, std::size_t> actions_;
  std::vector<std::set<Count>> live_;  // for each group
  std::vector<Count> next_;
  std::vector<Folded> steps_;
};

}  // namespace

std::vector<Folded> name_blocks(const std::vector<Column>& columns, const std::vector<ColumnFits>& fit_of,
                                Program& program) {
  return Namer(program).run(columns, fit_of);
}

}  // namespace vramplan::learn
