#include "records.hpp"

#include <cerrno>
#include <cstring>

#include "cells.hpp"

namespace weft::detail::csv {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t usual_read = 64 << 10;
constexpr auto line_limit = static_cast<std::size_t>(csv_line_limit);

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
    decode();
  }
  unify_line_ends(kept);
}

void RecordReader::detect_encoding() {
  const std::string_view start = raw_;
  if (start.starts_with("PK\3\4") || start.starts_with("\xd0\xcf\x11\xe0"))
    fail(1, 1, "this is a workbook or a zip archive, not text; save the table as CSV");
  if (start.starts_with("\x1f\x8b")) fail(1, 1, "this file is compressed with gzip; unpack it first");

  // UTF-16 without a mark shows in its digits and separators, whose high bytes are zero.
  std::size_t zeros[2] = {};
  const std::string_view sample = start.substr(0, 1024);
  for (std::size_t at = 0; at < sample.size(); ++at) zeros[at % 2] += sample[at] == 0;
  const auto mostly_zero = [&](int high) {
    return 2 * zeros[high] > sample.size() / 2 + 2 * zeros[1 - high];
  };
  const struct {
    const char* name;
    std::size_t unit;
    std::string_view mark;
    bool possible = true;
  } encodings[] = {{"UTF-8", 1, "\xef\xbb\xbf"},        {"UTF-32LE", 4, "\xff\xfe\0\0"sv},
                   {"UTF-32BE", 4, "\0\0\xfe\xff"sv},   {"UTF-16LE", 2, "\xff\xfe"},
                   {"UTF-16BE", 2, "\xfe\xff"},         {"UTF-16LE", 2, "", mostly_zero(1)},
                   {"UTF-16BE", 2, "", mostly_zero(0)}, {"UTF-8", 1, ""}};
  const auto* found = encodings;
  while (!found->possible || !start.starts_with(found->mark)) ++found;
  unit_ = found->unit;
  raw_.erase(0, found->mark.size());
  if (unit_ == 1) return;
  void* const opened = iconv_open("UTF-8", found->name);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    fail(1, 1, std::string("this system's iconv cannot read ") + found->name + "; save the table as UTF-8");
  decoder_.reset(opened);
}

// What is no character becomes U+FFFD, which a title or a name may hold, but no number.
void RecordReader::decode() {
  constexpr std::string_view replacement = "\xef\xbf\xbd";
  const std::size_t kept = text_.size();
  std::size_t left = raw_.size(), room = replacement.size() * (left / unit_ + 1) + left;
  text_.resize(kept + room);
  char *from = raw_.data(), *to = text_.data() + kept;
  while (iconv(decoder_.get(), &from, &left, &to, &room) == npos && (errno == EILSEQ || ended_)) {
    const std::size_t skipped = left < unit_ ? left : unit_;
    from += skipped;
    left -= skipped;
    to += replacement.copy(to, replacement.size());
    room -= replacement.size();
  }
  text_.resize(text_.size() - room);
  raw_.erase(0, raw_.size() - left);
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
