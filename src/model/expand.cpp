#include "model/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/id_pool.hpp"
#include "model/evaluate.hpp"
#include "model/live_names.hpp"
#include "model/parameters.hpp"
#include "model/step_count.hpp"

namespace vramplan::model {
namespace {

class Expander {
 public:
  Expander(const Setup& setup, const EventSink& sink)
      : setup_(setup),
        model_(*setup.model),
        sink_(sink),
        scopes_(setup.scopes),
        names_(model_.variables.size()),
        gpu_(setup.home) {}

  Count run() {
    if (!model_.names_gpus && !model_.names_layers) open(0);
    run_steps(model_.steps);
    if (streams_.empty()) open(0);
    return layers_;
  }

 private:
  [[nodiscard]] const expr::Scope& scope() const {
    return scopes_[setup_.scope_of.empty() ? 0 : setup_.scope_of[static_cast<std::size_t>(gpu_)]];
  }

  void emit(const Action& action, int gpu) { running_ = running_ && sink_(Event{action, gpu, &place_}); }

  void emit_at(int line, std::string_view text, const Action& action, int gpu) {
    place_.line = line;
    place_.action = text;
    emit(action, gpu);
  }

  // Makes sure that the current GPU has a context and this stream.
  void open(int stream) {
    const auto [entry, first_use] = streams_.try_emplace(gpu_, 0);
    const Context& context = model_.context;
    if (first_use) {
      emit_at(0, "create the context", OpenContext{}, gpu_);
      if (context.stack) {
        emit_at(context.stack->position().line, "set the stack limit",
                SetLimit{Limit::stack, context.stack->size(scope())}, gpu_);
      }
      if (context.heap) {
        emit_at(context.heap->position().line, "set the heap limit", SetLimit{Limit::heap, context.heap->size(scope())},
                gpu_);
      }
      if (context.streams) stream = std::max(stream, evaluate_stream(*context.streams, scope()));
    }
    if (stream <= entry->second) return;
    emit_at(context.streams ? context.streams->position().line : 0, "create streams",
            CreateStreams{stream - entry->second}, gpu_);
    entry->second = stream;
  }

  int owner_of(const Expression& layer) {
    const Count index = layer.count(scope());
    layers_ = std::max(layers_, checked_add(index, 1));
    const std::vector<Count>& ends = setup_.layer_ends;
    if (ends.empty()) return setup_.home;
    const auto owner = std::upper_bound(ends.begin(), ends.end(), index);
    if (owner == ends.end()) throw InputError(layer.position(), fmt::format("no GPU owns layer {}", index));
    return static_cast<int>(owner - ends.begin());
  }

  [[nodiscard]] int visible_gpu(const Expression& gpu) const {
    const Count index = gpu.count(scope());
    if (index < setup_.gpus) return static_cast<int>(index);
    throw ForbiddenValue(gpu.position(),
                         fmt::format("there is no GPU {}: the process sees {}", index, plural(setup_.gpus, "GPU")),
                         "--gpus N or --node FILE gives it more");
  }

  template <typename Work>
  void placed(const Placement& placement, Work work) {
    if (placement.when && !placement.when->holds(scope())) return;
    if (!placement.gpu && !placement.layer) return work();
    const int outer = std::exchange(gpu_, placement.gpu ? visible_gpu(*placement.gpu) : owner_of(*placement.layer));
    const bool outer_chosen = std::exchange(gpu_chosen_, true);
    work();
    gpu_ = outer;
    gpu_chosen_ = outer_chosen;
  }

