#include "learn/fft_plans.hpp"

#include <algorithm>
#include <set>

namespace vramplan::learn {
namespace {

using workspace::FftKind;

constexpr Count kMostFields = 9;  // in one array, as a tensor's components are

bool is_cufft(const Column& column) {
  return column.item.kind == Item::Kind::alloc && column.item.name.starts_with("cufft");
}

// The kernels' names say whether the transforms are real, and which ways they go.
std::set<FftKind> kinds_launched(const Program& program) {
  std::set<FftKind> kinds;
  for (const Run& run : program.runs) {
    run.trace->log.play([&](const Event& event) {
      const auto* launch = std::get_if<Launch>(&event.action);
      if (launch != nullptr && launch->kernel->name.ends_with("fft_r2c")) kinds.insert(FftKind::r2c);
      if (launch != nullptr && launch->kernel->name.ends_with("fft_c2r")) kinds.insert(FftKind::c2r);
      return true;
    });
  }
  return kinds.empty() ? std::set{FftKind::c2c} : kinds;
}

// Each list of up to three parameters, in the order in which they were named; the longest first.
std::vector<std::vector<std::size_t>> possible_sides(std::size_t parameters) {
  std::vector<std::vector<std::size_t>> all = {{}};
  for (std::size_t at = 0; at < all.size(); ++at) {
    for (std::size_t next = 0; next < parameters && all[at].size() < 3; ++next) {
      std::vector<std::size_t> longer = all[at];
      longer.push_back(next);
      all.push_back(std::move(longer));
    }
  }
  all.erase(all.begin());
  std::ranges::stable_sort(all, std::greater(), [](const auto& sides) { return sides.size(); });
  return all;
}

double spectrum_bytes(const LearnedFft& fft, const Point& point) {
  auto bytes = static_cast<double>(2 * fft.real_bytes * fft.batch);
  for (std::size_t axis = 0; axis < fft.sides.size(); ++axis) {
    const Count side = point[fft.sides[axis]];
    const bool is_halved = fft.kind != FftKind::c2c && axis + 1 == fft.sides.size();
    const Count modes = is_halved ? side / 2 + 1 : side;
    bytes *= static_cast<double>(modes);
  }
  return bytes;
}

template <typename Size>
bool has_sizes(const Column& column, const Program& program, Size size_at) {
  for (std::size_t run = 0; run < program.runs.size(); ++run) {
    if (static_cast<double>(column.sizes[run].value_or(0)) != static_cast<double>(size_at(program.runs[run].point)))
      return false;
  }
  return true;
}

// The columns that are these plans' workspaces. Nothing if some run contradicts them.
std::optional<std::set<Column*>> workspaces_of(const std::vector<LearnedFft>& plans, const Program& program,
                                               std::vector<Column>& columns) {
  std::set<Column*> found;
  for (const LearnedFft& plan : plans) {
    const auto size_at = [&](const Point& point) { return plan.workspace_at(point).bytes; };
    if (std::ranges::all_of(program.runs, [&](const Run& run) { return size_at(run.point) == 0; })) continue;
    const auto is_it = [&](Column& column) {
      if (!is_cufft(column) || found.contains(&column)) return false;
      for (std::size_t run = 0; run < program.runs.size(); ++run) {
        const Bytes expected = size_at(program.runs[run].point);  // the rule is within 3% or 4 MiB
        if (std::abs(column.sizes[run].value_or(0) - expected) > std::max(expected / 33, 4 * kMiB)) return false;
      }
      return true;
    };
    const auto column = std::ranges::find_if(columns, is_it);
    if (column == columns.end()) return std::nullopt;
    found.insert(&*column);
  }
  return found;
}

// Where the spectrum is one of the arrays.
std::vector<LearnedFft> possible_plans(const Program& program, const std::vector<Column>& columns, FftKind kind) {
  const bool may_be_batched = std::ranges::any_of(
      columns, [](const Column& one) { return is_cufft(one) && one.item.name.find("Many") != std::string_view::npos; });
  std::vector<LearnedFft> plans;
  for (const std::vector<std::size_t>& sides : possible_sides(program.parameters.size())) {
    for (const Count real_bytes : {8, 4}) {
      for (Count fields = 1; fields <= kMostFields; ++fields) {
        LearnedFft plan{sides, kind, real_bytes, fields};
        const auto is_spectrum = [&](const Column& one) {
          return !is_cufft(one) &&
                 has_sizes(one, program, [&](const Point& point) { return spectrum_bytes(plan, point); });
        };
        if (!std::ranges::any_of(columns, is_spectrum)) continue;
        if (!may_be_batched) plan.batch = 1;
        plans.push_back(plan);
      }
    }
  }
  return plans;
}

}  // namespace

workspace::Estimate LearnedFft::workspace_at(const Point& point) const {
  workspace::FftPlan plan{.kind = kind, .real_bytes = real_bytes, .batch = batch};
  for (const std::size_t side : sides) plan.shape.push_back(point[side]);
  return workspace::fft_workspace(plan);
}

std::vector<LearnedFft> find_fft_plans(const Program& program, std::vector<Column>& columns) {
  if (std::ranges::none_of(columns, is_cufft)) return {};
  const std::set<FftKind> kinds = kinds_launched(program);
  for (LearnedFft plan : possible_plans(program, columns, *kinds.begin())) {
    std::vector<LearnedFft> plans;
    for (const FftKind kind : kinds) {
      plan.kind = kind;
      plans.push_back(plan);
    }
    const std::optional<std::set<Column*>> workspaces = workspaces_of(plans, program, columns);
    if (!workspaces) continue;
    for (Column* column : *workspaces) std::ranges::fill(column->sizes, 0);
    return plans;
  }
  return {};
}

}  // namespace vramplan::learn
