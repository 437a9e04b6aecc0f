#include "trace/recorded_process.hpp"

#include <algorithm>
#include <charconv>

#include "core/quantity.hpp"
#include "trace/trace_csv.hpp"

namespace vramplan::trace {
namespace {

Extent recorded_extent(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  if (sides.size() != 3) throw InputError("a launch needs a grid and a block, such as grid=8x1x1");
  return {{parse_count(sides[0]), parse_count(sides[1]), parse_count(sides[2])}};
}

MemoryKind recorded_kind(std::string_view api) {
  if (api == "managed") return MemoryKind::managed;
  return api == "vmm" ? MemoryKind::mapped : MemoryKind::device;
}

Communicator recorded_communicator(const RecordedRow& row) {
  const auto number = [&](std::string_view key) {
    return row.setting(key).empty() ? 0 : parse_count(row.setting(key));
  };
  return {.ranks = number("ranks"), .peers = number("peers"), .is_open = number("peers") > 0};
}

}  // namespace

RecordedRow RecordedRow::at(const CsvReader& table) {
  return {.op = kRecordedOps.parse(table["op"]),
          .line = table.line_number(),
          .id = table["id"],
          .bytes = table["bytes"],
          .stream = table["stream"],
          .refused = table["status"] == kRefused,
          .name = table["name"],
          .detail = table["detail"],
          .pid = table["pid"]};
}

bool RecordedRow::is_past_largest_size() const {
  Bytes size = 0;
  const std::errc error = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size).ec;
  return error == std::errc::result_out_of_range || size > kLargestSize;
}

Bytes RecordedRow::size() const { return refused && is_past_largest_size() ? kLargestSize : parse_trace_size(bytes); }

std::string_view RecordedRow::setting(std::string_view key) const {
  for (const std::string_view pair : split(detail, ' ')) {
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) return pair.substr(key.size() + 1);
  }
  return {};
}

// A dry run's lines would be mistaken for the program's.
void RecordedProcess::add(const Action& action, int line, const OnGpu& state) {
  trace_.add(action, trace_.dry_run ? 0 : line, state.part.gpu, number_);
}

RecordedProcess::OnGpu& RecordedProcess::on(int gpu, int line) {
  const auto [entry, first_use] = gpus_.try_emplace(gpu, OnGpu{{number_, gpu}});
  if (first_use) add(OpenContext{}, line, entry->second);
  return entry->second;
}

// The first to be used stands for the process's own.
PoolId RecordedProcess::async_pool_of(const RecordedRow& row, OnGpu& state) {
  std::vector<std::string_view>& pools = state.async_pools;
  const auto number = static_cast<std::size_t>(std::ranges::find(pools, row.setting("mempool")) - pools.begin());
  if (number > kMaxPrivatePools) throw LimitError("the program has more stream-ordered pools than can be simulated");
  if (number == pools.size()) pools.push_back(row.setting("mempool"));
  return number == 0 ? PoolId::own : private_pool(number - 1);
}

void RecordedProcess::allocate(const RecordedRow& row, OnGpu& state) {
  const bool stream_ordered = row.setting("api") == "async";
  const bool from_pool = stream_ordered || row.setting("api") == "pool";
  Allocate block{.id = ids_.take(),
                 .bytes = row.size(),
                 .pool = from_pool ? PoolId::own : PoolId::none,
                 .kind = recorded_kind(row.setting("api")),
                 .was_refused = row.refused,
                 .borrowed = row.borrowed,
                 .allowance = row.allowance,
                 .label = row.label != nullptr ? row.label : trace_.labels->label(row.name)};
  if (!row.setting("rows").empty() && !row.refused) {
    block.pitched_rows = parse_count(row.setting("rows"));
    block.bytes = total_size(block.pitched_rows, parse_count(row.setting("width")));
  }
  if (from_pool && !row.stream.empty()) {
    // Handles come and go, so they share out the numbers of the streams that are there at once.
    const auto next = static_cast<int>(std::ssize(state.stream_numbers) % std::max<Count>(state.max_streams, 1) + 1);
    block.stream = state.stream_numbers.try_emplace(row.stream, next).first->second;
  }
  if (stream_ordered) {
    state.part.allocator.kind = AllocatorKind::cuda_async;
    block.pool = async_pool_of(row, state);
  }
  if (row.location) {
    trace_.add(block, *row.location, state.part.gpu, number_);
  } else {
    add(block, row.line, state);
  }
  trace_.block_names.push_back(row.id);
  trace_.block_count = std::max(trace_.block_count, ids_.issued());

  const std::size_t index = blocks_.size();
  blocks_.push_back({.id = block.id, .gpu = state.part.gpu, .bytes = block.bytes, .handle = row.id});
  state.live_blocks.insert(index);
  state.live_bytes = checked_add(state.live_bytes, block.bytes);
  if (row.refused) return drop_reference(index, row.line);
  state.part.peak_requested = std::max(state.part.peak_requested, state.live_bytes);
  handles_[row.id] = index;
}

