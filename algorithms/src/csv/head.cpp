#include "head.hpp"

#include <algorithm>

#include "cells.hpp"
#include "numbers.hpp"

namespace weft::detail::csv {
namespace {

// The sample ends at the first of these counts.
constexpr std::size_t sample_rows = 64, sample_lines = 1000, sample_bytes = 1 << 20;

// A line as one separator divides it.
struct Shape {
  const SampledLine* line;
  std::string_view text;  // without the remark after a row of numbers
  bool comment, sound;
  std::vector<std::string_view> cells;
  std::size_t filled = 0, numbers = 0, words = 0, damaged = 0;
  std::size_t width = 0;  // up to the last filled cell
  std::size_t first_text = npos, first_word = npos;

  Shape(const SampledLine& of, std::string_view part, char separator, const Markers& markers)
      : line(&of), text(part), comment(is_comment(part)) {
    sound = split(text.substr(comment ? 1 : 0), separator, cells);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const CellKind kind = kind_of_cell(cells[k], markers);
      if (kind == CellKind::empty) continue;
      ++filled;
      width = k + 1;
      numbers += kind == CellKind::number;
      words += kind == CellKind::word;
      damaged += kind == CellKind::damaged;
      if (first_text == npos && words + damaged > 0) first_text = k;
      if (first_word == npos && words > 0) first_word = k;
    }
  }

  bool is_data() const { return !comment && filled > 0 && first_text == npos; }
  bool is_names() const { return numbers == 0 && words > 0; }
  // As "1 2 ! first" does, and not "2024 results".
  bool begins_like_data() const {
    return numbers > 0 && !cells[0].empty() && first_text > 0 && first_word > 1;
  }
};

// A name may hold a '#', so only a row of numbers has a remark.
Shape shape_of(const SampledLine& line, char separator, const Markers& markers) {
  Shape row(line, without_remark(line.text, separator), separator, markers);
  if (row.is_data() || row.text.size() == line.text.size()) return row;
  return {line, line.text, separator, markers};
}

// Whether there is a word here: two letters in a row, as no number has, or no digit at all.
bool is_prose(std::string_view text) {
  int letters = 0;
  for (const char c : text) {
    letters =
        ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || static_cast<unsigned char>(c) >= 0x80 ? letters + 1 : 0;
    if (letters == 2) return true;
  }
  return text.find_first_of("0123456789") == npos;
}

bool is_one_number(std::string_view text) { return kind_of_cell(trimmed(text)) == CellKind::number; }

// Returns whether the file ended. Lines of nothing but separators and spaces go to `blanks`.
bool read_sample(RecordReader& records, std::size_t least_lines, std::vector<SampledLine>& lines,
                 std::vector<SampledLine>& blanks) {
  std::size_t rows = 0, bytes = 0;
  bool gap = false;
  for (TextRecord record; records.next(record);) {
    if (record.text.find_first_not_of(" \t,;|") == npos) {
      if (gap && blanks.back().text == record.text) {
        ++blanks.back().repeats;
      } else {
        blanks.push_back({std::string(record.text), record.line});
      }
      gap = true;
      continue;
    }
    if (record.text.find('\0') != npos)
      records.fail(record.line, 1,
                   shown(record.text) + " is not text; save the table as CSV, in UTF-8 or UTF-16");
    lines.push_back({std::string(record.text), record.line, gap});
    gap = false;
    least_lines += is_comment(record.text);
    rows += !is_prose(record.text);
    bytes += record.text.size();
    if (lines.size() >= least_lines &&
        (rows >= sample_rows || lines.size() >= sample_lines || bytes >= sample_bytes))
      return false;
  }
  return true;
}

// The separator that makes the most lines into rows of numbers, or else that divides the most. A comma loses
// ties, because it may be a decimal mark, and a space is the last resort, because it may pad any other.
char choose_separator(const std::vector<SampledLine>& lines, const CsvOptions& options) {
  char best = options.decimal == ',' ? ';' : ',';
  std::size_t best_rows = 0, best_divided = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator == ' ' && best_rows > 0) break;
    std::size_t rows = 0, divided = 0;
    for (const SampledLine& line : lines) {
      if (line.text.find(separator) == npos) continue;
      if (separator == ',' && options.decimal == ',' && line.text.find('"') == npos) continue;
      const Shape shape = shape_of(line, separator, options.missing);
      // A tab at the end of a line may be mere white space.
      if (shape.comment || (separator == '\t' ? shape.width : shape.cells.size()) < 2) continue;
      rows += shape.is_data();
      divided += separator != ' ';
    }
    if (rows > best_rows || (best_rows == 0 && divided > best_divided)) {
      best = separator;
      best_rows = rows;
      best_divided = divided;
    }
  }
  return best;
}

