// Any bytes give a table or a CsvError with a place, and a table printed plainly reads back as itself.
#include <cstring>
#include <weft/algorithms/csv/csv.hpp>
#include <weft/core/array/view.hpp>

#include "cells.hpp"
#include "numbers.hpp"
#include "plain_row.hpp"

namespace {

namespace csv = weft::detail::csv;
using weft::Index;

void require(bool condition, const char* promise) {
  if (condition) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

csv::Contents read_text(std::string text, csv::Type type, const weft::CsvOptions& options) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fmemopen(text.data(), text.size(), "r"),
                                                               std::fclose);
  require(stream != nullptr, "the input opens");
  return csv::read(stream.get(), "input", type, options);
}

void read_back(const csv::Contents& table, csv::Type type) {
  const csv::Format& format = csv::format_of(type);
  const auto* values = static_cast<const char*>(table.values.get());
  const auto count = static_cast<std::size_t>(table.rows * table.columns);
  std::string text;
  for (std::size_t k = 0; k < count; ++k) {
    char number[csv::longest_number];
    text.append(number, format.print(values + k * format.size, number));
    text += static_cast<Index>(k + 1) % table.columns == 0 ? '\n' : ',';
  }
  const csv::Contents again = read_text(text, type, {});
  require(again.rows == table.rows && again.columns == table.columns, "the shape reads back");
  require(std::memcmp(again.values.get(), values, count * format.size) == 0, "the bits read back");
}

// Whatever the quick way accepts, the careful way reads as the same bits.
void compare_ways(const std::string& record, csv::Type type, char separator, char decimal) {
  const csv::Format& format = csv::format_of(type);
  std::vector<std::string_view> cells;
  csv::split(record, separator, cells);
  std::vector<std::uint64_t> quick(cells.size());
  if (format.convert_plain_row(record, {separator, decimal, cells.size()}, quick.data()) == 0) return;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    std::string plain = "nan";
    std::uint64_t careful = 0;
    require(cells[k].empty() || csv::to_plain(cells[k], decimal, plain), "a quick cell is a number");
    require(format.convert(plain, &careful) == csv::Conversion::done, "a quick cell converts");
    require(std::memcmp(&careful, reinterpret_cast<const char*>(quick.data()) + k * format.size,
                        format.size) == 0,
            "both ways agree");
  }
}

}  // namespace

// All that the reader needs of core.
void weft::detail::reject_host_memory(std::string_view /*operation*/, std::size_t /*bytes*/) { std::abort(); }

// The first byte chooses the type and, half of the time, an option.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const auto type = static_cast<csv::Type>(data[0] % 8 % 6);
  const int choice = data[0] / 8;
  weft::CsvOptions options;
  if (choice < 5) options.separator = ",;\t| "[choice];
  if (choice >= 4 && choice < 10) options.decimal = ".,"[choice % 2];
  if (choice >= 9 && choice < 14) options.header_rows = choice % 3;
  if (choice >= 13 && choice < 16) options.skip_lines = choice - 12;
  if (choice >= 26 || choice == 10) options.columns = {"b", "a"};

  const std::string bytes(reinterpret_cast<const char*>(data + 1), size - 1);
  compare_ways(bytes, type, ",;\t| "[choice % 5], ".,"[choice % 2]);

  csv::Contents table;
  try {
    table = read_text(bytes, type, options);
  } catch (const weft::CsvError& error) {
    require(error.line() >= 1 && error.line() <= static_cast<Index>(size), "an error's line exists");
    require(error.column() >= 1 && error.column() <= static_cast<Index>(size) + 1,
            "an error's column exists");
    for (const char c : std::string_view(error.what()))
      require(static_cast<unsigned char>(c) >= ' ', "a message has no control character");
    return 0;
  }
  require(table.names.empty() || static_cast<Index>(table.names.size()) == table.columns,
          "a name for each column");
  if (table.rows > 0) read_back(table, type);
  return 0;
}
