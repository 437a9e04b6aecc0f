// The expressions that a step evaluates, for the passes that ask what a model reads without running it.
#pragma once

#include "model/model.hpp"

namespace vramplan::model {

// Each of these calls `visit` with every expression of its second argument.

template <typename Visitor>
void visit_present(Visitor& visit, std::initializer_list<const MaybeExpression*> expressions) {
  for (const MaybeExpression* expression : expressions) {
    if (*expression) visit(**expression);
  }
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const WhenAndWhere& where) {
  visit_present(visit, {&where.when, &where.gpu, &where.layer});
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const BlockName& name) {
  for (const Expression& index : name.indices) visit(index);
}

// But not those of its `where`.
template <typename Visitor>
void visit_expressions(Visitor& visit, const Buffer& buffer) {
  visit_expressions(visit, buffer.name);
  visit_present(visit, {&buffer.size, &buffer.shape, &buffer.dtype, &buffer.count, &buffer.stream, &buffer.pitched,
                        &buffer.keep, &buffer.pooled, &buffer.managed});
  if (!buffer.fft) return;
  visit(buffer.fft->shape);
  visit_present(visit, {&buffer.fft->batch});
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const KernelSpec& kernel) {
  visit_present(visit,
                {&kernel.threads, &kernel.grid, &kernel.block, &kernel.stack, &kernel.registers, &kernel.shared});
  for (const MallocSpec& request : kernel.mallocs) {
    visit(request.size);
    visit_present(visit, {&request.count, &request.freed});
  }
  for (const ScratchSpec& scratch : kernel.scratch) visit(scratch.size);
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const FreeStep& step) {
  for (const BlockName& name : step.names) visit_expressions(visit, name);
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const AliasStep& step) {
  for (const Alias& alias : step.aliases) {
    visit_expressions(visit, alias.name);
    for (const BlockName& source : alias.sources) visit_expressions(visit, source);
  }
}

template <typename Visitor>
void visit_expressions(Visitor& visit, const CommunicatorStep& step) {
  visit_present(visit, {&step.ranks, &step.channels, &step.peers});
}

// The indices of the buffers that it passes, but not its arguments.
template <typename Visitor>
void visit_expressions(Visitor& visit, const CallStep& call) {
  for (const std::vector<BufferArgument>* buffers : {&call.inputs, &call.consumed, &call.outputs}) {
    for (const BufferArgument& buffer : *buffers) visit_expressions(visit, buffer.outer);
  }
}

// Those that are evaluated when a context opens, which any step may cause.
template <typename Visitor>
void visit_expressions(Visitor& visit, const ContextSpec& context) {
  visit_present(visit, {&context.stack, &context.heap, &context.streams});
}

}  // namespace vramplan::model
