// Tables of numbers in CSV files, and arrays in NumPy's .npy files. Nothing here depends on the program's
// locale.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/csv/csv.hpp>
#include <weft/algorithms/npy/arrays.hpp>
#include <weft/core/array/wrap_foreign.hpp>

namespace weft {

/// A file's numbers with the names in its header.
template <class T>
struct CsvTable {
  Array<T, 2> values;
  /// One for each column, or none if the file has no header.
  std::vector<std::string> names;
  /// How many rows of empty cells were left out above the last row.
  Index skipped_rows = 0;

  /// The column of that name, from 0. Throws unless exactly one has it.
  Index column(std::string_view name) const { return detail::csv::find_column(names, name); }
};

/// Reads a table into a new array on the current device, labelled with the path. An empty cell or NA is NaN,
/// and a row of empty cells is skipped. Throws a CsvError for what is ambiguous, ragged or not a number of
/// type T.
template <class T = double>
CsvTable<T> read_csv_table(const std::string& path, const CsvOptions& options = {}) {
  detail::csv::Contents contents = detail::csv::read(path, detail::csv::type_of<T>(), options);
  const Array<T, 2> values(uninitialized, path, contents.rows, contents.columns);
  detail::copy(detail::view_of(values),
               detail::host_view(static_cast<const T*>(contents.values.get()), values.extents()));
  return {values, std::move(contents.names), contents.skipped_rows};
}

/// As `read_csv_table`, without the names.
template <class T = double>
  requires(detail::ElementAxes<T>::rank == 0)
Array<T, 2> read_csv(const std::string& path, const CsvOptions& options = {}) {
  return weft::read_csv_table<T>(path, options).values;
}

/// With a Vec as T, an element for each row, as `ode::solve` takes its parameters.
template <class T>
  requires(detail::ElementAxes<T>::rank == 1)
Array<T> read_csv(const std::string& path, const CsvOptions& options = {}) {
  const detail::csv::Contents contents =
      detail::csv::read(path, detail::csv::type_of<typename T::value_type>(), options);
  detail::csv::check_columns(path, contents, T::size());
  Array<T> rows(uninitialized, path, contents.rows);
  detail::copy(detail::view_of(rows),
               detail::host_view(static_cast<const T*>(contents.values.get()), rows.extents()));
  return rows;
}

/// Waits for an array on any device and writes it, under a header if there are names. A row of the file is
/// one index of the first axis, and each component of a Vec has a column. Each number has the fewest digits
/// that read back to the same bits. A file that exists is replaced in one step, and is left as it was if the
/// call throws.
template <class T, int Rank, class Layout>
void write_csv(const std::string& path, const Array<T, Rank, Layout>& table,
               const std::vector<std::string>& names = {}) {
  static_assert(Rank <= 2, "weft::write_csv writes an array of rank 1 or 2. Write a slice of a larger one.");
  using Scalar = typename detail::ElementAxes<std::remove_const_t<T>>::Scalar;
  constexpr Index components = detail::ElementAxes<std::remove_const_t<T>>::count;
  const auto values = weft::to_vector(table);
  detail::csv::write(path, detail::csv::type_of<Scalar>(), values.data(), table.extent(0),
                     components * (Rank == 1 ? 1 : table.extent(Rank - 1)), names);
}

template <class T, int Rank, class Layout>
void write_csv(const std::string& path, const OffsetArray<T, Rank, Layout>& table,
               const std::vector<std::string>& names = {}) {
  weft::write_csv(path, table.base(), names);
}

template <class T>
void write_csv(const std::string& path, const CsvTable<T>& table) {
  weft::write_csv(path, table.values, table.names);
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
