#include "core/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace vramplan {

CsvReader::CsvReader(SourcePtr source, std::string_view key_column) : source_(std::move(source)), rest_(source_->text) {
  while (next_line()) {
    std::optional<Position> row_above;
    for (const char separator : {',', ';', '\t'}) {
      separator_ = separator;
      split_line();
      const auto is_key = [key_column](std::string_view cell) { return to_lower(cell) == key_column; };
      if (!row_above && std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); }) > 2)
        row_above = position(0);
      if (cells_.size() < 2 || std::none_of(cells_.begin(), cells_.end(), is_key)) continue;
      std::transform(cells_.begin(), cells_.end(), std::back_inserter(header_), to_lower);
      header_position_ = position(0);
      return;
    }
    if (!first_row_above_) first_row_above_ = row_above;
  }
  require_utf8(source_->name, source_->text);
  throw InputError({source_}, fmt::format("no header row with a column '{}'", key_column),
                   "the file must be CSV in UTF-8");
}

std::optional<std::size_t> CsvReader::find_column(std::string_view name) const {
  const auto found = std::find(header_.begin(), header_.end(), name);
  if (found == header_.end()) return std::nullopt;
  if (std::count(found, header_.end(), name) > 1) {
    throw InputError(header_position_, fmt::format("the header has two columns named '{}'", name));
  }
  return static_cast<std::size_t>(found - header_.begin());
}

std::size_t CsvReader::column(std::string_view name) const {
  const std::optional<std::size_t> found = find_column(name);
  if (!found) throw InputError(header_position_, fmt::format("the header has no column '{}'", name));
  return *found;
}

Doubts CsvReader::doubts_of_header(std::string_view known) const {
  Doubts doubts;
  if (first_row_above_)
    doubts.push_back({Doubt::Direction::either, "what stands above the header is not read; a comment starts with #",
                      *first_row_above_});
  const std::vector<std::string_view> names = split(known, ',');
  for (const std::string& name : header_) {
    if (name.empty() || std::ranges::count(names, name) > 0) continue;
    doubts.push_back({Doubt::Direction::either,
                      fmt::format("the column '{}' is not one that vramplan knows, and is not read", name),
                      header_position_});
  }
  return doubts;
}

bool CsvReader::next_line() {
  while (!rest_.empty()) {
    const auto end = std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line_ = {rest_.begin(), end};
    rest_.remove_prefix(line_.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    ++line_number_;
    // A spreadsheet saves a comment as a row: quoted, and padded with separators.
    const std::size_t first = line_.find_first_not_of(" \t\",;");
    if (first == std::string_view::npos) continue;
    if (line_[first] != '#') return true;
    const std::string_view comment = line_.substr(first + 1, line_.find_last_not_of(" \t\",;") - first);
    comments_.emplace_back(trim(comment), Position{source_, line_number_});
  }
  return false;
}

void CsvReader::split_line() {
  cells_.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line_.size(); ++at) {
    if (at < line_.size() && line_[at] == '"') quoted = !quoted;
    if (at < line_.size() && (quoted || line_[at] != separator_)) continue;
    std::string_view cell = trim(line_.substr(start, at - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = trim(cell.substr(1, cell.size() - 2));
    cells_.push_back(cell);
    start = at + 1;
  }
}

bool CsvReader::next_row() {
  if (!next_line()) return false;
  split_line();
  for (std::size_t extra = header_.size(); extra < cells_.size(); ++extra) {
    if (cells_[extra].empty()) continue;
    throw InputError(position(extra), fmt::format("row {} has more cells than the header", line_number_));
  }
  return true;
}

std::string_view CsvReader::cell(std::size_t column) const {
  return column < cells_.size() ? cells_[column] : std::string_view();
}

Position CsvReader::position(std::size_t column) const {
  const auto offset = column < cells_.size() ? cells_[column].data() - line_.data() : std::ssize(line_);
  return {source_, line_number_, static_cast<int>(offset) + 1};
}

std::string as_cell(std::string_view text) {
  std::string cell = printable(text);
  std::replace(cell.begin(), cell.end(), '"', '\'');
  if (cell.find_first_of("=+-@") == 0) cell.insert(0, "./");
  return cell.find_first_of(",;") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace vramplan
