#include "trace/trace_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/csv.hpp"
#include "core/id_pool.hpp"
#include "core/quantity.hpp"
#include "trace/rows.hpp"
#include "trace/trace_comments.hpp"

namespace vramplan::trace {
namespace {

constexpr std::size_t kLongestHeader = 8192;  // with the comments before it
constexpr std::size_t kUsualRowLength = 32;

constexpr std::string_view kTraceColumns = "op,id,bytes,stream,status,allocated,reserved,address,name,pool";
constexpr EnumNames<PoolId, 2> kPools{"pool", {"own", "none"}};

// The format has no private pools.
std::string_view pool_name(PoolId pool) { return kPools[is_private(pool) ? PoolId::own : pool]; }

// The `reserved` column is only for comparing, so a cell that is no number is passed over.
std::optional<Bytes> leading_size(std::string_view text) {
  Bytes size = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), size).ec == std::errc();
  return read && size >= 0 && size <= kLargestSize ? std::optional(size) : std::nullopt;
}

// The level may be stated after the rows, so it is applied once they are read.
Trace past_the_pool(const Trace& trace) {
  return trace.edited([](Event event, EventLog& into) {
    if (auto* block = std::get_if<Allocate>(&event.action)) block->pool = PoolId::none;
    into.add(event);
  });
}

bool goes_past_pool(const Trace& trace) {
  bool found = false;
  trace.log.play([&](const Event& event) {
    const auto* block = std::get_if<Allocate>(&event.action);
    found = block != nullptr && block->pool == PoolId::none;
    return !found;
  });
  return found;
}

class TraceParser {
 public:
  explicit TraceParser(const SourcePtr& source)
      : table_(source, "op"),
        op_(table_.column("op")),
        id_(table_.column("id")),
        bytes_(table_.column("bytes")),
        stream_(table_.find_column("stream")),
        status_(table_.find_column("status")),
        reserved_(table_.find_column("reserved")),
        name_(table_.find_column("name")),
        pool_(table_.find_column("pool")),
        trace_{{source}} {}

  Trace run() {
    while (table_.next_row()) read_row();
    if (trace_.log.size() == 0) throw InputError({trace_.source}, "the trace has no rows");
    trace_.doubts = table_.doubts_of_header(kTraceColumns);
    if (other_pool_)
      trace_.doubts.push_back(
          {Doubt::Direction::larger, "a `pool` other than `own` or `none` is taken to be `own`", *other_pool_});
    read_comments(table_, trace_);
    trace_.block_count = ids_.issued();
    return trace_.level == Level::driver ? past_the_pool(trace_) : std::move(trace_);
  }

 private:
  template <typename Reader>
  auto in_cell(std::size_t column, Reader reader) {
    try {
      return reader(table_.cell(column));
    } catch (const InputError& error) {
      throw InputError(table_.position(column), fmt::format("row {}: {}", table_.line_number(), error.what()),
                       error.hint());
    }
  }

  static int parse_stream(std::string_view text) {
    const Count stream = text.empty() ? 0 : parse_count(text);
    if (stream > kMaxStreams) throw InputError(fmt::format("streams are numbered from 0 to {}", kMaxStreams));
    return static_cast<int>(stream);
  }

  BlockId begin_block(std::string_view id, bool refused) {
    if (id.empty()) throw InputError("an alloc needs an id");
    const auto [found, added] = live_.try_emplace(id);
    if (!added && !found->second.refused)
      throw InputError(fmt::format("'{}' is allocated again before it is freed", id));
    found->second = {ids_.take(), refused};
    return found->second.block;
  }

  BlockId end_block(std::string_view id) {
    const auto node = live_.extract(id);
    if (node.empty()) throw InputError(fmt::format("'{}' is freed, but is not allocated", id));
    ids_.give_back(node.mapped().block);
    return node.mapped().block;
  }

  PoolId read_pool() {
    const std::string pool = to_lower(table_.cell(*pool_));
    if (pool == kPools[PoolId::none]) return PoolId::none;
    if (!pool.empty() && pool != kPools[PoolId::own] && !other_pool_) other_pool_ = table_.position(*pool_);
    return PoolId::own;
  }

  Allocate read_allocation() {
    if (table_.is_cut_short()) {
      throw InputError(table_.position(bytes_),
                       fmt::format("row {}: the file ends in the middle of it", table_.line_number()));
    }
    Allocate block{.bytes = in_cell(bytes_, parse_trace_size),
                   .was_refused = status_ && table_.cell(*status_) == kRefused,
                   .label = trace_.labels->label(name_ ? table_.cell(*name_) : "")};
    if (stream_) block.stream = in_cell(*stream_, parse_stream);
    if (pool_) block.pool = read_pool();
    block.id = in_cell(id_, [&](std::string_view id) { return begin_block(id, block.was_refused); });
    trace_.block_names.push_back(table_.cell(id_));
    return block;
  }

