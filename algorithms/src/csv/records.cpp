#include "records.hpp"

#include <cerrno>
#include <cstring>

#include "cells.hpp"

namespace weft::detail::csv {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t usual_read = 64 << 10;
constexpr auto line_limit = static_cast<std::size_t>(csv_line_limit);

void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  const int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>((0xff80U >> following) | (code >> (6 * following))));
  for (int k = following - 1; k >= 0; --k)
    text.push_back(static_cast<char>(0x80 | ((code >> (6 * k)) & 0x3f)));
}

// Where the record at the start of `text` ends, and whether it stops within quotes, and in which cell.
struct Extent {
  std::size_t end = npos;
  Index breaks = 0;
  Index cell = 1;
  bool quoted = false;
};

// The separator is not known yet, so a quote opens after any. One within a word, as in 5" pipe, is a letter.
Extent scan_quotes(std::string_view text) {
  Extent extent;
  bool may_open = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (extent.quoted) {
      extent.breaks += c == '\n';
      extent.quoted = c != '"';
      may_open = at + 1 < text.size() && text[at + 1] == '"';
    } else if (c == '\n') {
      extent.end = at;
      break;
    } else if (c == '"') {
      extent.quoted = may_open;
    } else if (c != ' ') {
      may_open = c == ',' || c == ';' || c == '\t' || c == '|';
      extent.cell += may_open;
    }
  }
  return extent;
}

}  // namespace

void RecordReader::fail(Index line, Index column, const std::string& reason) const {
  throw CsvError("read_csv: " + name_ + ", line " + std::to_string(line) + ", column " +
                     std::to_string(column) + ": " + reason,
                 line, column);
}

bool RecordReader::next(TextRecord& record, bool quotes) {
  for (;; refill()) {
    const std::string_view rest = std::string_view(text_).substr(start_);
    Extent extent{rest.find('\n')};
    const std::string_view first_line = rest.substr(0, extent.end);
    if (quotes && first_line.find('"') != npos && !is_comment(first_line)) extent = scan_quotes(rest);
    record = {rest.substr(0, extent.end), line_};

    const bool too_long = record.text.size() > line_limit;
    if (extent.quoted && (ended_ || (too_long && extent.breaks > 0)))
      fail(line_, extent.cell, "a quote is never closed in " + shown(first_line) + "; close it or remove it");
    if (too_long)
      fail(line_, 1,
           "the line that begins " + shown(first_line) + " is longer than the limit of " +
               std::to_string(line_limit >> 20) +
               " MiB; check that this is a CSV file, or transpose the table");
    if (extent.end == npos && !ended_) continue;
    start_ += record.text.size() + (extent.end == npos ? 0 : 1);
    line_ += 1 + extent.breaks;
    return !rest.empty();
  }
}

void RecordReader::refill() {
  text_.erase(0, start_);
  start_ = 0;
  // An unfinished record is scanned again, so reads double to keep the time linear.
  const std::size_t kept = text_.size(), waiting = raw_.size();
  const std::size_t wanted = kept > read_size_ ? kept : read_size_;
  if (read_size_ < usual_read) read_size_ *= 2;
  raw_.resize(waiting + wanted);
  const std::size_t got = std::fread(raw_.data() + waiting, 1, wanted, stream_);
  if (std::ferror(stream_) != 0) throw Error("read_csv: cannot read " + name_ + ": " + std::strerror(errno));
  raw_.resize(waiting + got);
  ended_ = got < wanted;

  if (unit_ == 0) detect_encoding();
  if (unit_ == 1) {
    text_ += raw_;
    raw_.clear();
  } else {
    decode_wide_units();
  }
  unify_line_ends(kept);
}

void RecordReader::detect_encoding() {
  const std::string_view start = raw_;
  if (start.starts_with("PK\3\4") || start.starts_with("\xd0\xcf\x11\xe0"))
    fail(1, 1, "this is a workbook or a zip archive, not text; save the table as CSV");
  if (start.starts_with("\x1f\x8b")) fail(1, 1, "this file is compressed with gzip; unpack it first");

  constexpr struct {
    std::string_view mark;
    std::size_t unit;
    bool big_endian;
  } encodings[] = {{"\xef\xbb\xbf", 1, false},
                   {"\xff\xfe\0\0"sv, 4, false},
                   {"\0\0\xfe\xff"sv, 4, true},
                   {"\xff\xfe", 2, false},
                   {"\xfe\xff", 2, true}};
  for (const auto& encoding : encodings) {
    if (!start.starts_with(encoding.mark)) continue;
    unit_ = encoding.unit;
    big_endian_ = encoding.big_endian;
    raw_.erase(0, encoding.mark.size());
    return;
  }
  // UTF-16 without a mark shows in its digits and separators, whose high bytes are zero.
  std::size_t zeros[2] = {};
  for (std::size_t at = 0; at < start.size() && at < 1024; ++at) zeros[at % 2] += start[at] == 0;
  big_endian_ = zeros[0] > zeros[1];
  const std::size_t units = (start.size() < 1024 ? start.size() : 1024) / 2;
  unit_ = 2 * zeros[big_endian_ ? 0 : 1] > units + 2 * zeros[big_endian_ ? 1 : 0] ? 2 : 1;
}

// What is no character becomes U+FFFD, which no number holds.
void RecordReader::decode_wide_units() {
  constexpr std::uint32_t replacement = 0xfffd;
  const auto unit_at = [this](std::size_t at) {
    std::uint32_t value = 0;
    for (std::size_t k = 0; k < unit_; ++k)
      value = value << 8 | static_cast<unsigned char>(raw_[at + (big_endian_ ? k : unit_ - 1 - k)]);
    return value;
  };
  std::size_t at = 0;
  for (; at + unit_ <= raw_.size(); at += unit_) {
    std::uint32_t code = unit_at(at);
    if (unit_ == 2 && code >> 10 == 0xd800 >> 10) {
      const bool has_next = at + 4 <= raw_.size();
      if (!has_next && !ended_) break;
      if (has_next && unit_at(at + 2) >> 10 == 0xdc00 >> 10) {
        at += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
      }
    }
    append_utf8(text_, code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? replacement : code);
  }
  raw_.erase(0, at);
  if (ended_ && !raw_.empty()) append_utf8(text_, replacement);
}

void RecordReader::unify_line_ends(std::size_t from) {
  char* const data = text_.data();
  std::size_t to = from;
  while (from < text_.size()) {
    if (after_return_ && data[from] == '\n') ++from;
    const std::size_t found = text_.find('\r', from);
    after_return_ = found != npos;
    const std::size_t length = (after_return_ ? found : text_.size()) - from;
    if (to != from) std::memmove(data + to, data + from, length);
    to += length;
    from += length + 1;
    if (after_return_) data[to++] = '\n';
  }
  text_.resize(to);
}

}  // namespace weft::detail::csv