void RecordedProcess::drop_reference(std::size_t block, int line) {
  Block& dropped = blocks_[block];
  if (--dropped.references != 0) return;
  OnGpu& state = gpus_.at(dropped.gpu);
  add(Free{dropped.id}, line, state);
  ids_.give_back(dropped.id);
  state.live_bytes -= dropped.bytes;
  state.live_blocks.erase(block);
  if (const auto named = handles_.find(dropped.handle); named != handles_.end() && named->second == block)
    handles_.erase(named);
}

// Another process's handle is unknown here, and so is one of host memory.
void RecordedProcess::take_mapping(const RecordedRow& row) {
  if (row.op == RecordedOp::unmap) {
    const Count start = parse_count(row.id);
    const auto first = mappings_.lower_bound(start);
    const auto last = mappings_.lower_bound(checked_add(start, row.size()));
    for (auto mapping = first; mapping != last; ++mapping) drop_reference(mapping->second, row.line);
    mappings_.erase(first, last);
    return;
  }
  const auto found = handles_.find(row.op == RecordedOp::map ? row.setting("handle") : row.id);
  if (found == handles_.end()) return;
  if (row.op == RecordedOp::free) return drop_reference(found->second, row.line);
  ++blocks_[found->second].references;
  if (row.op == RecordedOp::map) mappings_.emplace(parse_count(row.id), found->second);
}

void RecordedProcess::set_limit(const RecordedRow& row, OnGpu& state) {
  if (row.id == "stack") {
    add(SetLimit{Limit::stack, row.size()}, row.line, state);
  } else if (row.id == "heap") {
    add(SetLimit{Limit::heap, row.size()}, row.line, state);
    state.part.heap_limit = std::max(state.part.heap_limit.value_or(0), row.size());
  } else if (row.id == "release_threshold") {
    const Position position{trace_.source, row.line};
    state.highest_threshold = std::max(state.highest_threshold, row.is_past_largest_size() ? kLargestSize : row.size());
    state.release_threshold = Setting{.key = "release_threshold",
                                      .value = row.is_past_largest_size() ? "max" : std::to_string(row.size()),
                                      .key_position = position,
                                      .value_position = position};
  }
}

// The driver uses a destroyed stream's memory again, so only one more than there have ever been takes any.
void RecordedProcess::create_stream(const RecordedRow& row, OnGpu& state) {
  ++state.streams;
  if (state.streams <= state.max_streams || state.streams > kMaxStreams) return;
  state.max_streams = state.streams;
  add(CreateStreams{1}, row.line, state);
}

void RecordedProcess::launch(const RecordedRow& row, const OnGpu& state) {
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
    kernel.threads = 1;
    kernel.mallocs = {{trace_.labels->label("unseen", "heap"), 1}};
  }
  if (!trace_.dry_run) return add(Launch{&kernel}, row.line, state);
  const StepLocation location{.action = trace_.labels->keep("launch " + std::string(row.name))};
  trace_.add(Launch{&kernel}, location, state.part.gpu, number_);
}

void RecordedProcess::reset(const RecordedRow& row, OnGpu& state) {
  for (const std::size_t block : std::set(state.live_blocks)) {
    blocks_[block].references = 1;
    drop_reference(block, row.line);
  }
  state.streams = 0;
}

void RecordedProcess::take(const RecordedRow& row, int gpu) {
  OnGpu& state = on(gpu, row.line);
  switch (row.op) {
    case RecordedOp::alloc: return allocate(row, state);
    case RecordedOp::free:
    case RecordedOp::retain:
    case RecordedOp::map:
    case RecordedOp::unmap: return take_mapping(row);
    case RecordedOp::limit: return set_limit(row, state);
    case RecordedOp::launch: return launch(row, state);
    case RecordedOp::library:
      return add(LoadLibrary{kLibraries.parse(row.id), recorded_communicator(row)}, row.line, state);
    case RecordedOp::sync: return add(Sync{}, row.line, state);
    case RecordedOp::release: return add(Release{}, row.line, state);
    case RecordedOp::stream: return create_stream(row, state);
    case RecordedOp::stream_end: --state.streams; return;
    case RecordedOp::reset: return reset(row, state);
    default: return;  // the others only carry a sample
  }
}

void RecordedProcess::saw_in_use(int gpu, Bytes used) {
  Bytes& peak = gpus_.at(gpu).part.peak_used;
  peak = std::max(peak, used);
}

Bytes RecordedProcess::live_on(int gpu) const { return gpus_.contains(gpu) ? gpus_.at(gpu).live_bytes : 0; }

std::vector<RecordedPart> RecordedProcess::parts() const {
  std::vector<RecordedPart> parts;
  for (const auto& [gpu, state] : gpus_) {
    AllocatorChoice& allocator = parts.emplace_back(state.part).allocator;
    if (allocator.kind == AllocatorKind::cuda_async && state.release_threshold)
      allocator.settings = {*state.release_threshold};
    // A row does not say which pool's threshold it is, so each of several is given the highest.
    if (state.async_pools.size() > 1 && !allocator.settings.empty())
      allocator.settings[0].value =
          state.highest_threshold == kLargestSize ? "max" : std::to_string(state.highest_threshold);
  }
  return parts;
}

}  // namespace vramplan::trace
