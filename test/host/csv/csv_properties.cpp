// Seeded random tables in random dialects. A failure names its seed.
#include <charconv>
#include <cmath>
#include <cstring>

#include "csv_support.hpp"

namespace {

using weft::Index;

// SplitMix64.
struct Dice {
  std::uint64_t state;

  std::uint64_t bits() {
    std::uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  int below(int count) { return static_cast<int>(bits() % static_cast<std::uint64_t>(count)); }
  const char* pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
};

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class T>
void check_round_trip(std::uint64_t seed) {
  CAPTURE(seed);
  Dice dice{seed};
  const int rows = 1 + dice.below(2000), columns = 1 + dice.below(6);
  std::vector<T> values(static_cast<std::size_t>(rows * columns));
  for (T& value : values) {
    // Exponents of all ones or all zeros give NaNs with payloads, and subnormals.
    const std::uint64_t exponents = sizeof(T) == 4 ? 0x7f8000007f800000 : 0x7ff0000000000000;
    std::uint64_t bits = dice.bits();
    if (dice.below(8) == 0) bits = dice.below(2) == 0 ? bits | exponents : bits & ~exponents;
    std::memcpy(&value, &bits, sizeof value);
  }
  const csv_support::Scratch file;
  weft::write_csv(file.path, weft::from_host(values, rows, columns));
  const auto table = weft::read_csv<T>(file.path);
  CHECK(table.extent(1) == columns);
  CHECK(same_bits(weft::to_vector(table), values));
}

// A table, and its cells as some program would spell them.
struct Saved {
  Dice dice;
  int rows = 1 + dice.below(dice.below(40) == 0 ? 8000 : 80), columns = 2 + dice.below(5);
  std::string separator = dice.pick({",", ";", "\t", "|"});
  bool decimal_commas = dice.below(2) == 0, quote_all = dice.below(4) == 0, has_header = dice.below(2) == 0;
  std::vector<double> values = {};
  std::vector<std::string> names = {}, cells = {};
  std::vector<Index> lines = {};  // of each row, after `bytes`

  void fill() {
    for (int k = 0; k < columns && has_header; ++k)
      names.push_back(dice.pick({"x", "flow rate", "a,b;c", "µ𝑥", "say \"hi\"", "two\nlines"}) +
                      std::to_string(k));
    for (int k = 0; k < rows * columns; ++k) {
      double value =
          dice.below(3) == 0 ? dice.below(2000) - 1000 : std::ldexp(dice.below(1 << 20), dice.below(90) - 60);
      if (k == 0) value = 0.5;  // settles the decimal mark
      char digits[32];
      std::string cell(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
      if (const auto point = cell.find('.'); decimal_commas && point != std::string::npos) cell[point] = ',';
      // Neither a whole row nor the whole last column may be empty, or it would be dropped.
      if (k >= columns && k % columns != k / columns % columns && dice.below(10) == 0) {
        value = std::nan("");
        cell = dice.pick({"", "NA", "NaN", "#N/A"});
      }
      values.push_back(value);
      cells.push_back(cell);
    }
  }

  std::string row_of(const std::string* first, bool quoted) {
    std::string text;
    for (int k = 0; k < columns; ++k) {
      const char* quote = quoted || first[k].find(separator) != std::string::npos ? "\"" : "";
      text.append(k > 0 ? separator : "").append(dice.pick({"", "", " "})).append(quote);
      for (const char c : first[k]) text.append(c == '"' ? 2 : 1, c);
      text.append(quote).append(dice.pick({"", "", "  "}));
    }
    return text + "\n";
  }

  std::size_t position(Index row, Index column) const {
    return static_cast<std::size_t>(row * columns + column);
  }

  std::string bytes() {
    std::string text =
        dice.pick({"", "", "A title\n\n", "Run 7 of 2024\nSecond line\n\n", "# A comment, too\n\n"});
    if (has_header) text += row_of(names.data(), true);
    Index line = 1;
    for (const char c : text) line += c == '\n';
    for (int row = 0; row < rows; ++row) {
      if (dice.below(10) == 0) {
        text.append(dice.below(2) == 0 ? " " : separator).append("\n");
        ++line;
      }
      lines.push_back(line++);
      text += row_of(&cells[position(row, 0)], quote_all);
    }
    if (dice.below(3) == 0) text.pop_back();

    const int encoding = dice.below(6);
    const std::string line_end = dice.pick({"\n", "\r\n", "\r"});
    std::string ended = encoding > 1 ? "\ufeff" : "";
    for (const char c : text) c == '\n' ? ended += line_end : ended += c;
    return encoding < 4 ? ended : csv_support::widened(ended, 2, encoding == 5);
  }
};

}  // namespace

TEST_CASE("any bits written to CSV read back the same") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    check_round_trip<double>(seed);
    check_round_trip<float>(seed);
    check_round_trip<std::int64_t>(seed);
    check_round_trip<std::uint32_t>(seed);
  }
}