// Tells the titles, the header and the table's first row apart.
class HeaderSearch {
 public:
  HeaderSearch(const RecordReader& records, const std::vector<Shape>& shapes, char separator)
      : records_(records), shapes_(shapes), separator_(separator) {
    while (first_row < shapes.size() && !shapes[first_row].is_data()) ++first_row;
    model_ = &shapes[first_row < shapes.size() ? first_row : shapes.size() - 1];
    for (const Shape& shape : shapes) {
      const bool like_model =
          &shape == model_ || (shape.is_data() && shape.cells.size() == model_->cells.size());
      if (like_model && shape.width > width_) width_ = shape.width;
    }
    find_header();
    if (header != nullptr) return;
    if (first_row == 0) {
      reject_numbered_columns();
      return;
    }

    const Shape& last = shapes[first_row - 1];
    if (last.comment) {
      // As NumPy writes its header.
      if (last.is_names() && last.width == width_ && width_ > 1) header = &last;
    } else if (last.filled > 1 && separator != ' ' && !(model_->line->after_gap && is_sentence(last))) {
      records_.fail(model_->line->number, static_cast<Index>(last.width < width_ ? last.width : width_) + 1,
                    shown(model_->line->text) + " has " + std::to_string(model_->cells.size()) +
                        " cells, but " + shown(last.line->text) + " in line " +
                        std::to_string(last.line->number) + " has " + std::to_string(last.width) +
                        "; mend the one that is wrong, or set skip_lines to pass a title");
    }
  }

  const Shape* header = nullptr;
  std::size_t first_row = 0;

 private:
  bool spans_table(std::size_t k) const {
    const Shape& shape = shapes_[k];
    const bool has_gaps = shape.cells.size() >= width_ && shape.filled > 1 && k + 1 == first_row;
    return !shape.comment && shape.width <= model_->cells.size() && (shape.width >= width_ || has_gaps);
  }

  void check_title(const Shape& shape) const {
    if (shape.begins_like_data()) reject_text(shape);
    if (is_prose(shape.cells[0]) || (separator_ == ' ' && shape.words > 0)) return;
    if (shape.numbers > 0 || shape.words == 0 || shape.filled > 1) reject_text(shape);
  }

  void find_header() {
    // Names below an empty row begin the table, and whatever stands above that row describes it.
    std::size_t start = 0;
    for (std::size_t k = 0; k < first_row; ++k) {
      if (shapes_[k].line->after_gap && spans_table(k) && shapes_[k].is_names()) start = k;
    }
    for (std::size_t k = 0; k < first_row; ++k) {
      const Shape& shape = shapes_[k];
      if (shape.comment) continue;
      if (!shape.sound) reject_text(shape);
      if (k < start || (header == nullptr && !spans_table(k))) {
        check_title(shape);
      } else if (spans_table(k) && shape.is_names() && (header == nullptr || is_sentence(*header))) {
        header = &shape;
      } else {
        reject_text(shape);
      }
    }
  }

  // Its separators are followed by spaces, as in a sentence, and the table's are not.
  bool is_sentence(const Shape& shape) const {
    const char spaced[] = {separator_, ' ', 0};
    return shape.line->text.find(spaced) != npos && model_->text.find(spaced) == npos && model_->is_data();
  }

  // pandas writes ",0,1,2" above columns that have no names.
  void reject_numbered_columns() const {
    if (model_->cells.size() < 3 || !model_->cells[0].empty()) return;
    for (std::size_t k = 1; k < model_->cells.size(); ++k) {
      if (model_->cells[k] != std::to_string(k - 1)) return;
    }
    records_.fail(
        model_->line->number, 1,
        shown(model_->line->text) + " is ambiguous: it may number the columns; set header_rows to 1 or 0");
  }

