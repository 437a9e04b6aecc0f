// Finds the arguments that a plain-list routine never reads. With no signature to hold it to, a mistyped argument would
// silently leave a parameter at its default.
#include <fmt/format.h>

#include "core/overloaded.hpp"
#include "model/read/builder.hpp"
#include "model/step_expressions.hpp"

namespace vramplan::model {
namespace {

// The symbols that some steps read and do not bind themselves.
struct FreeSymbols {
  std::set<expr::Symbol> all;

  void operator()(const Expression& expression) {
    all.insert(expression.mentions().begin(), expression.mentions().end());
  }
};

class ArgumentCheck {
 public:
  explicit ArgumentCheck(Model& model) : model_(model), of_routines_(model.routines.size()) {
    visit_expressions(of_context_, model.context);
  }

  void add_steps(FreeSymbols& read, const Steps& steps) {
    for (const Step& step : steps) {
      visit_expressions(read, step.where);
      std::visit(Overloaded{
                     [&](const AllocStep& alloc) { add_buffers(read, alloc); },
                     [&](const FreeStep& names) { visit_expressions(read, names); },
                     [&](const AliasStep& names) { visit_expressions(read, names); },
                     [&](const LaunchStep& launch) { add_launch(read, launch); },
                     [&](const RepeatStep& repeat) { add_repeat(read, repeat); },
                     [&](const PhaseStep& phase) { add_steps(read, phase.steps); },
                     [&](const CallStep& call) { add_call(read, call); },
                     [&](const SyncStep& sync) { read(sync.wanted); },
                     [&](const TransformersStep& job) { read(job.record); },
                     [&](const CommunicatorStep& opened) { visit_expressions(read, opened); },
                     [](const LoadStep&) {},
                     [](const TraceStep&) {},
                 },
                 step.work);
    }
  }

 private:
  static void add_buffers(FreeSymbols& read, const AllocStep& step) {
    for (const Buffer& buffer : step.buffers) {
      visit_expressions(read, buffer.where);
      visit_expressions(read, buffer);
    }
  }

  static void add_under_arguments(FreeSymbols& read, FreeSymbols inner, const std::vector<Definition>& arguments) {
    for (const Definition& argument : arguments) {
      inner.all.erase(argument.symbol);
      read(argument.value);
    }
    read.all.merge(inner.all);
  }

  void add_launch(FreeSymbols& read, const LaunchStep& launch) const {
    FreeSymbols inner;
    visit_expressions(inner, model_.kernels[launch.kernel]);
    add_under_arguments(read, std::move(inner), launch.arguments);
  }

  void add_repeat(FreeSymbols& read, const RepeatStep& repeat) {
    FreeSymbols inner;
    add_steps(inner, repeat.steps);
    if (repeat.counter) inner.all.erase(*repeat.counter);
    read.all.merge(inner.all);
    read(repeat.times);
  }

  void add_call(FreeSymbols& read, const CallStep& call) {
    const Routine& routine = model_.routines[call.routine];
    std::optional<FreeSymbols>& inner = of_routines_[call.routine];
    if (!inner) add_steps(inner.emplace(), routine.steps);
    visit_expressions(read, call);
    add_under_arguments(read, *inner, call.arguments);
    if (routine.has_signature) return;
    for (const Definition& argument : call.arguments) {
      if (!inner->all.contains(argument.symbol) && !of_context_.all.contains(argument.symbol))
        doubt(call, argument, *inner);
    }
  }

  void doubt(const CallStep& call, const Definition& argument, const FreeSymbols& read) {
    const std::string& name = model_.symbols[argument.symbol];
    Names others;
    for (const expr::Symbol symbol : read.all) {
      if (model_.symbols[symbol] != name) others.push_back(model_.symbols[symbol]);
    }
    const std::string* nearest = nearest_name(name, others);
    model_.doubts.push_back({Doubt::Direction::either,
                             fmt::format("routine '{}' never reads the argument '{}'{}", call.name, name,
                                         nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : ""),
                             argument.value.position()});
  }

  Model& model_;
  FreeSymbols of_context_;
  std::vector<std::optional<FreeSymbols>> of_routines_;
};

}  // namespace

std::set<expr::Symbol> check_plain_arguments(Model& model) {
  if (model.kernels.empty() && std::ranges::all_of(model.routines, &Routine::has_signature)) return {};
  FreeSymbols read;
  ArgumentCheck(model).add_steps(read, model.steps);
  return std::move(read.all);
}

}  // namespace vramplan::model
