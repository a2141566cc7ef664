// Turns the rows of a file into numbers.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <weft/core/array/view.hpp>
#include <weft/core/values/float_mode.hpp>

#include "cells.hpp"
#include "head.hpp"
#include "numbers.hpp"
#include "plain_row.hpp"

namespace weft::detail::csv {
namespace {

// A cell that a later error may have to name.
struct Witness {
  Index line = 0, column = 0;
  std::string text;
};

// The cells in which one mark, as in 1,234, may mark decimals or group thousands.
struct AmbiguousCells {
  struct Whole {
    std::size_t place;
    std::uint64_t bytes;
  };
  std::vector<Whole> wholes;
  Witness first;
  Witness unfit;  // the first whose fraction the type cannot hold
};

struct RowCount {
  Index count = 0, first_line = 0;

  void add(Index line) {
    if (count++ == 0) first_line = line;
  }
};

class TableBuilder {
 public:
  TableBuilder(const RecordReader& records, const Head& head, Type type, const CsvOptions& options)
      : records_(records),
        head_(head),
        format_(format_of(type)),
        decimal_(options.decimal.value_or(0)),
        decimal_is_given_(options.decimal.has_value()),
        markers_(options.missing),
        keeps_empty_rows_(options.keep_empty_rows),
        named_(head.names.size()) {
    for (const std::string& marker : markers_) {
      numbers_mark_ |= kind_of_cell(marker) == CellKind::number;
      std::uint64_t bytes = 0;
      if ((to_plain(marker, decimal_ == ',' ? ',' : '.', by_point_) || to_plain(marker, ',', by_point_)) &&
          format_.convert(by_point_, &bytes) == Conversion::done)
        marked_values_.push_back(bytes);
    }
    while (named_ > 0 && head.names[named_ - 1].empty()) --named_;
  }

  void add(const TextRecord& record) {
    line_ = record.line;
    if (rows_ > 0 && empty_lines_.count == 0 && !numbers_mark_ && head_.chosen.empty()) {
      const std::size_t width =
          format_.convert_plain_row(record.text, {head_.separator, decimal_, columns_}, next_row());
      if (width > 0 && width <= filled_) {
        ++rows_;
        return;
      }
    }
    if (is_comment(record.text)) return;
    if (!split_row(record.text)) return;
    std::size_t width = cells_.size();
    while (width > 0 && cells_[width - 1].empty()) --width;
    if (width == 0) {
      empty_lines_.add(line_);
      if (cells_.size() > 1) empty_rows_.add(line_);
      return;
    }
    check_width(record, width);
    settle_empty_rows();
    if (width > filled_) filled_ = width;
    if (!head_.chosen.empty()) {
      last_row_.line = line_;
      last_row_.text = record.text;
    }

    std::byte* value = next_row();
    for (column_ = 0; column_ < columns_; ++column_, value += format_.size) {
      const std::string_view cell = cells_[place_of(column_)];
      const bool unambiguous =
          (decimal_ == '.' || cell.find('.') == npos) && !(numbers_mark_ && is_missing(cell, markers_));
      if (!unambiguous || format_.convert(cell, value) != Conversion::done) convert_carefully(cell, value);
      for (const std::uint64_t& marked : marked_values_) {
        if (!cell.empty() && std::memcmp(value, &marked, format_.size) == 0) store_missing(cell, value);
      }
    }
    ++rows_;
  }

  Contents finish() {
    settle(points_, '.');
    settle(commas_, ',');
    contents_.rows = static_cast<Index>(rows_);
    if (!head_.chosen.empty()) {
      reject_totals();
      contents_.columns = std::ssize(head_.chosen);
      for (const std::size_t place : head_.chosen) contents_.names.push_back(head_.names[place]);
      return std::move(contents_);
    }
    // A separator at the end of every row makes no column.
    const std::size_t kept = filled_ > named_ ? filled_ : named_;
    if (unnamed_gap_.line != 0 && static_cast<std::size_t>(unnamed_gap_.column) <= kept)
      reject_missing(unnamed_gap_);
    auto* const values = static_cast<std::byte*>(contents_.values.get());
    for (std::size_t row = 1; kept < columns_ && row < rows_; ++row)
      std::memmove(values + row * kept * format_.size, values + row * columns_ * format_.size,
                   kept * format_.size);
    contents_.columns = static_cast<Index>(kept);
    contents_.names = head_.names;
    if (!head_.names.empty()) contents_.names.resize(kept);
    return std::move(contents_);
  }

