#include "core/text.hpp"

#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "core/error.hpp"

namespace ckn {
namespace {

template <class T>
std::optional<T> parse(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char it) { return it == ' ' || it == '\t' || it == '\r' || it == '\n'; };
  // The end first, so that an empty result lies at the text's start: callers join neighbouring
  // parts.
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string plain_text(std::string_view bytes) {
  std::string text = replaced(replaced(bytes, "\uFEFF", ""), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  // Old editors end a file with Ctrl-Z, and some writers pad it with zeros.
  text.erase(text.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

void require_utf8(std::string_view text, std::string_view path) {
  if (text.find('\0') != std::string_view::npos) {
    fail(Status::bad_data,
         "{}: got UTF-16 or a binary file; save text as UTF-8, and save a workbook as CSV", path);
  }
  const std::size_t invalid = utf8::find_invalid(text);
  if (invalid == std::string_view::npos) return;
  text.remove_prefix(text.rfind('\n', invalid) + 1);
  fail(Status::bad_data, "{}: got '{}' in another encoding than UTF-8; save the file as UTF-8",
       path, excerpt(take_line(text)));
}

std::string as_utf8(std::string_view text) { return utf8::replace_invalid(text); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  if (trimmed(text).empty()) return fields;
  for (;;) {
    const std::size_t end = text.find(separator);
    fields.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return fields;
    text.remove_prefix(end + 1);
  }
}

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::optional<double> parse_number(std::string_view text) { return parse<double>(text); }

std::optional<Index> parse_integer(std::string_view text) { return parse<Index>(text); }

std::string size_text(Index bytes) {
  if (bytes < kib) return fmt::format("{} bytes", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / kib;
  std::size_t unit = 0;
  for (; size >= kib; ++unit) size /= kib;
  return fmt::format("{:.1f} {}", size, units[unit]);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string start = as_utf8(text.substr(0, longest));
  std::ranges::replace_if(start, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text.size() > longest ? start + "..." : start;
}

}  // namespace ckn
