#include "read/trace_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/csv.hpp"
#include "core/id_pool.hpp"
#include "core/quantity.hpp"
#include "read/paste.hpp"

namespace vramplan::read {
namespace {

constexpr std::size_t kLongestHeader = 8192;  // with the comments before it

std::vector<std::string_view> comment_parts(std::string_view comment) {
  return split(comment, comment.find(':') != std::string_view::npos ? ':' : '=');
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
        trace_{source} {}

  Trace run() {
    while (table_.next_row()) trace_.rows.push_back(read_row());
    if (trace_.rows.empty()) throw InputError({trace_.source}, "the trace has no rows");
    for (const auto& [comment, position] : table_.comments())
      located(position, [&, &text = comment, &place = position] { read_comment(text, place); });
    trace_.block_count = ids_.issued();
    return std::move(trace_);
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
    if (stream > kMostStreams) throw InputError(fmt::format("streams are numbered from 0 to {}", kMostStreams));
    return static_cast<int>(stream);
  }

  BlockId begin_block(std::string_view id) {
    if (id.empty()) throw InputError("an alloc needs an id");
    const auto [found, added] = live_.try_emplace(id);
    if (!added && !found->second.refused)
      throw InputError(fmt::format("'{}' is allocated again before it is freed", id));
    found->second = {ids_.take(), status_ && table_.cell(*status_) == "oom"};
    return found->second.block;
  }

  BlockId end_block(std::string_view id) {
    const auto node = live_.extract(id);
    if (node.empty()) throw InputError(fmt::format("'{}' is freed, but is not allocated", id));
    ids_.give_back(node.mapped().block);
    return node.mapped().block;
  }

  TraceRow read_row() {
    TraceRow row{in_cell(op_, [](std::string_view text) { return kTraceOps.parse(text); }), table_.line_number(),
                 table_.cell(id_)};
    if (row.op == TraceOp::alloc) {
      if (table_.is_cut_short())
        throw InputError(table_.position(bytes_), fmt::format("row {}: the file ends in the middle of it", row.line));
      row.bytes = in_cell(bytes_, parse_trace_size);
      if (name_) row.name = table_.cell(*name_);
      row.refused = status_ && table_.cell(*status_) == "oom";
      if (stream_) row.stream = in_cell(*stream_, parse_stream);
      row.block = in_cell(id_, [this](std::string_view id) { return begin_block(id); });
    } else if (row.op == TraceOp::free) {
      row.block = in_cell(id_, [this](std::string_view id) { return end_block(id); });
    }
    if (const std::optional<Bytes> reserved = reserved_ ? count_in(table_.cell(*reserved_)) : std::nullopt) {
      trace_.peak_reserved = std::max(trace_.peak_reserved, reserved);
    }
    return row;
  }

  void read_comment(std::string_view comment, const Position& position) {
    if (comment.starts_with("env:") && trace_.allocator)
      trace_.allocator->env.push_back(parse_setting(trim(comment.substr(4)), position));
    const std::vector<std::string_view> parts = comment_parts(comment);
    if (parts.size() != 2) return;
    if (to_lower(parts[0]) == "level") trace_.level = kTraceLevels.parse(parts[1]);
    if (parts[0] == "allocator") trace_.allocator = AllocatorChoice{kAllocatorKinds.parse(parts[1])};
    if (parts[0] == "free_bytes") trace_.free_bytes = parse_trace_size(parts[1]);
    check_trace_version(comment);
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
  Trace trace_;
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

void check_trace_version(std::string_view comment) {
  const std::vector<std::string_view> parts = comment_parts(comment);
  if (parts.size() != 2 || parts[0] != "version" || parts[1] == "1") return;
  throw InputError(fmt::format("this trace has version {}", parts[1]), "this release of vramplan reads version 1");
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

Trace parse_trace(const SourcePtr& source) { return TraceParser(source).run(); }

}  // namespace vramplan::read
