// The interpreter of steps. It keeps the values and the buffers that names stand for; an Emitter sends the events.
#include "model/run/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/run/call_stack.hpp"
#include "model/run/emitter.hpp"
#include "model/run/evaluate.hpp"

namespace vramplan::model {
namespace {

class Expander {
 public:
  Expander(const ProcessInputs& inputs, const EventSink& sink)
      : inputs_(inputs),
        model_(*inputs.model),
        scopes_(inputs.scopes),
        out_(inputs, scopes_, sink),
        names_(model_.variables.size()),
        reported_as_(model_.variables.size()) {
    std::iota(reported_as_.begin(), reported_as_.end(), Variable{0});
  }

  Count run() {
    if (!model_.names_gpus && !model_.names_layers) out_.open(0);
    run_steps(model_.steps);
    if (out_.open_gpus().empty()) out_.open(0);
    return layers_;
  }

 private:
  [[nodiscard]] const expr::Scope& scope() const { return out_.scope(); }

  int owner_of(const Expression& layer) {
    const Count index = layer.count(scope());
    layers_ = std::max(layers_, checked_add(index, 1));
    const std::vector<Count>& ends = inputs_.layer_ends;
    if (ends.empty()) return inputs_.home;
    const auto owner = std::upper_bound(ends.begin(), ends.end(), index);
    if (owner == ends.end()) throw InputError(layer.position(), fmt::format("no GPU owns layer {}", index));
    return static_cast<int>(owner - ends.begin());
  }

  template <typename Work>
  void run_if_wanted(const WhenAndWhere& where, Work work) {
    if (where.when && !where.when->holds(scope())) return;
    if (!where.gpu && !where.layer) return work();
    const int outer = out_.gpu();
    out_.use_gpu(where.gpu ? out_.visible_gpu(where.gpu->count(scope()), where.gpu->position())
                           : owner_of(*where.layer));
    const bool outer_chosen = std::exchange(gpu_chosen_, true);
    work();
    out_.use_gpu(outer);
    gpu_chosen_ = outer_chosen;
  }

  void run_steps(const Steps& steps) {
    for (const Step& step : steps) {
      if (!out_.running()) return;
      located(step.position, [&] {
        run_if_wanted(step.where, [&] { std::visit([&](const auto& work) { run(work, step); }, step.work); });
      });
    }
  }

  [[nodiscard]] LiveName evaluated(const BlockName& name) const {
    LiveName live{name.variable, name.indices.size()};
    for (std::size_t at = 0; at < live.given; ++at) live.indices.at(at) = name.indices[at].whole(scope());
    return live;
  }

  [[nodiscard]] InputError not_allocated(const BlockName& name) const {
    const LiveName live = evaluated(name);
    const std::string indices = fmt::format("[{}]", fmt::join(std::span(live.indices).first(live.given), ", "));
    return {name.position, fmt::format("{}: '{}{}' is not allocated at this point", out_.location().describe(),
                                       model_.variables[name.variable], live.given > 0 ? indices : "")};
  }

  void drop_collected_names() {
    for (const LiveBlock block : blocks_) out_.drop_name(block);
    blocks_.clear();
  }

  void assign(const Buffer& buffer) {
    Allocate block = evaluate_buffer(buffer, scope(), shape_);
    if (buffer.takes_callers_name)
      block.label = model_.output_labels.at({buffer.label, reported_as_[buffer.name.variable]});
    const Count wanted = buffer.count ? buffer.count->count(scope()) : 1;
    const auto copies = static_cast<std::size_t>(block.bytes == 0 && block.most == 0 ? 0 : wanted);
    LiveBlocks& live = names_.entry(evaluated(buffer.name));
    const std::size_t old = buffer.keep && buffer.keep->holds(scope()) ? 0 : live.size();
    block.piles_up = old < live.size();
    out_.check_room_for(static_cast<Count>(copies) - static_cast<Count>(old));
    out_.open(block.stream);
    out_.move_to(buffer.name.position, buffer.name.action);
    for (std::size_t copy = 0; copy < copies && out_.running(); ++copy) {
      if (copy < old) {
        out_.drop_name(std::exchange(live[copy], out_.allocate(block)), true);
      } else {
        live.push_back(out_.allocate(block));
      }
    }
    for (std::size_t extra = copies; extra < old; ++extra) out_.drop_name(live[extra], true);
    if (copies < old) live.resize(copies);
  }