 private:
  // Where a column of the result is in the file.
  std::size_t place_of(std::size_t column) const {
    return head_.chosen.empty() ? column : head_.chosen[column];
  }

  // Returns false for a line that is only a remark.
  bool split_row(std::string_view text) {
    const std::string_view row = without_remark(text, head_.separator);
    if (row.empty() && !text.empty()) return false;
    if (!head_.chosen.empty()) {
      if (!split(text, head_.separator, cells_))
        records_.fail(line_, 1,
                      shown(text) + " has a quote that is not closed in its cell; close or remove it");
      // In a column of text, a '#' is text.
      const auto is_clear = [&](std::size_t k) { return k < cells_.size() && cells_[k].find('#') == npos; };
      const std::size_t expected = rows_ == 0 ? head_.names.size() : cells_in_row_;
      if (row.size() == text.size() ||
          (cells_.size() == expected && std::ranges::all_of(head_.chosen, is_clear)))
        return true;
    }
    split(row, head_.separator, cells_);
    return true;
  }

  // Its text would give a last row of totals away, but that column is not read.
  void reject_totals() {
    if (rows_ < 3) return;
    split(last_row_.text, head_.separator, cells_);
    const auto label = std::ranges::find_if(cells_, names_totals);
    if (label == cells_.end()) return;
    for (std::size_t column = 0; column < columns_; ++column) {
      double sum = 0, size = 0;
      for (std::size_t row = 0; row + 1 < rows_; ++row) {
        const double value = value_at(row, column);
        if (std::isnan(value)) continue;
        sum += value;
        size += std::abs(value);
      }
      // A spreadsheet rounds what it shows. An empty cell passes too.
      if (std::abs(value_at(rows_ - 1, column) - sum) > 1e-3 * size) return;
    }
    reject({last_row_.line, label - cells_.begin() + 1, std::string(*label)},
           "heads the sums of the rows above; remove this line, or begin it with '# '");
  }

  double value_at(std::size_t row, std::size_t column) const {
    return format_.to_double(static_cast<const std::byte*>(contents_.values.get()) +
                             (row * columns_ + column) * format_.size);
  }

  void check_width(const TextRecord& record, std::size_t width) {
    const std::size_t count = cells_.size(), header_count = head_.names.size();
    const auto reject = [&](std::size_t expected, Index line) {
      records_.fail(
          line_, static_cast<Index>(count < expected ? count : expected) + 1,
          shown(record.text) + " has " + std::to_string(count) + (count == 1 ? " cell" : " cells") +
              ", but line " + std::to_string(line) + " has " + std::to_string(expected) +
              "; give every row the same number of cells, and remove what is not part of the table");
    };
    if (header_count > 0 && (count < named_ || width > header_count)) reject(header_count, head_.header_line);
    if (rows_ == 0) {
      cells_in_row_ = count;
      columns_ = head_.chosen.empty() ? count : head_.chosen.size();
      first_line_ = line_;
    }
    if (count != cells_in_row_) reject(cells_in_row_, first_line_);
    for (const std::size_t place : head_.chosen) {
      if (place >= count) reject(header_count, head_.header_line);
    }
  }

  // Those above the row at hand. In a table of one column, an empty line is such a row.
  void settle_empty_rows() {
    const RowCount empty = cells_in_row_ == 1 ? empty_lines_ : empty_rows_;
    empty_lines_ = empty_rows_ = {};
    if (!keeps_empty_rows_) {
      contents_.skipped_rows += empty.count;
      return;
    }
    if (empty.count > 0 && !format_.has_nan) reject_missing({empty.first_line, 1, ""});
    for (Index row = 0; row < empty.count; ++row, ++rows_) {
      std::byte* const values = next_row();
      for (std::size_t column = 0; column < columns_; ++column)
        format_.convert("nan", values + column * format_.size);
    }
  }

  // realloc moves a large block's pages and not its bytes.
  std::byte* next_row() {
    const std::size_t row_bytes = columns_ * format_.size;
    if (rows_ == capacity_) {
      capacity_ += capacity_ / 2 + 1;
      void* const old = contents_.values.release();
      void* const grown = std::realloc(old, capacity_ * row_bytes);
      contents_.values.reset(grown != nullptr ? grown : old);
      if (grown == nullptr)
        reject_host_memory("read_csv, at line " + std::to_string(line_) + ",", capacity_ * row_bytes);
    }
    return static_cast<std::byte*>(contents_.values.get()) + rows_ * row_bytes;
  }

