#include "import/errors/mend.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/text.hpp"

namespace vramplan::importing {
namespace {

constexpr std::string_view kFigure = "0123456789.";
constexpr std::size_t kNarrowestTerminal = 20;

std::vector<std::string_view> raw_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

// "... 3" and then "4.60 GiB ...". A sentence that ends with a full stop is no such thing.
bool is_broken_in_a_size(std::string_view line, std::string_view next) {
  constexpr std::array<std::string_view, 8> kUnits{"KiB", "MiB", "GiB", "TiB", "KB", "MB", "GB", "bytes"};
  const std::string_view tail = line.substr(line.find_last_not_of(kFigure) + 1);
  const std::string_view head = next.substr(0, next.find_first_not_of(kFigure));
  const std::string_view after = trim(next.substr(head.size(), 8));
  return !tail.empty() && tail.front() != '.' && !head.empty() &&
         std::ranges::count(tail, '.') + std::ranges::count(head, '.') <= 1 &&
         std::ranges::any_of(kUnits, [&](std::string_view unit) { return after.starts_with(unit); });
}

std::string unescaped(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 8> kEscapes{{{"\\n", '\n'},
                                                                       {"\\r", '\n'},
                                                                       {"\\t", ' '},
                                                                       {"\\\"", '"'},
                                                                       {"\\'", '\''},
                                                                       {"\\/", '/'},
                                                                       {"\\u0027", '\''},
                                                                       {"\\u001b", '\x1b'}}};
  std::string plain;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    plain += text.substr(0, at);
    text.remove_prefix(at);
    const auto escape = std::ranges::find_if(kEscapes, [&](const auto& one) { return text.starts_with(one.first); });
    plain += escape != kEscapes.end() ? escape->second : '\\';
    text.remove_prefix(escape != kEscapes.end() ? escape->first.size() : 1);
  }
  return plain.append(text);
}

}  // namespace

std::string mended(std::string_view text) {
  const std::vector<std::string_view> lines = raw_lines(text);
  const bool has_tracebacks = text.find("\"traceback\": [\n") != std::string_view::npos ||
                              text.find("\"traceback\": [\r") != std::string_view::npos;
  std::string whole;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (has_tracebacks && trim(lines[at]).starts_with("\"evalue\":")) continue;
    whole += lines[at];
    if (at + 1 < lines.size() ? !is_broken_in_a_size(lines[at], lines[at + 1]) : text.ends_with('\n')) whole += '\n';
  }
  return unescaped(whole);
}

Unfolded unfolded(std::string_view text) {
  const std::vector<std::string_view> lines = raw_lines(text);
  std::size_t width = kNarrowestTerminal;
  for (const std::string_view line : lines) width = std::max(width, display_width(line));
  Unfolded result;
  for (const std::string_view line : lines) {
    result.text += line;
    if (display_width(line) == width) {
      ++result.joined;
    } else {
      result.text += '\n';
    }
  }
  return result;
}

}  // namespace vramplan::importing
