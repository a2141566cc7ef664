// From a file's bytes to its records.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <weft/algorithms/csv/csv.hpp>

// The C library's. In a prefix such as conda's, <iconv.h> renames them to those of another library.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* decoder, char** from, std::size_t* left, char** to, std::size_t* room);
int iconv_close(void* decoder);
}

namespace weft::detail::csv {

// A line, or several if quotes hold line breaks. A line end or a zero byte follows its text in memory.
struct TextRecord {
  std::string_view text;
  Index line = 0;
};

// Gives UTF-8 records whatever the encoding and the line ends, and holds little more than one at a time.
class RecordReader {
 public:
  RecordReader(std::FILE* stream, std::string name) : stream_(stream), name_(std::move(name)) {}

  // The text is valid until the next call. Without `quotes`, a record is always one line.
  bool next(TextRecord& record, bool quotes = true);

  [[noreturn]] void fail(Index line, Index column, const std::string& reason) const;

 private:
  void refill();
  void detect_encoding();
  void decode();
  void unify_line_ends(std::size_t from);

  std::FILE* stream_;
  std::string name_;
  std::string raw_;   // read but not decoded
  std::string text_;  // decoded
  std::size_t start_ = 0;
  std::size_t read_size_ = 1024;  // grows, so that a small file costs little
  Index line_ = 1;
  std::size_t unit_ = 0;  // bytes in a code unit; 0 before the first read
  std::unique_ptr<void, int (*)(void*)> decoder_{nullptr, iconv_close};
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace weft::detail::csv