  void store_missing(std::string_view cell, std::byte* value) {
    if (!format_.has_nan) {
      if (!cell.empty() || column_ < named_ || column_ < filled_ || !head_.chosen.empty())
        reject_missing(witness(cell));
      if (unnamed_gap_.line == 0 || static_cast<Index>(column_) + 1 < unnamed_gap_.column)
        unnamed_gap_ = witness(cell);
    }
    format_.convert(format_.has_nan ? "nan" : "0", value);
  }

  void convert_carefully(std::string_view cell, std::byte* value) {
    if (is_missing(cell, markers_)) return store_missing(cell, value);
    // Unquoted between commas, "5 200" is more likely a slip than a number.
    const bool slip = head_.separator == ',' && cells_in_row_ > 1 && cell.find(' ') != npos;
    const bool with_point = !slip && to_plain(cell, '.', by_point_);
    const bool with_comma = !slip && to_plain(cell, ',', by_comma_);
    if (!with_point && !with_comma) {
      const char* const more = head_.chosen.empty() ? columns_remedy
                               : rows_ == 0         ? "; if this row is part of the header, set header_rows"
                                                    : "";
      reject(witness(cell), std::string("is not a number; correct it or leave the cell empty") + more);
    }
    if (with_point != with_comma) {
      learn_decimal(cell, with_point ? '.' : ',');
    } else if (by_point_ != by_comma_ && !decimal_is_given_ &&
               (decimal_ == 0 || cell.find(decimal_) == npos)) {
      return convert_both_ways(cell, value);
    }
    const Conversion result = format_.convert(decimal_ == ',' ? by_comma_ : by_point_, value);
    if (result == Conversion::out_of_range)
      reject(witness(cell), std::string("is out of the range of ") + format_.name + "; read a wider type");
    if (result != Conversion::done) reject_fraction(witness(cell));
  }

  // From a cell that has one reading only.
  void learn_decimal(std::string_view cell, char mark) {
    if (decimal_ == 0) {
      decimal_ = mark;
      evidence_ = witness(cell);
    }
    has_groups_ |= cell.find(mark == '.' ? ',' : '.') != npos;
    if (mark == decimal_) return;
    if (decimal_is_given_)
      reject(witness(cell), std::string("is not a number when decimal is '") + decimal_ + "'");
    reject(witness(cell), "has another decimal mark than " + shown(evidence_.text) + " in line " +
                              std::to_string(evidence_.line) + ", column " +
                              std::to_string(evidence_.column) + "; use one mark throughout");
  }

  // Stores 1,234 as a fraction and keeps the whole number, until the rest of the file shows which it is.
  void convert_both_ways(std::string_view cell, std::byte* value) {
    const bool point = cell.find('.') != npos;
    AmbiguousCells& ambiguous = point ? points_ : commas_;
    if (ambiguous.first.line == 0) ambiguous.first = witness(cell);
    if (format_.convert(point ? by_point_ : by_comma_, value) != Conversion::done &&
        ambiguous.unfit.line == 0)
      ambiguous.unfit = witness(cell);
    AmbiguousCells::Whole whole{rows_ * columns_ + column_, 0};
    if (format_.convert(point ? by_comma_ : by_point_, &whole.bytes) != Conversion::done)
      reject(witness(cell), std::string("is out of the range of ") + format_.name + "; read a signed type");
    ambiguous.wholes.push_back(whole);
  }

  void settle(const AmbiguousCells& ambiguous, char mark) {
    if (ambiguous.first.line == 0) return;
    // Without evidence a point is a decimal point, except between semicolons, which hint at decimal commas.
    if (decimal_ == mark || (decimal_ == 0 && mark == '.' && head_.separator != ';')) {
      if (ambiguous.unfit.line != 0) reject_fraction(ambiguous.unfit);
      return;
    }
    // The other mark's being decimal is not enough, because two kinds of file may have been pasted together.
    // A quoted comma among commas and decimal points, though, is how a spreadsheet saves its groups.
    if (decimal_ == 0 || !(has_groups_ || (mark == ',' && head_.separator == ',' && cells_in_row_ > 1)))
      reject(ambiguous.first, std::string("is ambiguous: its '") + mark +
                                  "' may mark decimals or group thousands; set decimal to '.' or ','");
    for (const AmbiguousCells::Whole& whole : ambiguous.wholes)
      std::memcpy(static_cast<std::byte*>(contents_.values.get()) + whole.place * format_.size, &whole.bytes,
                  format_.size);
  }

