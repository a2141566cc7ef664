// The spellings of numbers.
#pragma once

#include <string>
#include <string_view>
#include <weft/algorithms/csv/csv.hpp>

namespace weft::detail::csv {

// Empty, NA and their kin, or one of the user's markers.
using Markers = std::vector<std::string>;
bool is_missing(std::string_view cell, const Markers& markers);

// Whether the cell is a number when `decimal` is the decimal mark and the other may group thousands. If so,
// `plain` is that number without groups and with a point, as `convert` takes it.
bool to_plain(std::string_view cell, char decimal, std::string& plain);

enum class CellKind {
  empty,
  missing,
  number,   // with either decimal mark
  damaged,  // no number, but it begins like one or is a spreadsheet's error
  word
};
CellKind kind_of_cell(std::string_view cell, const Markers& markers = {});

// As "Total" and "Sum of all" do.
bool names_totals(std::string_view cell);

// A row up to its "# remark", and without the separator before that.
std::string_view without_remark(std::string_view record, char separator);

struct PlainRow;

enum class Conversion { done, not_plain, out_of_range, not_whole };

struct Format {
  const char* name;
  std::size_t size;
  bool has_nan;
  // Stores the nearest value to a plain number.
  Conversion (*convert)(std::string_view plain, void* value);
  std::size_t (*convert_plain_row)(std::string_view record, const PlainRow& row, void* values);
  // Writes at most `longest_number` characters that convert to the same bits, and returns their end.
  char* (*print)(const void* value, char* text);
  double (*to_double)(const void* value);
};
inline constexpr std::size_t longest_number = 32;

const Format& format_of(Type type);

}  // namespace weft::detail::csv