TEST_CASE("CSV decimals of any length give the nearest float and double") {
  Dice dice{7};
  std::string text;
  std::vector<float> floats(20000);
  std::vector<double> doubles(floats.size());
  for (std::size_t k = 0; k < floats.size(); ++k) {
    std::string cell = dice.pick({"", "-"});
    for (int digits = 1 + dice.below(dice.below(20) + 1); digits > 0; --digits)
      cell += dice.pick({"0", "1", "5", "9"});
    cell += '.';
    for (int digits = 1 + dice.below(dice.below(24) + 1); digits > 0; --digits)
      cell += dice.pick({"0", "0", "3", "9"});
    std::from_chars(cell.data(), cell.data() + cell.size(), floats[k]);
    std::from_chars(cell.data(), cell.data() + cell.size(), doubles[k]);
    text.append(cell).append("\n");
  }
  const csv_support::Scratch file;
  CHECK(same_bits(weft::to_vector(weft::read_csv<float>(file.holding(text))), floats));
  CHECK(same_bits(weft::to_vector(weft::read_csv<double>(file.path)), doubles));
}

TEST_CASE("a table reads the same in every CSV dialect") {
  const csv_support::Scratch file;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Saved saved{{seed}};
    saved.fill();
    const auto table = weft::read_csv_table(file.holding(saved.bytes()));
    CHECK(table.values.extent(1) == saved.columns);
    CHECK(same_bits(weft::to_vector(table.values), saved.values));
    if (saved.has_header) CHECK(table.names == saved.names);
  }
}

TEST_CASE("one damaged CSV cell is always found, in the first row too") {
  const csv_support::Scratch file;
  for (std::uint64_t seed = 1000; seed < 1400; ++seed) {
    CAPTURE(seed);
    Saved saved{{seed}};
    saved.fill();
    const int row = saved.dice.below(3) == 0 ? 0 : saved.dice.below(saved.rows),
              column = saved.dice.below(saved.columns);
    const std::string damage =
        saved.dice.pick({"oops", "1x", "1.2.3", "--1", "1e", "12:30", "5%", "#REF!", "1 2"});
    saved.cells[saved.position(row, column)] = damage;
    try {
      weft::read_csv(file.holding(saved.bytes()));
      FAIL_CHECK("it was read");
    } catch (const weft::CsvError& error) {
      const std::string message = error.what();
      CAPTURE(message);
      CHECK(error.line() == saved.lines[static_cast<std::size_t>(row)]);
      CHECK(error.column() == column + 1);
      CHECK(message.find(damage) != std::string::npos);
    }
  }
}

TEST_CASE("a CSV character or line end may straddle two reads") {
  const csv_support::Scratch file;
  for (std::size_t padding = 0; padding < 8; ++padding) {
    std::string name(padding, 'a'), text;
    for (int k = 0; k < 20000; ++k) name += "𝑥";
    text.append("\ufeff").append(name).append(",b\r\n");
    for (int k = 0; k < 30000; ++k) text += "1,2\r\n";
    for (const bool wide : {false, true}) {
      const auto saved = [&](const std::string& all) {
        return file.holding(wide ? csv_support::widened(all, 2, false) : all);
      };
      if (padding < 2) CHECK(weft::read_csv_table(saved(text)).names[0] == name);
      CHECK_THROWS_WITH(weft::read_csv(saved(text + "x,2")), doctest::Contains("line 30002, column 1"));
    }
  }
}