  [[noreturn]] void reject_text(const Shape& shape) const {
    std::string remedy = "correct it or leave the cell empty";
    if (shape.numbers == 0 || header == nullptr)
      remedy += "; if this row is a title or part of the header, set skip_lines or header_rows";
    remedy += columns_remedy;
    records_.fail(shape.line->number, static_cast<Index>(shape.first_text) + 1,
                  shown(shape.cells[shape.first_text]) + " is not a number; " + remedy);
  }

  const RecordReader& records_;
  const std::vector<Shape>& shapes_;
  char separator_;
  const Shape* model_;  // the first row of numbers, or else the last line
  std::size_t width_ = 0;
};

// "1,5" below a single name, or "1 500", is two cells or one number.
void reject_split_numbers(const RecordReader& records, const std::vector<Shape>& shapes,
                          std::size_t first_row, const Shape* header, char separator) {
  if (separator == ',') {
    if (first_row == 0 || first_row == shapes.size()) return;
    const Shape& above = shapes[first_row - 1];
    if (above.comment || above.cells.size() > 1 || shapes[first_row].line->after_gap) return;
  } else if (separator != ' ' || (header != nullptr && header->cells.size() > 1)) {
    return;
  }
  const Shape* divided = nullptr;
  for (std::size_t k = first_row; k < shapes.size(); ++k) {
    if (!shapes[k].is_data() || shapes[k].cells.size() == 1) continue;
    if (!is_one_number(shapes[k].text)) return;
    if (divided == nullptr) divided = &shapes[k];
  }
  if (divided == nullptr) return;
  records.fail(divided->line->number, 1,
               shown(divided->line->text) +
                   " is ambiguous: it may be one number or several; set separator to '" + separator +
                   "' for several, or to ';' for one");
}

std::string name_in(std::string_view cell) {
  std::string name;
  for (std::size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1) name += cell[at];
  return name;
}

// The header of a table whose other columns may hold text is known by the names that are asked for.
struct NamedHeader {
  const SampledLine* line = nullptr;
  char separator = 0;
  std::size_t found = 0;
  bool divided = false;
};

NamedHeader find_named_header(const std::vector<SampledLine>& lines, std::string_view separators,
                              const CsvOptions& options) {
  NamedHeader best;
  for (const char separator : separators) {
    NamedHeader here;
    std::vector<std::size_t> places;
    for (const SampledLine& line : lines) {
      const Shape shape(line, line.text, separator, options.missing);
      if (shape.comment && options.header_rows) continue;
      const auto holds_number = [&](std::size_t k) {
        const CellKind kind = kind_of_cell(k < shape.cells.size() ? shape.cells[k] : "", options.missing);
        return kind == CellKind::number || kind == CellKind::missing;
      };
      // The table has begun, so whatever holds the names further down is no header.
      if (here.found == options.columns.size() && !shape.comment && std::ranges::any_of(places, holds_number))
        break;
      std::vector<std::size_t> found;
      for (const std::string& name : options.columns) {
        const auto cell = std::ranges::find(shape.cells, name, name_in);
        if (cell != shape.cells.end()) found.push_back(static_cast<std::size_t>(cell - shape.cells.begin()));
      }
      // A title may mention the names, and so the last such line wins. A comment below a header does not.
      const bool yields = shape.comment && here.line != nullptr && !is_comment(here.line->text);
      if (!found.empty() && found.size() >= here.found + (yields ? 1 : 0)) {
        here = {&line, separator, found.size(), shape.cells.size() > 1};
        places = std::move(found);
      }
      if (options.header_rows) break;
    }
    if (std::pair(here.found, here.divided) > std::pair(best.found, best.divided)) best = here;
  }
  return best;
}

// For a message, where no line has any of the names: the first row of words that is as wide as the next.
const Shape* likely_header(const std::vector<Shape>& shapes) {
  for (std::size_t k = 0; k < shapes.size() && !shapes[k].is_data(); ++k) {
    const bool last = k + 1 == shapes.size();
    if (shapes[k].is_names() && (last || shapes[k].cells.size() == shapes[k + 1].cells.size()))
      return &shapes[k];
  }
  return nullptr;
}