  [[noreturn]] void reject_fraction(const Witness& cell) const {
    reject(cell, "is not a whole number; read the table as double");
  }

  Witness witness(std::string_view cell) const {
    return {line_, static_cast<Index>(place_of(column_)) + 1, std::string(cell)};
  }

  [[noreturn]] void reject(const Witness& cell, const std::string& reason) const {
    records_.fail(cell.line, cell.column, shown(cell.text) + " " + reason);
  }

  [[noreturn]] void reject_missing(const Witness& cell) const {
    reject(cell, "is a missing value, which an integer cannot hold; read the table as double");
  }

  const RecordReader& records_;
  const Head& head_;
  const Format& format_;
  char decimal_;  // 0 until it is known
  bool decimal_is_given_;
  const Markers& markers_;
  bool numbers_mark_ = false;  // the quick way would take a marker such as -999 for a number
  std::vector<std::uint64_t> marked_values_;
  bool keeps_empty_rows_;
  RowCount empty_lines_, empty_rows_;  // since the last row: all, and those with a separator
  bool has_groups_ = false;  // some cell has the other mark, and can only be grouping thousands with it
  Witness evidence_, last_row_;
  AmbiguousCells points_, commas_;
  Witness unnamed_gap_;  // in a table of integers, the leftmost empty cell whose column may yet be dropped

  Contents contents_;
  std::size_t named_, filled_ = 0;  // columns up to the last that has a name, and a value
  std::size_t rows_ = 0, capacity_ = 0, cells_in_row_ = 0, columns_ = 0, column_ = 0;
  Index line_ = 0, first_line_ = 0;
  std::vector<std::string_view> cells_;
  std::string by_point_, by_comma_;
};

void check(const CsvOptions& options) {
  const auto reject = [](const std::string& reason) { throw Error("read_csv: " + reason); };
  if (options.separator && std::string_view(",;\t| ").find(*options.separator) == npos)
    reject("separator is " + shown({&*options.separator, 1}) +
           "; it can be a comma, semicolon, tab, bar or space");
  if (options.decimal && options.decimal != '.' && options.decimal != ',')
    reject("decimal is " + shown({&*options.decimal, 1}) + "; it can be '.' or ','");
  if (options.header_rows && *options.header_rows < 0)
    reject("header_rows is " + std::to_string(*options.header_rows) + "; it cannot be negative");
  if (options.skip_lines < 0)
    reject("skip_lines is " + std::to_string(options.skip_lines) + "; it cannot be negative");
}

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

Contents read(std::FILE* stream, const std::string& name, Type type, const CsvOptions& options) {
  const FloatModeScope plain_mode;
  check(options);
  RecordReader records(stream, name);
  const Head head = read_head(records, options);
  TableBuilder table(records, head, type, options);
  for (const SampledLine& line : head.rows) {
    for (Index k = 0; k < line.repeats; ++k) table.add({line.text, line.number + k});
  }
  for (TextRecord record; records.next(record);) table.add(record);
  return table.finish();
}

Contents read(const std::string& path, Type type, const CsvOptions& options) {
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw Error("read_csv: cannot open '" + path + "': " + std::strerror(errno));
  return read(file.get(), path, type, options);
}

void check_columns(const std::string& path, const Contents& contents, int wanted) {
  if (contents.columns == wanted || contents.columns == 0) return;
  throw ShapeMismatch("read_csv: '" + path + "' has " + std::to_string(contents.columns) +
                      " columns, but a row was asked for as a Vec of " + std::to_string(wanted) +
                      "; name that many in the option columns" +
                      (contents.names.empty() ? "" : ", of " + shown(contents.names)));
}

Index find_column(const std::vector<std::string>& names, std::string_view name) {
  Index found = -1;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (names[k] != name) continue;
    if (found >= 0)
      throw Error("CsvTable::column: several columns are named " + shown(name) + "; use a number");
    found = static_cast<Index>(k);
  }
  if (found >= 0) return found;
  throw Error("CsvTable::column: no column is named " + shown(name) +
              (names.empty() ? "; the file has no header" : "; the names are " + shown(names)));
}

}  // namespace weft::detail::csv