  void run(const AllocStep& step, const Step& /*whole*/) {
    for (const Buffer& buffer : step.buffers) {
      located(buffer.name.position, [&] { run_if_wanted(buffer.where, [&] { assign(buffer); }); });
    }
  }

  void run(const FreeStep& step, const Step& /*whole*/) {
    for (const BlockName& name : step.names) {
      out_.move_to(name.position, name.action);
      if (!names_.remove(evaluated(name), blocks_)) throw not_allocated(name);
      drop_collected_names();
    }
  }

  void run(const AliasStep& step, const Step& /*whole*/) {
    for (const auto& [name, sources] : step.aliases) {
      out_.move_to(name.position, name.action);
      for (const BlockName& source : sources) {
        if (!names_.collect(evaluated(source), blocks_)) throw not_allocated(source);
      }
      out_.add_names(blocks_, name.position);
      names_.entry(evaluated(name)).swap(blocks_);
      drop_collected_names();
    }
  }

  // Every card's scope holds the same counters and arguments.
  void bind(expr::Symbol symbol, const expr::Value& value) {
    for (expr::Scope& scope : scopes_) scope[symbol] = value;
  }

  // A binding hides the value that its symbol had on each card, until that is restored.
  void hide(expr::Symbol symbol) {
    for (const expr::Scope& scope : scopes_) hidden_.push_back(scope[symbol]);
  }
  void restore(expr::Symbol symbol) {
    for (std::size_t card = scopes_.size(); card > 0; --card) {
      scopes_[card - 1][symbol] = std::move(hidden_.back());
      hidden_.pop_back();
    }
  }

  // The arguments are all evaluated before any hides a name.
  template <typename Work>
  void with_dynamic_arguments(const std::vector<Definition>& arguments, Work work) {
    std::vector<expr::Value> values;
    values.reserve(arguments.size());
    for (const Definition& argument : arguments) values.push_back(argument.value.value(scope()));
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      hide(arguments[at].symbol);
      bind(arguments[at].symbol, values[at]);
    }
    work();
    for (std::size_t left = arguments.size(); left > 0; --left) restore(arguments[left - 1].symbol);
  }

  void run(const LaunchStep& step, const Step& whole) {
    out_.open(0);
    with_dynamic_arguments(step.arguments, [&] { evaluate_kernel(model_.kernels[step.kernel], scope(), kernel_); });
    out_.move_to(whole.position, whole.action);
    out_.emit(Launch{&kernel_}, out_.gpu());
  }

  void run(const LoadStep& step, const Step& whole) {
    out_.open(0);
    out_.move_to(whole.position, whole.action);
    for (const Library library : step.libraries) out_.emit(LoadLibrary{library}, out_.gpu());
  }

  void run(const CommunicatorStep& step, const Step& whole) {
    out_.open(0);
    out_.move_to(whole.position, whole.action);
    out_.emit(LoadLibrary{Library::nccl, evaluate_communicator(step, scope())}, out_.gpu());
  }

  void run(const RepeatStep& step, const Step& whole) {
    const Count times = step.times.count(scope());
    if (step.counter) hide(*step.counter);
    for (Count iteration = 0; iteration < times && out_.running(); ++iteration) {
      out_.enter(Frame::Kind::loop, step.counter_name, whole.position, iteration);
      if (step.counter) bind(*step.counter, expr::Value(iteration));
      run_steps(step.steps);
      out_.leave();
    }
    if (step.counter) restore(*step.counter);
  }

