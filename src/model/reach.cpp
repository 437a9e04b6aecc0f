// Walks the steps once, with the built-in names and the loops' counters unknown. A step is passed over only if its
// `when` is false whatever they are. Each unknown symbol carries the built-in names that it follows from, and those
// count once a step that can run needs the symbol.
#include "model/reach.hpp"

#include <bitset>

#include "model/name_clashes.hpp"
#include "model/step_expressions.hpp"

namespace vramplan::model {
namespace {

using BuiltIns = std::bitset<kBuiltInNames.size()>;

// A value, or else what it follows from.
struct PartialValue {
  std::optional<expr::Value> value;
  BuiltIns follows;
};

class Walker {
 public:
  explicit Walker(const Model& model)
      : model_(model), known_(model.symbols.size()), follows_(model.symbols.size()), clashes_(model) {
    for (expr::Symbol symbol = 0; symbol < kBuiltInNames.size(); ++symbol) follows_[symbol].set(symbol);
  }

  // Notes that the job depends on the expression.
  void operator()(const Expression& expression) {
    BuiltIns at_most;
    for (const expr::Symbol symbol : expression.mentions()) at_most |= follows_[symbol];
    if ((at_most & ~read_).any()) read_ |= evaluate(expression).follows;
  }

  Reach run(const Parameters& parameters) {
    parameters.for_each_definition([&](const Definition& definition, const auto& complete) {
      PartialValue partial = evaluate(definition.value);
      if (partial.value) partial.value = complete(*partial.value);
      exchange(definition.symbol, partial);
    });
    read_sections();
    walk(model_.steps);

    std::vector<bool> check_reads_card;
    for (const Check& check : model_.checks) {
      BuiltIns follows = evaluate(check.when).follows;
      check_reads_card.push_back(follows.reset(symbol_of(BuiltIn::rank)).reset(symbol_of(BuiltIn::gpus)).any());
    }
    const auto reads = [&](BuiltIn name) { return read_.test(symbol_of(name)); };
    traits_.follows_gpu_count = reads(BuiltIn::gpus);
    traits_.follows_card_size = launches_ || reads(BuiltIn::memory) || reads(BuiltIn::sms) || reads(BuiltIn::free);
    traits_.follows_architecture = runs_transformers_ || reads(BuiltIn::compute_capability) ||
                                   reads(BuiltIn::windows) || reads(BuiltIn::cublas_workspace);
    return {.traits = traits_,
            .ranks_alike = !traits_.chooses_gpus && !traits_.has_layers && !reads(BuiltIn::rank),
            .check_reads_card = std::move(check_reads_card),
            .warnings = std::move(clashes_.warnings),
            .doubts = std::move(clashes_.doubts)};
  }

 private:
  [[nodiscard]] PartialValue evaluate(const Expression& expression) const {
    PartialValue partial;
    partial.value = expression.partial_value(known_, [&](expr::Symbol symbol) { partial.follows |= follows_[symbol]; });
    return partial;
  }

  void exchange(expr::Symbol symbol, PartialValue& other) {
    std::swap(known_[symbol], other.value);
    std::swap(follows_[symbol], other.follows);
  }

  // A check that one rank or card fails and another passes is a difference too.
  void read_sections() {
    for (const Parameter& parameter : model_.parameters) {
      visit_present(*this, {&parameter.min, &parameter.max});
      if (parameter.min || parameter.max || !parameter.choices.empty()) read_ |= follows_[parameter.symbol];
    }
    for (const Requirement& requirement : model_.requirements) (*this)(requirement.condition);
    for (const Check& check : model_.checks) (*this)(check.when);
    for (const AllocatorSetting& setting : model_.allocator_settings) visit_present(*this, {&setting.value});
    for (const Handles& handles : model_.context.libraries) visit_present(*this, {&handles.count});
    visit_expressions(*this, model_.context);
    const Granularity& granularity = model_.granularity;
    visit_present(*this, {&model_.ranks, &model_.uncertainty, &model_.context.overhead, &granularity.alignment,
                          &granularity.page, &granularity.heap});
  }

