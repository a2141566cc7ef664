// Writes a table so that it reads back as it was.
#include "../files/output_file.hpp"
#include "cells.hpp"
#include "numbers.hpp"

namespace weft::detail::csv {
namespace {

constexpr std::size_t flush_bytes = 256 << 10;

void append_name(std::string& text, const std::string& name) {
  // A spreadsheet would run such a name as a formula. After a space it is text, and the reader drops the
  // space.
  const bool formula = name.find_first_of("=+-@\t\r") == 0;
  if (!formula && name.find_first_of(",;|\t \"\r\n#=") == std::string::npos) {
    text += name;
    return;
  }
  text += formula ? "\" " : "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

std::string header_of(const std::string& path, const std::vector<std::string>& names, Index columns) {
  if (names.empty()) return "";
  if (static_cast<Index>(names.size()) != columns)
    throw ShapeMismatch("write_csv: " + std::to_string(names.size()) + " names for the " +
                        std::to_string(columns) + " columns of '" + path +
                        "'; give one name for each column, or none");
  std::string text;
  bool has_text = false;
  for (const std::string& name : names) {
    has_text |=
        kind_of_cell(trimmed(name)) == CellKind::word || kind_of_cell(trimmed(name)) == CellKind::damaged;
    append_name(text, name);
    text += ',';
  }
  if (!has_text)
    throw Error("write_csv: the names for '" + path + "', such as " + shown(names[0]) +
                ", would read back as a row of numbers; start one with a letter");
  text.back() = '\n';
  return text;
}

void check_length(const std::string& path, std::size_t bytes) {
  if (static_cast<Index>(bytes) <= csv_line_limit + 1) return;
  throw Error("write_csv: a line of '" + path + "' would be longer than the limit of " +
              std::to_string(csv_line_limit >> 20) + " MiB; transpose the table");
}

}  // namespace

void write(const std::string& path, Type type, const void* values, Index rows, Index columns,
           const std::vector<std::string>& names) {
  const Format& format = format_of(type);
  std::string text = header_of(path, names, columns);
  check_length(path, text.size());
  OutputFile file("write_csv", path);
  const auto* value = static_cast<const std::byte*>(values);
  for (Index row = 0; row < rows && columns > 0; ++row) {
    const std::size_t start = text.size();
    for (Index column = 0; column < columns; ++column, value += format.size) {
      char number[longest_number + 1];
      char* const end = format.print(value, number);
      *end = column + 1 < columns ? ',' : '\n';
      text.append(number, static_cast<std::size_t>(end + 1 - number));
    }
    check_length(path, text.size() - start);
    if (text.size() < flush_bytes) continue;
    file.append(text);
    text.clear();
  }
  file.append(text);
  file.commit();
}

}  // namespace weft::detail::csv
