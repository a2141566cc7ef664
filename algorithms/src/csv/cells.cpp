#include "cells.hpp"

namespace weft::detail::csv {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

std::size_t find_separator(std::string_view record, char separator, std::size_t from) {
  if (separator != ' ') return record.find(separator, from);
  while (from < record.size() && !is_space(record[from])) ++from;
  return from < record.size() ? from : npos;
}

std::size_t closing_quote(std::string_view record, std::size_t opening) {
  std::size_t at = record.find('"', opening + 1);
  while (at != npos && at + 1 < record.size() && record[at + 1] == '"') at = record.find('"', at + 2);
  return at;
}

// The length of the printable character at the start of `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7f ? 1 : 0;
  const std::size_t length = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || length > text.size()) return 0;
  for (std::size_t at = 1; at < length; ++at) {
    if (byte(at) >> 6 != 2) return 0;
  }
  const bool unseen = (byte(0) == 0xc2 && byte(1) < 0xa0) || text.starts_with("\xef\xbb\xbf") ||
                      text.starts_with("\xe2\x80\x8b");
  return unseen ? 0 : length;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space)))
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space)))
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  return text;
}

bool split(std::string_view record, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  if (separator == ' ') record = trimmed(record);
  const bool has_quotes = record.find('"') != npos;
  bool breaks_are_quoted = true;
  for (std::size_t at = 0;;) {
    while (at < record.size() && is_space(record[at]) && (record[at] != '\t' || separator != '\t')) ++at;
    const std::size_t closing =
        has_quotes && at < record.size() && record[at] == '"' ? closing_quote(record, at) : npos;
    const std::size_t end = find_separator(record, separator, closing == npos ? at : closing + 1);
    std::string_view cell = trimmed(record.substr(at, end - at));
    if (closing != npos && cell.size() == closing + 1 - at) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    } else if (has_quotes && cell.find('\n') != npos) {
      breaks_are_quoted = false;
    }
    cells.emplace_back(cell.data(), cell.size());
    if (end == npos) return breaks_are_quoted;
    at = end + 1;
  }
}

bool is_comment(std::string_view record) {
  return record == "#" || record.starts_with("# ") || record.starts_with("```");
}

std::string shown(std::string_view text) {
  std::string result = "'";
  while (!text.empty() && result.size() < 60) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else if (text[0] == '\t') {
      result += "\\t";
    } else {
      const auto byte = static_cast<unsigned char>(text[0]);
      result += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result + (text.empty() ? "'" : "...'");
}

std::string shown(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t k = 0; k < names.size() && k <= 30; ++k)
    list.append(k == 0 ? "" : ", ").append(k < 30 ? shown(names[k]) : "...");
  return list;
}

}  // namespace weft::detail::csv