  bool is_surely_zero(const Expression& expression) {
    const PartialValue partial = evaluate(expression);
    read_ |= partial.follows;
    return partial.value == expr::Value(0);
  }

  bool can_run(const WhenAndWhere& where) {
    if (where.when && is_surely_zero(*where.when)) return false;
    visit_present(*this, {&where.gpu, &where.layer});
    if (where.gpu) traits_.chooses_gpus = true;
    if (where.layer) traits_.has_layers = true;
    return true;
  }

  void walk(const Steps& steps) {
    for (const Step& step : steps) {
      if (!can_run(step.where)) continue;
      visit_expressions(*this, model_.context);
      std::visit([&](const auto& work) { walk(work); }, step.work);
    }
  }

  // Runs `work` with these arguments in force. Each of a signature's may use those before it.
  template <typename Work>
  void with_arguments(const std::vector<Definition>& arguments, bool in_turn, Work work) {
    std::vector<PartialValue> others;
    for (const Definition& argument : arguments) {
      others.push_back(evaluate(argument.value));
      if (in_turn) exchange(argument.symbol, others.back());
    }
    const auto exchange_all = [&] {
      for (std::size_t at = 0; at < others.size(); ++at) exchange(arguments[at].symbol, others[at]);
    };
    if (!in_turn) exchange_all();
    work();
    exchange_all();
  }

  void walk(const AllocStep& step) {
    for (const Buffer& buffer : step.buffers) {
      if (!can_run(buffer.where)) continue;
      visit_expressions(*this, buffer);
      clashes_.on_alloc(buffer);
      if (buffer.fft) traits_.plans_ffts = true;
    }
  }

  void walk(const FreeStep& step) {
    visit_expressions(*this, step);
    for (const BlockName& name : step.names) clashes_.on_free(name);
  }

  void walk(const AliasStep& step) {
    visit_expressions(*this, step);
    for (const Alias& alias : step.aliases) clashes_.on_alias(alias);
  }

  void walk(const LaunchStep& step) {
    launches_ = true;
    with_arguments(step.arguments, false, [&] { visit_expressions(*this, model_.kernels[step.kernel]); });
  }

  void walk(const RepeatStep& step) {
    if (is_surely_zero(step.times)) return;
    PartialValue other;
    if (step.counter) exchange(*step.counter, other);
    walk(step.steps);
    if (step.counter) exchange(*step.counter, other);
  }

  void walk(const CallStep& step) {
    const Routine& routine = model_.routines[step.routine];
    visit_expressions(*this, step);
    clashes_.on_call(step);
    with_arguments(step.arguments, routine.has_signature, [&] { walk(routine.steps); });
    clashes_.on_return(step);
  }

  void walk(const PhaseStep& step) { walk(step.steps); }
  void walk(const SyncStep& step) { (*this)(step.wanted); }
  void walk(const LoadStep& /*step*/) {}
  void walk(const CommunicatorStep& step) { visit_expressions(*this, step); }
  // It reads the card's size only for short-lived blocks, so a card that cannot hold the rest need not be tried.
  void walk(const TransformersStep& step) {
    runs_transformers_ = true;
    read_ |= evaluate(step.record).follows.reset(symbol_of(BuiltIn::memory)).reset(symbol_of(BuiltIn::sms));
  }
  void walk(const TraceStep& step) { traits_.chooses_gpus = traits_.chooses_gpus || step.as_recorded; }

  const Model& model_;
  expr::Scope known_;
  std::vector<BuiltIns> follows_;  // for each symbol that is not known
  BuiltIns read_;
  JobTraits traits_;
  bool launches_ = false;
  bool runs_transformers_ = false;
  NameClashes clashes_;
};

}  // namespace

Reach reach_of(const Model& model, const Parameters& parameters) { return Walker(model).run(parameters); }

}  // namespace vramplan::model
