#include "read/recorded_process.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "read/trace_csv.hpp"

namespace vramplan::read {
namespace {

Extent recorded_extent(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  if (sides.size() != 3) throw InputError("a launch needs a grid and a block, such as grid=8x1x1");
  return {{parse_count(sides[0]), parse_count(sides[1]), parse_count(sides[2])}};
}

Kernel recorded_kernel(const RecordedRow& row) {
  Kernel kernel{.name = row.name,
                .grid = recorded_extent(row.setting("grid")),
                .block = recorded_extent(row.setting("block")),
                .stack = row.size(),
                .registers = parse_count(row.setting("registers")),
                .shared = parse_count(row.setting("shared")),
                .uses_printf = !row.setting("printf").empty(),
                .uses_assert = !row.setting("assert").empty()};
  if (!row.setting("malloc").empty()) {
    // What threads ask of the heap is not seen, and one byte is enough to create it.
    static const Label unseen{0, "unseen", "heap"};
    kernel.threads = 1;
    kernel.mallocs = {{&unseen, 1}};
  }
  return kernel;
}

void add_change(Trace& trace, const RecordedRow& row, ContextChange::What what) {
  trace.changes.push_back({trace.rows.size(), row.line, std::move(what)});
}

}  // namespace

Bytes RecordedRow::size() const {
  // A failed request may be of any size.
  return refused && bytes.size() > 16 ? kLargestSize : parse_trace_size(bytes);
}

std::string_view RecordedRow::setting(std::string_view key) const {
  for (const std::string_view pair : split(detail, ' ')) {
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) return pair.substr(key.size() + 1);
  }
  return {};
}

RecordedProcess::OnGpu& RecordedProcess::on(std::size_t gpu) {
  return gpus_.try_emplace(gpu, OnGpu{{number_, gpu, {source_}}}).first->second;
}

void RecordedProcess::allocate(const RecordedRow& row, std::size_t gpu) {
  OnGpu& state = on(gpu);
  const bool async = row.setting("api") == "async";
  TraceRow block{TraceOp::alloc, row.line, row.id, state.ids.take(), 0, row.size(), row.name, !async, row.refused};
  if (!row.setting("rows").empty() && !row.refused) {
    block.pitched_rows = parse_count(row.setting("rows"));
    block.bytes = total_size(block.pitched_rows, parse_count(row.setting("width")));
  }
  if (async && !row.stream.empty()) {
    const auto next = static_cast<int>(std::ssize(state.stream_numbers) % std::max<Count>(state.most_streams, 1) + 1);
    block.stream = state.stream_numbers.try_emplace(row.stream, next).first->second;
  }
  state.uses_pool = state.uses_pool || async;
  state.part.trace.rows.push_back(block);
  state.live = checked_add(state.live, block.bytes);
  if (!row.refused) state.part.peak_requested = std::max(state.part.peak_requested, state.live);
  state.blocks.insert(blocks_.size());
  blocks_.push_back({gpu, block});
  if (row.refused) return let_go(blocks_.size() - 1, row.line);
  handles_[row.id] = blocks_.size() - 1;
}

void RecordedProcess::let_go(std::size_t block, int line) {
  auto& [gpu, row, holds] = blocks_[block];
  if (--holds != 0) return;
  OnGpu& state = on(gpu);
  state.part.trace.rows.push_back({TraceOp::free, line, row.id, row.block});
  state.ids.give_back(row.block);
  state.live -= row.bytes;
  state.blocks.erase(block);
  if (const auto named = handles_.find(row.id); named != handles_.end() && named->second == block)
    handles_.erase(named);
}

// Another process's handle is unknown here, and so is one of host memory.
void RecordedProcess::take_mapping(const RecordedRow& row) {
  using Op = RecordedRow::Op;
  if (row.op == Op::unmap) {
    const Count start = parse_count(row.id);
    const auto first = mappings_.lower_bound(start);
    const auto last = mappings_.lower_bound(checked_add(start, row.size()));
    for (auto mapping = first; mapping != last; ++mapping) let_go(mapping->second, row.line);
    mappings_.erase(first, last);
    return;
  }
  const auto found = handles_.find(row.op == Op::map ? row.setting("handle") : row.id);
  if (found == handles_.end()) return;
  if (row.op == Op::free) return let_go(found->second, row.line);
  ++blocks_[found->second].holds;
  if (row.op == Op::map) mappings_.emplace(parse_count(row.id), found->second);
}

void RecordedProcess::set_limit(const RecordedRow& row, OnGpu& state) {
  if (row.id == "stack") add_change(state.part.trace, row, SetLimit{Limit::stack, row.size()});
  if (row.id == "heap") state.heap = std::max(state.heap.value_or(0), row.size());
  const Position position{source_, row.line};
  if (row.id == "release_threshold")
    state.release_threshold = {"release_threshold", row.bytes.size() > 16 ? "max" : std::to_string(row.size()),
                               position, position};
}

void RecordedProcess::take(const RecordedRow& row, std::size_t gpu) {
  using Op = RecordedRow::Op;
  OnGpu& state = on(gpu);
  Trace& trace = state.part.trace;
  switch (row.op) {
    case Op::alloc: return allocate(row, gpu);
    case Op::free:
    case Op::retain:
    case Op::map:
    case Op::unmap: return take_mapping(row);
    case Op::limit: return set_limit(row, state);
    case Op::launch: return add_change(trace, row, recorded_kernel(row));
    case Op::sync: return trace.rows.push_back({TraceOp::sync, row.line});
    case Op::release: return trace.rows.push_back({TraceOp::release, row.line});
    case Op::stream_end: --state.streams; return;
    case Op::stream:
      if (++state.streams <= state.most_streams || state.streams > kMostStreams) return;
      return add_change(trace, row, CreateStreams{state.most_streams = state.streams});
    case Op::reset:
      for (const std::size_t block : std::set(state.blocks)) {
        blocks_[block].holds = 1;
        let_go(block, row.line);
      }
      state.streams = 0;
      return;
    default: return;
  }
}

Bytes RecordedProcess::live_on(std::size_t gpu) const { return gpus_.contains(gpu) ? gpus_.at(gpu).live : 0; }

std::vector<RecordedPart> RecordedProcess::finish() {
  std::vector<RecordedPart> parts;
  for (auto& [gpu, state] : gpus_) {
    Trace& trace = state.part.trace;
    trace.block_count = state.ids.issued();
    // The limit takes nothing until a kernel uses the heap, and after a reset it may have been set again.
    if (state.heap) trace.changes.insert(trace.changes.begin(), {0, 1, SetLimit{Limit::heap, *state.heap}});
    trace.level = state.uses_pool ? TraceLevel::requests : TraceLevel::driver;
    trace.allocator = AllocatorChoice{state.uses_pool ? AllocatorKind::cuda_async : AllocatorKind::cuda};
    if (state.uses_pool && state.release_threshold) trace.allocator->settings = {*state.release_threshold};
    parts.push_back(std::move(state.part));
  }
  return parts;
}

}  // namespace vramplan::read
