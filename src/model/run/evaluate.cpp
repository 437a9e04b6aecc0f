// Evaluates the keys of buffers and kernels into events' fields.
#include "model/run/evaluate.hpp"

#include <fmt/format.h>

#include "core/quantity.hpp"

namespace vramplan::model {
namespace {

void size_from_shape(const Buffer& buffer, const expr::Scope& scope, std::vector<Count>& shape, Allocate& block) {
  const Number element = located(buffer.dtype->position(), [&] {
    const Number size = buffer.dtype->value(scope).element_size();
    if (size <= Number(0)) throw InputError("an element's size must be above 0");
    return size;
  });
  located(buffer.shape->position(), [&] {
    const expr::Value value = buffer.shape->value(scope);
    shape.clear();
    for (const expr::Value& side : value.is_list() ? std::span(value.items()) : std::span(&value, 1)) {
      if (side.number() < Number(0)) throw InputError("a dimension cannot be negative, and one is " + side.text());
      shape.push_back(side.number().ceil());
    }
    Count rows = 1;
    for (std::size_t side = 0; side + 1 < shape.size(); ++side) rows = checked_multiply(rows, shape[side]);
    const Number row = Number(shape.empty() ? 1 : shape.back()) * element;
    if (buffer.pitched && buffer.pitched->holds(scope)) {
      block.pitched_rows = rows;
      block.bytes = total_size(rows, to_size(row));
    } else {
      block.bytes = to_size(Number(rows) * row);
    }
  });
  block.shape = {shape, (element * Number(8)).ceil()};
}

void size_from_fft(const FftSpec& fft, const expr::Scope& scope, std::vector<Count>& shape, Allocate& block) {
  const Count batch = fft.batch ? fft.batch->count(scope) : 1;
  located(fft.shape.position(), [&] {
    const expr::Value value = fft.shape.value(scope);
    shape.clear();
    for (const expr::Value& side : value.is_list() ? std::span(value.items()) : std::span(&value, 1))
      shape.push_back(expr::to_count(side));
    if (batch == 0) return;
    const workspace::Estimate estimate = workspace::fft_workspace({shape, fft.kind, fft.real_bytes, batch});
    block.bytes = estimate.bytes;
    block.most = estimate.high;
  });
  block.shape.sides = shape;
}

Extent evaluate_extent(const Expression& expression, const expr::Scope& scope) {
  return located(expression.position(), [&] {
    const expr::Value value = expression.value(scope);
    const auto sides = value.is_list() ? std::span(value.items()) : std::span(&value, 1);
    Extent extent;
    if (sides.empty() || sides.size() > extent.sides.size()) throw InputError("expected one, two or three dimensions");
    for (std::size_t side = 0; side < sides.size(); ++side) extent.sides.at(side) = expr::to_count(sides[side]);
    static_cast<void>(extent.volume());  // throws here, where the position is known
    return extent;
  });
}

}  // namespace

int evaluate_stream(const Expression& stream, const expr::Scope& scope) {
  const Count number = stream.count(scope);
  if (number > kMaxStreams) {
    throw InputError(stream.position(), fmt::format("streams are limited to {}", with_commas(kMaxStreams)));
  }
  return static_cast<int>(number);
}

Allocate evaluate_buffer(const Buffer& buffer, const expr::Scope& scope, std::vector<Count>& shape) {
  Allocate block{.label = buffer.label};
  if (buffer.size) {
    block.bytes = buffer.size->size(scope);
  } else if (buffer.fft) {
    size_from_fft(*buffer.fft, scope, shape, block);
  } else {
    size_from_shape(buffer, scope, shape, block);
  }
  if (buffer.stream) block.stream = evaluate_stream(*buffer.stream, scope);
  if (buffer.pooled && !buffer.pooled->holds(scope)) block.pool = PoolId::none;
  if (buffer.managed && buffer.managed->holds(scope)) {
    block.pool = PoolId::none;
    block.kind = MemoryKind::managed;
  }
  if (buffer.pool) {
    block.pool = *buffer.pool;
    block.kind = MemoryKind::graph;
  }
  return block;
}

Communicator evaluate_communicator(const CommunicatorStep& step, const expr::Scope& scope) {
  const auto from_one_to = [&](const MaybeExpression& given, Count most, std::string_view name) {
    const Count count = given ? given->count(scope) : 0;
    if (given && (count < 1 || count > most))
      throw InputError(given->position(), fmt::format("`{}` must be from 1 to {}", name, with_commas(most)));
    return count;
  };
  constexpr Count kMostChannels = 64;  // NCCL's own limit
  constexpr Count kMostRanks = 1 << 20;
  return {from_one_to(step.ranks, kMostRanks, "ranks"), from_one_to(step.channels, kMostChannels, "channels"),
          step.peers ? step.peers->count(scope) : 0};
}

void evaluate_kernel(const KernelSpec& spec, const expr::Scope& scope, Kernel& kernel) {
  kernel.name = spec.name;
  kernel.block = spec.block ? evaluate_extent(*spec.block, scope) : Extent{{kDefaultBlock, 1, 1}};
  kernel.grid = spec.grid ? std::optional(evaluate_extent(*spec.grid, scope)) : std::nullopt;
  kernel.threads.reset();
  if (spec.threads) {
    kernel.threads = evaluate_extent(*spec.threads, scope).volume();
    kernel.grid = Extent{{ceil_div(*kernel.threads, std::max<Count>(kernel.block.volume(), 1)), 1, 1}};
  }
  kernel.stack = spec.stack ? spec.stack->size(scope) : 0;
  kernel.registers = spec.registers ? spec.registers->count(scope) : 0;
  kernel.shared = spec.shared ? spec.shared->size(scope) : 0;
  kernel.uses_printf = spec.uses_printf;
  kernel.uses_assert = spec.uses_assert;
  kernel.frees = spec.frees;
  kernel.mallocs.clear();
  for (const MallocSpec& request : spec.mallocs) {
    const Count count = request.count ? request.count->count(scope) : 1;
    if (count == 0) continue;
    kernel.mallocs.push_back({.label = request.label,
                              .bytes = request.size.size(scope),
                              .count = count,
                              .freed = !request.freed || request.freed->holds(scope)});
  }
  kernel.scratch.clear();
  for (const ScratchSpec& scratch : spec.scratch) {
    const Bytes size = scratch.size.size(scope);
    if (size > 0) kernel.scratch.push_back({scratch.label, size, scratch.per});
  }
}

}  // namespace vramplan::model
