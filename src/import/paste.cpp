#include "import/paste.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <sstream>
#include <utility>

#include "core/text.hpp"

namespace vramplan::importing {
namespace {

constexpr std::size_t kLongestNumber = 40;
constexpr Bytes kLargestPasted = 1024 * kTiB;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alpha(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view past_lead(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" :=("), text.size()));
}

// The digits of a number, without the commas between its thousands.
std::string take_figure(std::string_view& text) {
  std::string digits;
  while (!text.empty() && digits.size() < kLongestNumber) {
    const bool thousands = text[0] == ',' && !digits.empty() && is_digits(text.substr(1, 3)) && text.size() >= 4 &&
                           !is_digits(text.substr(4, 1));
    const bool point = text[0] == '.' && !digits.empty() && is_digits(text.substr(1, 1));
    if (!is_digit(text[0]) && !thousands && !point) break;
    if (!thousands) digits += text[0];
    text.remove_prefix(1);
  }
  return digits;
}

Bytes leading_unit(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  const std::string word = to_lower(text.substr(
      0, std::min<std::size_t>(
             static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_alpha) - text.begin()), 8)));
  const std::size_t power = word.empty() ? std::string_view::npos : std::string_view("kmgt").find(word[0]);
  const std::string_view rest = std::string_view(word).substr(std::min<std::size_t>(word.size(), 1));
  const bool is_unit =
      power != std::string_view::npos && (rest == "ib" || rest == "b" || rest == "bytes" || rest.empty());
  return is_unit ? kKiB << (10 * power) : 1;
}

void drop_suffix(std::string& text, std::string_view suffix) {
  if (text.ends_with(suffix)) text.resize(text.size() - suffix.size());
}

// Markdown writes "0." as "0\.", so that it starts no list.
void unescape_list_number(std::string& out) {
  if (out.ends_with("\\.") && out.size() > 2 && is_digit(out[out.size() - 3])) out.erase(out.size() - 2, 1);
}

}  // namespace

bool is_digits(std::string_view text) { return !text.empty() && std::all_of(text.begin(), text.end(), is_digit); }

std::optional<Count> count_in(std::string_view text) {
  text = past_lead(text);
  Count count = 0;
  const bool read = !text.empty() && is_digit(text[0]) &&
                    std::from_chars(text.data(), text.data() + text.size(), count).ec == std::errc();
  return read && count <= kLargestPasted ? std::optional(count) : std::nullopt;
}

std::optional<Bytes> size_in(std::string_view text) {
  text = past_lead(text);
  const std::string digits = take_figure(text);
  double number = 0;
  if (!(std::istringstream(digits) >> number)) return std::nullopt;
  if (trim(text.substr(0, 2)).starts_with('/')) {  // "9.12/23.55 GiB" has one unit for both
    text = past_lead(text.substr(text.find('/') + 1));
    take_figure(text);
  }
  number *= static_cast<double>(leading_unit(text));
  return number <= static_cast<double>(kLargestPasted) ? std::optional<Bytes>(std::llround(number)) : std::nullopt;
}

bool PasteCleaner::skips(char c, std::string& out) {
  if (state_ == State::escape || state_ == State::colour) {
    const bool goes_on = state_ == State::escape ? c == '[' : is_digit(c) || c == ';' || c == '?';
    state_ = goes_on ? State::colour : resume_;
    return true;
  }
  if (c == '\x1b') {
    resume_ = std::exchange(state_, State::escape);
    return true;
  }
  if (c == '\n' || c == '\r') {
    drop_suffix(out, " ");
    if (!out.empty() && out.back() != '\n') out += keeps_lines_ ? '\n' : ' ';
    state_ = State::line_start;
    line_length_ = 0;
    return true;
  }
  if (state_ != State::line_start) return false;
  if (c == ' ' || c == '\t' || c == '>' || c == '#') return true;
  state_ = State::text;
  return false;
}

void PasteCleaner::add(std::string_view piece, std::string& out) {
  for (const char c : piece) {
    if ((state_ != State::text || c < ' ') && skips(c, out)) continue;
    if (c == '\xA0' && out.ends_with('\xC2')) out.back() = '\t';  // a no-break space
    if (c == ' ' || c == '\t' || out.ends_with('\t')) {
      drop_suffix(out, "\t");
      if (!out.ends_with(' ')) out += ' ';
      continue;
    }
    out += c;
    ++line_length_;
    if (c == '*') drop_suffix(out, "**");
    if (c == '.') unescape_list_number(out);
    if (c != '>') continue;
    for (const std::string_view line_break : {"<br />", "<br/>", "<br>"}) drop_suffix(out, line_break);
    // Visual Studio starts each line with its project's number.
    if (line_length_ <= 3 && out.size() >= line_length_ &&
        is_digits(std::string_view(out).substr(out.size() - line_length_, line_length_ - 1))) {
      out.resize(out.size() - std::exchange(line_length_, 0));
      state_ = State::line_start;
    }
  }
}

std::string with_commas_for_tabs(std::string_view text) {
  std::string table(text);
  if (std::ranges::count(text, '\t') > std::ranges::count(text, ',')) std::ranges::replace(table, '\t', ',');
  return table;
}

std::string clean_lines(std::string_view text) {
  std::string lines;
  PasteCleaner(true).add(text, lines);
  return lines;
}

Paste::Paste(std::string_view text) {
  PasteCleaner(false).add(text, text_);
  lower_ = to_lower(text_);
}

std::size_t Passage::find(std::string_view phrase, std::size_t from) const {
  if (from >= lower_.size()) return std::string_view::npos;
  const void* found = memmem(lower_.data() + from, lower_.size() - from, phrase.data(), phrase.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - lower_.data());
}

Passage Passage::part(std::size_t from, std::size_t length) const {
  return from > text_.size() ? Passage() : Passage(text_.substr(from, length), lower_.substr(from, length));
}

Passage Passage::after(std::string_view phrase) const {
  const std::size_t at = find(phrase);
  return at == std::string_view::npos ? Passage() : part(at + phrase.size());
}

Passage Passage::after_last(std::string_view phrase) const {
  const std::size_t at = lower_.rfind(phrase);
  return at == std::string_view::npos ? Passage() : part(at + phrase.size());
}

Passage Passage::before(std::string_view phrase) const { return part(0, find(phrase)); }

std::string_view Passage::word() const {
  const std::string_view rest = past_lead(text_);
  return rest.substr(0, rest.find(' '));
}

std::optional<Count> Passage::count() const { return count_in(lower_); }
std::optional<Bytes> Passage::size() const { return size_in(lower_); }

std::optional<Bytes> Passage::size_before(std::string_view phrase) const {
  std::size_t start = find(phrase);
  if (start == std::string_view::npos) return std::nullopt;
  const std::size_t least = start - std::min(start, kLongestNumber);
  const auto back_over = [&](auto test) {
    while (start > least && test(lower_[start - 1])) --start;
  };
  back_over([](char c) { return c == ' '; });
  back_over(is_alpha);
  back_over([](char c) { return c == ' '; });
  const std::size_t end = start;
  back_over([](char c) { return is_digit(c) || c == '.' || c == ','; });
  while (start < end && !is_digit(lower_[start])) ++start;
  return start < end ? size_in(lower_.substr(start)) : std::nullopt;
}

}  // namespace vramplan::importing
