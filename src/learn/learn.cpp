#include "learn/learn.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "learn/self_check.hpp"
#include "learn/write_model.hpp"

namespace vramplan::learn {
namespace {

const char* why_unsettled(const SizeFit& fit, bool in_every_run) {
  if (!in_every_run) return "not_in_every_run";
  return fit.kind == SizeFit::Kind::ambiguous ? "ambiguous" : "no_formula";
}

// Largest first.
std::vector<result::UnsettledSize> unsettled_sizes(const Program& program) {
  std::vector<result::UnsettledSize> sizes;
  const auto add = [&](const std::string& name, std::size_t number, Count allocations, bool in_every_run) {
    const SizeFit& fit = program.fits[number];
    if (fit.kind == SizeFit::Kind::exact && in_every_run) return;
    Names alternatives;
    for (const Formula& rival : fit.rivals) alternatives.push_back(rival.text(program.parameters));
    sizes.push_back({.name = name,
                     .reason = why_unsettled(fit, in_every_run),
                     .allocations = allocations,
                     .formula = fit.formula.text(program.parameters),
                     .alternatives = alternatives,
                     .bytes = static_cast<Bytes>(fit.formula.at(program.runs.back().point))});
  };
  for (const Group& group : program.groups) {
    if (group.reduction_width == 0)
      add(group.name, group.fit, std::max<Count>(group.allocations, 1), group.in_every_run);
    if (group.rows_fit) add("rows of " + group.name, *group.rows_fit, group.allocations, true);
  }
  for (const auto& [key, fit] : program.context) add(key, fit, 1, true);
  std::stable_sort(sizes.begin(), sizes.end(), [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  return sizes;
}

result::Learning summary_of(const Program& program, const std::string& name, const Names& notes) {
  result::Learning learning{.model = name, .unsettled = unsettled_sizes(program), .notes = notes};
  for (const Group& group : program.groups) learning.allocations += group.allocations;
  if (program.unseen_workspace) {
    learning.notes.emplace_back(program.ffts.empty() ? "cuFFT takes a workspace at some sizes and none at others, so "
                                                       "the bounds allow for two more of the largest array"
                                                     : "cuFFT's plans are inferred, so check the model's `buffers`; "
                                                       "the bounds allow for two more of the largest array");
  }
  if (program.further_run) learning.further_run = program.describe(*program.further_run);
  for (std::size_t at = 0; at < program.parameters.size(); ++at) {
    if (!program.varies(at))
      learning.notes.push_back(program.parameters[at] +
                               " is the same in every run, so the model allows no other value");
    else if (!program.depends_on(at))
      learning.notes.push_back(
          fmt::format("nothing depends on {} in these runs, so beyond them the verdict is never better than tight",
                      program.parameters[at]));
  }
  return learning;
}

// For the comment at the model's head.
Names remarks_on(const result::Learning& learning) {
  Names remarks = {"Written by `vramplan learn` from these runs:"};
  for (const result::LearnedRun& run : learning.runs) remarks.push_back(fmt::format("  {}:{}", run.file, run.settings));
  if (const std::optional<double> worst = learning.worst_error())
    remarks.push_back(fmt::format("A run that is left out is predicted within {:.2f}%.", *worst * 100));
  if (learning.fails_its_check())
    remarks.emplace_back("That is too far off to trust, so `uncertainty` holds a whole card.");
  remarks.emplace_back("A block is `kept` to the end, `held` for a while, or `temporary`.");
  return remarks;
}

}  // namespace

result::LearnedModel learn_model(const GivenRuns& given, const std::string& name, const Executor& executor) {
  // First, so that one program at a time is in memory where they are large.
  const std::vector<std::optional<Bytes>> unseen = predict_each_unseen(given, executor);
  Program program = learn_without(given, nullptr);
  result::Learning learning = summary_of(program, name, given.notes);
  check_on_runs(program, given, unseen, learning);
  program.reliable = !learning.fails_its_check();
  return {write_model(program, name, remarks_on(learning)), learning};
}

}  // namespace vramplan::learn
