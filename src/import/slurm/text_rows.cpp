// `scontrol show node`, on one line or many, and any table of `sinfo`'s that has its header.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/error.hpp"
#include "import/paste.hpp"
#include "import/slurm/rows.hpp"

namespace vramplan::importing {
namespace {

constexpr const char* kSinfoHint = "give the output of `sinfo -o '%P %D %G %m %f'`, or of `scontrol show node`";

// A format may put any of these between its columns, and otherwise has spaces.
Names sinfo_cells(const std::string& line, std::optional<char> separator) {
  Names cells;
  std::istringstream stream(line);
  for (std::string cell; separator ? std::getline(stream, cell, *separator) : stream >> cell;)
    cells.emplace_back(trim(cell));
  return cells;
}

std::optional<char> sinfo_separator(const std::string& header) {
  const std::size_t at = header.find_first_of("|;");
  return at != std::string::npos ? std::optional(header[at]) : std::nullopt;
}

bool is_sinfo_header(const Names& titles) {
  const auto is_title = [](const std::string& title) {
    return title == "PARTITION" || title == "NODELIST" || title == "HOSTNAMES" || title == "NODES" || title == "GRES";
  };
  return std::ranges::count_if(titles, is_title) >= 2 && std::ranges::count(titles, "JOBID") == 0;
}

SlurmRow sinfo_row(const Names& titles, const Names& cells) {
  const auto cell = [&](std::initializer_list<std::string_view> wanted, const char* otherwise = "") -> std::string {
    const auto title = std::ranges::find_first_of(titles, wanted);
    return title != titles.end() ? cells[static_cast<std::size_t>(title - titles.begin())] : otherwise;
  };
  const std::string nodes = cell({"NODES", "NODES(A/I/O/T)"}, "1");
  return {.partitions = cell({"PARTITION"}),
          .gres = cell({"GRES"}),
          .features = cell({"AVAIL_FEATURES", "ACTIVE_FEATURES", "FEATURES"}),
          .memory = cell({"MEMORY"}),
          .nodes = nodes.substr(nodes.rfind('/') + 1)};
}

}  // namespace

SlurmRows scontrol_rows(std::string_view text) {
  SlurmRows rows;
  if (text.find("NodeName=") == std::string_view::npos) return rows;
  std::istringstream words{clean_lines(text)};
  for (std::string word; words >> word;) {
    const std::string key = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(key.size() + 1, word.size()));
    if (key == "NodeName") rows.emplace_back();
    if (rows.empty() || key == word) continue;
    if (key == "Gres") rows.back().gres = value;
    if (key == "AvailableFeatures" || key == "Features") rows.back().features = value;
    if (key == "RealMemory") rows.back().memory = value;
    if (key == "Partitions") rows.back().partitions = value;
    if (key == "AllocTRES") rows.back().allocated = value;
  }
  return rows;
}

SlurmRows sinfo_rows(std::string_view text) {
  SlurmRows rows;
  if (text.find("NODE") == std::string_view::npos && text.find("GRES") == std::string_view::npos) return rows;
  Names titles;
  std::optional<char> separator;
  std::istringstream lines{clean_lines(text)};
  for (std::string line; std::getline(lines, line);) {
    if (titles.empty()) {
      separator = sinfo_separator(line);
      if (Names cells = sinfo_cells(line, separator); is_sinfo_header(cells)) titles = std::move(cells);
      if (!titles.empty() && std::ranges::count(titles, "GRES") == 0)
        throw InputError("this output of sinfo has no GRES column, so it does not show the GPUs", kSinfoHint);
      continue;
    }
    const Names cells = sinfo_cells(line, separator);
    if (cells.size() == titles.size()) {
      rows.push_back(sinfo_row(titles, cells));
    } else if (line.find("gpu") != std::string::npos) {
      throw InputError(
          fmt::format("a row of sinfo's has {}, and its header {}: {}", plural(std::ssize(cells), "column"),
                      titles.size(), printable(trim(line).substr(0, 200))),
          kSinfoHint);
    }
  }
  return rows;
}

}  // namespace vramplan::importing