  void run(const PhaseStep& step, const Step& whole) {
    out_.enter(Frame::Kind::phase, step.name, whole.position);
    run_steps(step.steps);
    out_.leave();
  }

  void run_routine(const CallStep& call, const Step& whole) {
    out_.enter(Frame::Kind::call, call.name, whole.position);
    inside_call(call, whole.position, [&] { run_steps(model_.routines[call.routine].steps); });
    out_.leave();
  }

  // The copies come first, so that one buffer may be both an input and consumed.
  void pass_buffers(const CallStep& call) {
    for (const auto& [inner, outer] : call.inputs) {
      out_.move_to(outer.position, outer.action);
      if (!names_.copy(evaluated(outer), {inner}, blocks_)) throw not_allocated(outer);
      names_.collect({inner}, blocks_);
      out_.add_names(blocks_, outer.position);
      blocks_.clear();
    }
    for (const auto& [inner, outer] : call.consumed) {
      out_.move_to(outer.position, outer.action);
      if (!names_.move(evaluated(outer), {inner}, blocks_)) throw not_allocated(outer);
    }
    for (const auto& [inner, outer] : call.outputs) reported_as_[inner] = reported_as_[outer.variable];
  }

  // As in Python, the routine's own names end first, and then the caller's are assigned.
  void return_buffers(const CallStep& call, const Step& whole) {
    out_.move_to(whole.position, call.return_action);
    for (const Variable local : model_.routines[call.routine].locals) names_.remove({local}, blocks_);
    for (const auto& [inner, outer] : call.outputs) {
      if (names_.move({inner}, evaluated(outer), blocks_)) continue;
      throw InputError(
          outer.position,
          fmt::format("routine '{}' returns without its output '{}'", call.name, model_.variables[inner]),
          fmt::format("where it has none, it can say so with `alias: {{{}: []}}`", model_.variables[inner]));
    }
    drop_collected_names();
  }

  void run(const CallStep& call, const Step& whole) {
    if (!model_.routines[call.routine].has_signature) {
      with_dynamic_arguments(call.arguments, [&] { run_routine(call, whole); });
      return;
    }
    // These symbols are the routine's own, so they hide nothing.
    for (const auto& [symbol, value] : call.arguments) {
      const expr::Value* plain = value.plain_value(scope());
      if (plain != nullptr) {
        bind(symbol, *plain);
      } else {
        bind(symbol, value.value(scope()));
      }
    }
    pass_buffers(call);
    run_routine(call, whole);
    if (out_.running()) return_buffers(call, whole);
  }

  void run(const SyncStep& step, const Step& whole) {
    if (!step.wanted.holds(scope())) return;
    out_.move_to(whole.position, whole.action);
    for (const auto& [gpu, streams] : out_.open_gpus()) {
      if (!gpu_chosen_ || gpu == out_.gpu()) out_.emit(step.release ? Action(Release{}) : Action(Sync{}), gpu);
    }
  }

  void run(const TraceStep& step, const Step& whole) { play_trace(out_, step, whole, inputs_.rank); }
  void run(const TransformersStep& step, const Step& whole) { play_transformers(out_, step, whole); }

  const ProcessInputs& inputs_;
  const Model& model_;
  std::vector<expr::Scope> scopes_;
  std::vector<std::optional<expr::Value>> hidden_;
  Emitter out_;
  LiveNames names_;
  std::vector<Variable> reported_as_;  // for a routine's output, the outermost caller's name for it
  bool gpu_chosen_ = false;
  Count layers_ = 0;

  // Storage that is used again from step to step.
  LiveBlocks blocks_;  // empty between steps
  Kernel kernel_;
  std::vector<Count> shape_;
};

}  // namespace

Count expand(const ProcessInputs& inputs, const EventSink& sink) { return Expander(inputs, sink).run(); }

}  // namespace vramplan::model
