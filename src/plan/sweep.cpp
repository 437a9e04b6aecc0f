#include "plan/sweep.hpp"

#include <fmt/format.h>

#include <set>

#include "model/parameters.hpp"

namespace vramplan::plan {
namespace {

void check_axes(const std::vector<Scenario>& scenarios, const std::vector<Axis>& axes) {
  auto cells = static_cast<double>(scenarios.size());
  std::set<std::string> names;
  for (const Axis& axis : axes) {
    if (axis.name != "gpus" && axis.name != "allocator")
      static_cast<void>(scenarios.front().find_parameter(axis.name, axis.position));
    if (!axis.range)
      throw InputError(axis.position, fmt::format("say which values of '{}' to try", axis.name),
                       axis.name + "=1..64, 8..64:8 or 1,2,4");
    if (!names.insert(axis.name).second)
      throw InputError(axis.position, fmt::format("'{}' is varied twice", axis.name));
    cells *= static_cast<double>(axis.range->size());
  }
  if (cells > kMostCells) {
    throw LimitError(
        fmt::format("the sweep has {:.0f} cells, more than the limit of {}", cells, with_commas(kMostCells)),
        "give a range a step, as in 8..4096:8, or use `solve`");
  }
}

result::SweepCell cell_of(const result::Prediction& prediction) {
  const result::GpuPrediction& gpu = prediction.critical_gpu();
  const std::optional<result::Failure>& failure = prediction.failure;
  return {prediction.verdict,
          failure ? fmt::format("{}: {}", failure->at.describe(), failure->reason) : "",
          failure ? std::optional(failure->kind) : std::nullopt,
          gpu.usage.peak,
          gpu.capacity - gpu.occupied - gpu.margin,
          gpu.required,
          gpu.headroom()};
}

}  // namespace

result::Sweep sweep(const std::vector<Scenario>& scenarios, const std::vector<Axis>& axes,
                    const ProgressSink& progress) {
  check_axes(scenarios, axes);
  result::Sweep grid{scenarios.front().model_names()};
  std::size_t cells = scenarios.size();
  for (const Axis& axis : axes) {
    result::SweepAxis& values = grid.axes.emplace_back(result::SweepAxis{axis.name, {}});
    for (Count index = 0; index < axis.range->size(); ++index) values.values.push_back(axis.range->at(index));
    cells *= values.values.size();
  }
  grid.axes.push_back({"device", {}});
  for (const Scenario& scenario : scenarios) grid.axes.back().values.push_back({scenario.node.name, std::nullopt});

  grid.cells.resize(cells);
  const auto fill = [&](std::size_t cell) {
    Scenario scenario = scenarios[cell % scenarios.size()];
    const std::vector<const result::Value*> values = grid.values_at(cell);
    try {
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        scenario.set(axes[axis].name, values[axis]->text,
                     flag_position("--vary " + axes[axis].name, values[axis]->text));
      }
      grid.cells[cell] = cell_of(scenario.predict(sim::Effort::required));
    } catch (const model::ForbiddenValue& error) {
      grid.cells[cell].note = error.what();
    }
  };
  for_each_index(static_cast<Count>(cells), fill, progress);
  if (std::none_of(grid.cells.begin(), grid.cells.end(),
                   [](const result::SweepCell& cell) { return cell.verdict.has_value(); })) {
    throw InputError("the model allows none of these values: " + grid.cells.front().note);
  }
  return grid;
}

}  // namespace vramplan::plan