void choose_columns(const RecordReader& records, const std::vector<std::string>& wanted, Head& head) {
  for (const std::string& name : wanted) {
    if (head.names.empty())
      records.fail(1, 1,
                   "no header names the column " + shown(name) +
                       "; add a header, or set skip_lines or header_rows to find it");
    const auto first = std::ranges::find(head.names, name);
    if (first == head.names.end())
      records.fail(
          head.header_line, 1,
          "no column is named " + shown(name) + "; the option columns can name " + shown(head.names));
    const auto second = std::find(first + 1, head.names.end(), name);
    if (second != head.names.end())
      records.fail(head.header_line, second - head.names.begin() + 1,
                   "several columns are named " + shown(name) + "; rename one");
    head.chosen.push_back(static_cast<std::size_t>(first - head.names.begin()));
  }
}

}  // namespace

Head read_head(RecordReader& records, const CsvOptions& options) {
  TextRecord skipped;
  for (Index k = 0; k < options.skip_lines && records.next(skipped, false);) ++k;
  const auto header_rows = static_cast<std::size_t>(options.header_rows.value_or(0));
  std::vector<SampledLine> lines, blanks;
  const bool ended = read_sample(records, header_rows + 8, lines, blanks);

  // Excel's own way to name the separator.
  std::optional<char> separator = options.separator;
  if (!lines.empty() && lines[0].text.size() == 5 && lines[0].text.starts_with("sep=")) {
    if (!separator) separator = lines[0].text[4];
    if (std::string_view(",;\t| ").find(*separator) == npos)
      records.fail(lines[0].number, 1,
                   shown(lines[0].text) + " names a separator that cannot be read; use commas");
    lines.erase(lines.begin());
  }
  Head head;
  NamedHeader named;
  if (!options.columns.empty())
    named = find_named_header(lines, separator ? std::string_view(&*separator, 1) : "\t;|, ", options);
  head.separator = separator       ? *separator
                   : named.divided ? named.separator
                                   : choose_separator(lines, options);

  std::vector<Shape> shapes;
  bool gap = false, only_comments = true;
  for (SampledLine& line : lines) {
    Shape shape = shape_of(line, head.separator, options.missing);
    line.after_gap |= gap;
    gap = shape.filled == 0;
    if (gap && !shape.comment) blanks.push_back(line);
    only_comments &= gap || shape.comment;
    if (!gap && !(shape.comment && options.header_rows)) shapes.push_back(std::move(shape));
  }
  if (only_comments && named.line == nullptr) {
    choose_columns(records, options.columns, head);
    return head;
  }

  const Shape* header = header_rows > 0 ? shapes.data() : nullptr;
  std::size_t first_row = header_rows < shapes.size() ? header_rows : shapes.size();
  if (!options.header_rows && !options.columns.empty()) {
    const auto found = std::ranges::find(shapes, named.line, &Shape::line);
    header = found != shapes.end() ? &*found : likely_header(shapes);
    first_row = header != nullptr ? static_cast<std::size_t>(header - shapes.data()) + 1 : 0;
  } else if (!options.header_rows) {
    const HeaderSearch search(records, shapes, head.separator);
    header = search.header;
    first_row = search.first_row;
    if (first_row == shapes.size() && (header == nullptr || !ended))
      records.fail(shapes[0].line->number, 1,
                   "no row of numbers follows " + shown(shapes[0].line->text) +
                       "; set skip_lines to pass a long title" + columns_remedy);
  }
  if (!separator) reject_split_numbers(records, shapes, first_row, header, head.separator);

  if (header != nullptr) {
    head.header_line = header->line->number;
    for (const std::string_view cell : header->cells) head.names.push_back(name_in(cell));
  }
  choose_columns(records, options.columns, head);
  for (std::size_t k = first_row; k < shapes.size(); ++k) head.rows.push_back(*shapes[k].line);
  // Empty rows count from the header on, or else from the first row.
  const Index top = header != nullptr   ? shapes[first_row - 1].line->number
                    : head.rows.empty() ? INT64_MAX
                                        : head.rows[0].number;
  for (SampledLine& blank : blanks) {
    // One of another separator is no row of this table.
    if (blank.text.find_first_not_of(std::string{' ', '\t', '"', head.separator}) != npos) blank.text.clear();
    if (blank.number > top) head.rows.push_back(std::move(blank));
  }
  std::sort(head.rows.begin(), head.rows.end(),
            [](const SampledLine& a, const SampledLine& b) { return a.number < b.number; });
  return head;
}

}  // namespace weft::detail::csv