  void run_steps(const Steps& steps) {
    for (const Step& step : steps) {
      if (!running_) return;
      located(step.position, [&] {
        placed(step.placement, [&] { std::visit([&](const auto& work) { run(work, step); }, step.work); });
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
    return {name.position, fmt::format("{}: '{}{}' is not allocated at this point", place_.describe(),
                                       model_.variables[name.variable], live.given > 0 ? indices : "")};
  }

  void move_to(const BlockName& name) {
    place_.line = name.position.line;
    place_.action = name.action;
  }

  LiveBlock allocate(Allocate block) {
    block.id = ids_.take();
    entry_for(other_names_, block.id) = 0;
    check_live(0);
    emit(block, gpu_);
    return {block.id, gpu_};
  }

  void check_live(Count more) const {
    if (more <= kMostLiveBlocks - static_cast<Count>(ids_.live())) return;
    throw LimitError(
        fmt::format("more than the limit of {} blocks would be live at once", with_commas(kMostLiveBlocks)));
  }

  // One of the block's names ends. It is freed with the last.
  void give_up(LiveBlock block, bool replaced) {
    if (Count& others = other_names_[index_of(block.id)]; others > 0) {
      --others;
      --aliases_;
      return;
    }
    emit(Free{block.id, replaced}, block.gpu);
    ids_.give_back(block.id);
  }

  void assign(const Buffer& buffer) {
    Allocate block = evaluate_buffer(buffer, scope(), shape_);
    const Count wanted = buffer.count ? buffer.count->count(scope()) : 1;
    const auto copies = static_cast<std::size_t>(block.bytes == 0 ? 0 : wanted);
    LiveBlocks& live = names_.entry(evaluated(buffer.name));
    const std::size_t old = buffer.keep && buffer.keep->holds(scope()) ? 0 : live.size();
    block.piles_up = old < live.size();
    check_live(static_cast<Count>(copies) - static_cast<Count>(old));
    open(block.stream);
    move_to(buffer.name);
    for (std::size_t copy = 0; copy < copies && running_; ++copy) {
      if (copy < old) {
        give_up(std::exchange(live[copy], allocate(block)), true);
      } else {
        live.push_back(allocate(block));
      }
    }
    for (std::size_t extra = copies; extra < old; ++extra) give_up(live[extra], true);
    if (copies < old) live.resize(copies);
  }

  void run(const AllocStep& step, const Step& /*whole*/) {
    for (const Buffer& buffer : step.buffers) {
      located(buffer.name.position, [&] { placed(buffer.placement, [&] { assign(buffer); }); });
    }
  }

  void run(const FreeStep& step, const Step& /*whole*/) {
    for (const BlockName& name : step.names) {
      move_to(name);
      blocks_.clear();
      if (!names_.remove(evaluated(name), blocks_)) throw not_allocated(name);
      for (const LiveBlock block : blocks_) give_up(block, false);
    }
  }

  void run(const AliasStep& step, const Step& /*whole*/) {
    for (const auto& [name, sources] : step.aliases) {
      move_to(name);
      blocks_.clear();
      for (const BlockName& source : sources) {
        if (!names_.collect(evaluated(source), blocks_)) throw not_allocated(source);
      }
      check_live(aliases_ + std::ssize(blocks_));
      aliases_ += std::ssize(blocks_);
      // The count before the run takes a step for one event, however many blocks it has.
      if ((aliases_made_ += std::ssize(blocks_)) > setup_.event_limit)
        throw too_many_events(name.position, setup_.event_limit);
      for (const LiveBlock block : blocks_) ++other_names_[index_of(block.id)];
      names_.entry(evaluated(name)).swap(blocks_);
      for (const LiveBlock block : blocks_) give_up(block, false);
    }
  }

  void run(const LaunchStep& step, const Step& whole) {
    open(0);
    evaluate_kernel(model_.kernels[step.kernel], scope(), kernel_);
    emit_at(whole.position.line, whole.action, Launch{&kernel_}, gpu_);
  }

  // Every card's scope holds the same counters and arguments.
  void bind(expr::Symbol symbol, const expr::Value& value) {
    for (expr::Scope& scope : scopes_) scope[symbol] = value;
  }

  // Runs `work`, then gives these symbols back the values that they had on each card.
  template <typename Work>
  void restoring(std::span<const expr::Symbol> symbols, Work work) {
    const std::size_t mark = hidden_.size();
    for (const expr::Symbol symbol : symbols) {
      for (const expr::Scope& scope : scopes_) hidden_.push_back(scope[symbol]);
    }
    work();
    std::size_t next = mark;
    for (const expr::Symbol symbol : symbols) {
      for (expr::Scope& scope : scopes_) scope[symbol] = std::move(hidden_[next++]);
    }
    hidden_.resize(mark);
  }

  void run(const RepeatStep& step, const Step& /*whole*/) {
    const Count times = step.times.count(scope());
    place_.frames.push_back({step.counter_name, 0});
    restoring(step.counter ? std::span(&*step.counter, 1) : std::span<const expr::Symbol>(), [&] {
      for (Count iteration = 0; iteration < times && running_; ++iteration) {
        place_.frames.back().iteration = iteration;
        if (step.counter) bind(*step.counter, expr::Value(iteration));
        run_steps(step.steps);
      }
    });
    place_.frames.pop_back();
  }

  void run(const PhaseStep& step, const Step& /*whole*/) {
    place_.frames.push_back({step.name, std::nullopt});
    run_steps(step.steps);
    place_.frames.pop_back();
  }

  void run(const CallStep& step, const Step& /*whole*/) {
    std::vector<expr::Symbol> symbols;
    std::vector<expr::Value> values;
    for (const auto& [symbol, value] : step.arguments) {
      symbols.push_back(symbol);
      values.push_back(value.value(scope()));
    }
    restoring(symbols, [&] {
      for (std::size_t at = 0; at < symbols.size(); ++at) bind(symbols[at], values[at]);
      run_steps(model_.routines[step.routine].steps);
    });
  }

  void run(const SyncStep& step, const Step& whole) {
    if (!step.wanted.holds(scope())) return;
    for (const auto& [gpu, streams] : streams_) {
      if (gpu_chosen_ && gpu != gpu_) continue;
      emit_at(whole.position.line, whole.action, step.release ? Action(Release{}) : Action(Sync{}), gpu);
    }
  }

  void change_context(const ContextChange& change, const Step& whole) {
    const auto* streams = std::get_if<CreateStreams>(&change.what);
    open(streams != nullptr ? static_cast<int>(streams->count) : 0);
    place_.frames.back().iteration = change.line;
    if (const auto* limit = std::get_if<SetLimit>(&change.what))
      emit_at(whole.position.line, whole.action, *limit, gpu_);
    if (const auto* kernel = std::get_if<Kernel>(&change.what))
      emit_at(whole.position.line, whole.action, Launch{kernel}, gpu_);
  }

  void run(const TraceStep& step, const Step& whole) {
    const Trace& trace = *step.trace;
    std::vector<std::optional<LiveBlock>> live(trace.block_count);
    place_.frames.push_back({"row", 0});
    auto change = trace.changes.begin();
    for (std::size_t index = 0; running_; ++index) {
      for (; change != trace.changes.end() && change->before_row == index; ++change) change_context(*change, whole);
      if (index == trace.rows.size()) break;
      const TraceRow& row = trace.rows[index];
      open(row.stream);
      place_.line = whole.position.line;
      place_.action = whole.action;
      place_.frames.back().iteration = row.line;
      if (row.op == TraceOp::alloc && row.bytes > 0) {
        live[index_of(row.block)] = allocate({.bytes = row.bytes,
                                              .pitched_rows = row.pitched_rows,
                                              .stream = row.stream,
                                              .below_pool = row.below_pool || trace.level == TraceLevel::driver,
                                              .label = step.labels.at(row.name)});
      } else if (row.op == TraceOp::free) {
        if (const auto block = std::exchange(live[index_of(row.block)], std::nullopt)) give_up(*block, false);
      } else if (row.op != TraceOp::alloc) {
        emit(row.op == TraceOp::release ? Action(Release{}) : Action(Sync{}), gpu_);
      }
    }
    place_.frames.pop_back();
  }

  const Setup& setup_;
  const Model& model_;
  const EventSink& sink_;
  std::vector<expr::Scope> scopes_;
  std::vector<std::optional<expr::Value>> hidden_;
  LiveNames names_;
  std::vector<Count> other_names_;  // for each live block, how many it has beyond the first
  Count aliases_ = 0;               // the sum of those
  Count aliases_made_ = 0;
  LiveBlocks blocks_;           // scratch, for one step
  std::map<int, int> streams_;  // how many have been created, on each GPU that has a context
  IdPool<BlockId> ids_;
  Place place_;
  Kernel kernel_;
  std::vector<Count> shape_;
  int gpu_;
  bool gpu_chosen_ = false;
  bool running_ = true;
  Count layers_ = 0;
};

}  // namespace

Count expand(const Setup& setup, const EventSink& sink) { return Expander(setup, sink).run(); }

}  // namespace vramplan::model
