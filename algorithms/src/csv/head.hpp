// The start of a file: its separator, its titles and its header.
#pragma once

#include <string>
#include <vector>

#include "records.hpp"

namespace weft::detail::csv {

// A record that outlives the reading of the next.
struct SampledLine {
  std::string text;
  Index number = 0;
  bool after_gap = false;  // an empty row stands above it
  Index repeats = 1;       // of an empty row, on the lines that follow
};

struct Head {
  char separator = ',';
  std::vector<std::string> names;  // empty without a header
  Index header_line = 0;
  std::vector<std::size_t> chosen;  // where the columns that the options name are
  std::vector<SampledLine> rows;    // the rows of the table that were read to find this out
};

// Throws rather than take for a title or a header what could be a damaged row.
Head read_head(RecordReader& records, const CsvOptions& options);

}  // namespace weft::detail::csv
