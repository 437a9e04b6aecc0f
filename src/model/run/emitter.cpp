// Opens contexts and streams on first use, and counts each block's names.
#include "model/run/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/cancellation.hpp"
#include "core/option.hpp"
#include "model/parameters.hpp"
#include "model/run/evaluate.hpp"
#include "model/run/step_count.hpp"

namespace vramplan::model {

void Emitter::use_gpu(int gpu) {
  gpu_ = gpu;
  scope_ = &scopes_[inputs_.scope_of.empty() ? 0 : inputs_.scope_of[static_cast<std::size_t>(gpu)]];
  open_streams_ = 0;
}

int Emitter::visible_gpu(Count index, const Position& position) const {
  if (index < inputs_.gpus) return static_cast<int>(index);
  throw ForbiddenValue(position,
                       fmt::format("there is no GPU {}: the process sees {}", index, plural(inputs_.gpus, "GPU")),
                       fmt::format("{} N or {} FILE gives it more", option("gpus"), option("node")));
}

void Emitter::enter(Frame::Kind kind, std::string_view name, const Position& position, Count iteration) {
  stop_if_cancelled();
  Round round = location_.round();
  if (kind == Frame::Kind::loop && !round.in_loop()) {
    if (iteration == 0) ++outermost_loops_;
    round = {outermost_loops_, iteration};
  }
  location_.frame = std::make_shared<const Frame>(Frame{.kind = kind,
                                                        .line = position.line,
                                                        .file = position.source.get(),
                                                        .name = name,
                                                        .iteration = iteration,
                                                        .round = round,
                                                        .outer = std::move(location_.frame)});
}

void Emitter::open_context() {
  const ContextSpec& context = inputs_.model->context;
  move_to(nullptr, 0, "create the context");
  emit(OpenContext{}, gpu_);
  if (context.stack) {
    move_to(context.stack->position(), "set the stack limit");
    emit(SetLimit{Limit::stack, context.stack->size(scope())}, gpu_);
  }
  if (context.heap) {
    move_to(context.heap->position(), "set the heap limit");
    emit(SetLimit{Limit::heap, context.heap->size(scope())}, gpu_);
  }
}

void Emitter::open_more(int stream) {
  const auto [entry, first_use] = streams_.try_emplace(gpu_, 0);
  const MaybeExpression& listed = inputs_.model->context.streams;
  if (first_use) {
    open_context();
    if (listed) stream = std::max(stream, evaluate_stream(*listed, scope()));
  }
  open_streams_ = 1 + std::max(stream, entry->second);
  if (stream <= entry->second) return;
  move_to(listed ? listed->position() : Position{nullptr, 0}, "create streams");
  emit(CreateStreams{stream - entry->second}, gpu_);
  entry->second = stream;
}

void Emitter::check_room_for(Count more) const {
  if (more <= kMaxLiveBlocks - static_cast<Count>(ids_.live())) return;
  throw LimitError(fmt::format("more than the limit of {} blocks would be live at once", with_commas(kMaxLiveBlocks)));
}

LiveBlock Emitter::allocate(Allocate block) {
  block.id = ids_.take();
  entry_for(other_names_, block.id) = 0;
  check_room_for(0);
  emit(block, gpu_);
  return {block.id, gpu_};
}

void Emitter::add_names(const LiveBlocks& blocks, const Position& position) {
  check_room_for(aliases_ + std::ssize(blocks));
  aliases_ += std::ssize(blocks);
  // The count before the run takes a step for one event, however many blocks it has.
  aliases_made_ += std::ssize(blocks);
  if (aliases_made_ > inputs_.event_limit) throw too_many_events(position, inputs_.event_limit);
  for (const LiveBlock block : blocks) ++other_names_[index_of(block.id)];
}

void Emitter::drop_name(LiveBlock block, bool replaced) {
  if (Count& others = other_names_[index_of(block.id)]; others > 0) {
    --others;
    --aliases_;
    return;
  }
  emit(Free{block.id, replaced}, block.gpu);
  ids_.give_back(block.id);
}

}  // namespace vramplan::model
