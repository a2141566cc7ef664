// The options and errors of CSV files, and the part of reading and writing them that is compiled once.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>
#include <weft/core/error.hpp>
#include <weft/core/index.hpp>

namespace weft {

/// The most bytes in a line of a CSV file, as UTF-8. A line break within quotes does not end a line.
inline constexpr Index csv_line_limit = Index{16} << 20;

/// What is not set is found from the file. Set what an error calls ambiguous.
struct CsvOptions {
  /// A comma, semicolon, tab or bar, or a space for any run of spaces and tabs.
  std::optional<char> separator = {};
  /// A point or a comma. The other may then group thousands.
  std::optional<char> decimal = {};
  /// How many rows stand above the numbers, after the skipped lines. The first of them holds the names.
  std::optional<int> header_rows = {};
  /// How many lines to ignore at the start, empty ones included.
  Index skip_lines = 0;
  /// Keeps a row of empty cells that has a row of the table below it, as missing values.
  bool keep_empty_rows = false;
  /// More cells that stand for a missing value, such as "?" or "-999". A number matches in any spelling.
  std::vector<std::string> missing = {};
  /// The names of the columns to read, in the order wanted. The others may hold any text. Empty means all.
  std::vector<std::string> columns = {};
};

/// A file's contents are not a table of numbers, or could be more than one.
class CsvError : public Error {
 public:
  CsvError(const std::string& message, Index line, Index column)
      : Error(message), line_(line), column_(column) {}

  /// Both count from 1. The column is the cell's place in its row.
  Index line() const { return line_; }
  Index column() const { return column_; }

 private:
  Index line_, column_;
};

namespace detail::csv {

enum class Type { float32, float64, int32, int64, uint32, uint64 };

template <class T>
constexpr Type type_of() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "A CSV table holds float, double, or integers of 32 or 64 bits.");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::float32 : Type::float64;
  if (std::is_signed_v<T>) return sizeof(T) == 4 ? Type::int32 : Type::int64;
  return sizeof(T) == 4 ? Type::uint32 : Type::uint64;
}

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

struct Contents {
  Index rows = 0, columns = 0;
  std::unique_ptr<void, Free> values;  // row by row
  std::vector<std::string> names;
  Index skipped_rows = 0;
};

Contents read(const std::string& path, Type type, const CsvOptions& options);
Contents read(std::FILE* stream, const std::string& name, Type type, const CsvOptions& options);
void write(const std::string& path, Type type, const void* values, Index rows, Index columns,
           const std::vector<std::string>& names);
void check_columns(const std::string& path, const Contents& contents, int wanted);
Index find_column(const std::vector<std::string>& names, std::string_view name);

}  // namespace detail::csv

}  // namespace weft