  Action read_action() {
    switch (in_cell(op_, [](std::string_view text) { return kOps.parse(text); })) {
      case Op::alloc: return read_allocation();
      case Op::free: return Free{in_cell(id_, [this](std::string_view id) { return end_block(id); })};
      case Op::release: return Release{};
      case Op::sync: break;
    }
    return Sync{};
  }

  void read_row() {
    trace_.add(read_action(), table_.line_number());
    if (reserved_) trace_.peak_reserved = std::max(trace_.peak_reserved, leading_size(table_.cell(*reserved_)));
  }

  struct Live {
    BlockId block{};
    bool refused = false;  // when it was recorded, so its id may come again without a free
  };

  CsvReader table_;
  std::size_t op_;
  std::size_t id_;
  std::size_t bytes_;
  std::optional<std::size_t> stream_;
  std::optional<std::size_t> status_;
  std::optional<std::size_t> reserved_;
  std::optional<std::size_t> name_;
  std::optional<std::size_t> pool_;
  Trace trace_;
  std::optional<Position> other_pool_;
  IdPool<BlockId> ids_;
  std::unordered_map<std::string_view, Live> live_;
};

}  // namespace

Bytes parse_trace_size(std::string_view text) {
  Bytes size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  const std::string_view rest(end, text.data() + text.size());
  if (error == std::errc() && (rest.empty() || rest == ".0")) return to_size(Number(size));
  if (error == std::errc() && unit_size(trim(rest))) return parse_size(text);
  throw InputError(fmt::format("expected a whole number of bytes, found '{}'", text),
                   "write it without separators or an exponent");
}

bool has_columns(std::string_view text, std::initializer_list<std::string_view> columns) {
  try {
    const CsvReader table(make_source("", std::string(text.substr(0, kLongestHeader))), "op");
    return std::all_of(columns.begin(), columns.end(),
                       [&](std::string_view column) { return table.find_column(column).has_value(); });
  } catch (const InputError&) {
    return false;
  }
}

bool is_trace_csv(std::string_view text) { return has_columns(text, {"id"}); }

Trace parse_trace(const SourcePtr& source) { return TraceParser(source).run(); }

int first_written_line(const TraceHeader& header) {
  constexpr int kLinesAlwaysBefore = 3;  // the version, the level and the columns
  return kLinesAlwaysBefore + (header.allocator ? 1 + static_cast<int>(header.allocator->env.size()) : 0) + 1;
}

std::string write_trace(const Trace& trace, std::span<const std::optional<Bytes>> reserved) {
  std::string text = fmt::format("# version: 1\n# level: {}\n", kLevels[trace.level]);
  if (trace.allocator) {
    text += fmt::format("# allocator: {}\n", kAllocatorKinds[trace.allocator->kind]);
    for (const Setting& variable : trace.allocator->env)
      text += fmt::format("# env: {}={}\n", variable.key, printable(variable.value));
  }
  const bool has_pools = trace.level == Level::requests && goes_past_pool(trace);
  text += has_pools ? "op,id,bytes,stream,status,reserved,name,pool\n" : "op,id,bytes,stream,status,reserved,name\n";
  text.reserve(trace.log.size() * kUsualRowLength);
  std::size_t number = 0;
  RowMaker rows(trace);
  trace.log.play([&](const Event& event) {
    const bool is_known = number < reserved.size() && reserved[number];
    const std::string held = is_known ? std::to_string(*reserved[number]) : "";
    ++number;
    const std::optional<Row> row = rows.next(event);
    if (!row) return true;
    if (const Allocate* block = row->allocation) {
      text += fmt::format("{},{},{},{},{},{},{}", kOps[row->op], row->id, block->bytes, block->stream,
                          block->was_refused ? kRefused : kGranted, held, block->label->name);
    } else {
      text += fmt::format("{},{},,,{},{},", kOps[row->op], row->id, kGranted, held);
    }
    if (has_pools) text += fmt::format(",{}", row->allocation != nullptr ? pool_name(row->allocation->pool) : "");
    text += '\n';
    return true;
  });
  // Last, so that the rows' lines do not depend on them.
  for (Doubt doubt : trace.doubts) {
    std::ranges::replace_if(
        doubt.text, [](char letter) { return letter == ',' || letter == ';'; }, ' ');  // one cell
    if (doubt.could_be_larger()) text += fmt::format("# doubt: {}\n", printable(doubt.text));
  }
  return text;
}

}  // namespace vramplan::trace
