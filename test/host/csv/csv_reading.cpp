#include <clocale>
#include <cmath>

#include "../../conditional.hpp"
#include "csv_support.hpp"

namespace {

using csv_support::Scratch;
using namespace std::string_view_literals;

// The table as write_csv gives it, or the error from "line" on.
template <class T = double>
std::string reading(std::string_view bytes, const weft::CsvOptions& options = {}) {
  const Scratch file;
  try {
    const weft::CsvTable<T> table = weft::read_csv_table<T>(file.holding(bytes), options);
    weft::write_csv(file.path, table.values);
    std::string names;
    for (const std::string& name : table.names) names.append("[").append(name).append("]");
    return names + file.text();
  } catch (const weft::CsvError& error) {
    const std::string message = error.what(), start = "read_csv: " + file.path + ", ";
    CHECK(message.starts_with(start + "line " + std::to_string(error.line()) + ", column " +
                              std::to_string(error.column()) + ": "));
    return message.substr(start.size());
  }
}

struct FileCase {
  std::string_view bytes, expected;
  weft::CsvOptions options = {};
};

// An expected error need only be the start of the message.
template <class T = double>
void check_files(std::initializer_list<FileCase> cases) {
  for (const FileCase& one : cases) {
    std::string got = reading<T>(one.bytes, one.options);
    const std::string expected(one.expected), input(one.bytes);
    if (expected.starts_with("line ") && got.starts_with(expected)) got = expected;
    CAPTURE(input);
    CHECK(got == expected);
  }
}

bool has_locale(const char* name) {
  const std::string before = std::setlocale(LC_NUMERIC, nullptr);
  const bool found = std::setlocale(LC_NUMERIC, name) != nullptr;
  std::setlocale(LC_NUMERIC, before.c_str());
  return found;
}

}  // namespace

TEST_CASE("a CSV file as people save it reads like a clean one") {
  constexpr const char* clean = "[a][b]1.5,2\n-3,4000\n";
  for (const char* bytes : {
           "a,b\n1.5,2\n-3,4000",
           "\ufeffa,b\r\n1.5,2\r\n-3,4e3\r\n",
           "a,b\r1.5,2\r-3,4.0D+03\r",
           "\n a , b \n\n 1.5 ,\t+2\n  \n,\n\"\",\"\"\n-3,4000\n,,,\n",
           "\"a\", \"b\"\n\"1.5\",\" 2 \"\n\"-3\",\"4,000.0\"\n",
           "a\tb\n1,5\t2\n-3\t4000\n",
           "a;b\n1,5;2\n−3;4.000,0\n",
           "a;b\n1,5;2\n-3;4\u00a0000\n",
           "a;b\n1.5;2\n-3;4'000\n",
           "a,b\n\"1,5\",2\n-3,4000\n",
           "a|b\n1.5|2\n-3|4000\n",
           "   a     b\n 1.5     2\n  -3  4000\n",
           "a,b,\n1.5,2,\n-3,4000,\n",
           "a,b\n1.5,2,\n-3,4000,\n",
           "a,b,\n1.5,2\n-3,4000\n",
           "```csv\na,b\n1.5,2\n-3,4000\n```\n",
           "sep=;\na;b\n1.5;2\n-3;4000\n",
           "A 5\" pipe\na,b\n1.5,2\n-3,4000\n",
           "2024 results,\n,\na,b\n1.5,2\n-3,4000\n",
           "Results, second run\na,b\n1.5,2\n-3,4000\n",
           "Results, run 2\na,b\n1.5,2\n-3,4000\n",
           "Results, run 2; final\n\na\tb\n1.5\t2\n-3\t4000\n",
           "Exported,2024-01-31\nRows,2\n\na,b\n1.5,2\n-3,4000\n",
           "# a,b\n1.5,2\n# 7,8\n-3,4000\n",
       }) {
    check_files({{bytes, clean}});
  }
  for (const int unit : {2, 4}) {
    for (const bool big_endian : {false, true})
      CHECK(reading(csv_support::widened("\ufeffµ\t𝑥\r\n1,5\t2\r\n", unit, big_endian)) == "[µ][𝑥]1.5,2\n");
  }
  CHECK(reading(csv_support::widened("a,b\n1,2\n", 2, false)) == "[a][b]1,2\n");
  CHECK(reading(csv_support::widened("1,2\n", 2, true)) == "1,2\n");
}

TEST_CASE("what is no character in UTF-16 or UTF-32 harms only its own cell") {
  for (const int unit : {2, 4}) {
    const auto wide = [&](std::string_view text) { return csv_support::widened(text, unit, false); };
    const std::string half_a_pair = wide("\xed\xa0\x80");
    CHECK(reading(wide("\ufeffa") + half_a_pair + wide(",b\n1,2\n")) == "[a\ufffd][b]1,2\n");
    CHECK(reading(wide("\ufeff1,2\n# cut short ") + half_a_pair + "x") == "1,2\n");
    CHECK(reading(wide("\ufeff1,2\n3,4") + half_a_pair).starts_with("line 2, column 2: '4\ufffd'"));
  }
}

TEST_CASE("a row that ends in a remark is read or refused, and never taken for a title") {
  for (const char* bytes : {
           "1.5 2 # first\n3 4\n",
           "1.5 2 # first, of two; or so\n3 4 # second\n",
           "A longer title\n1.5 2   #first row\n  # alone\n3 4#\n",
           "1.5\t2\t# first\n3\t4\n",
           "1.5,2 # first\n3,4,# second\n",
           "1,5;2 # a 5\" pipe\n3;4\n",
           "\"1.5\",\"2\" # first\n3,4# second\n",
       }) {
    check_files({{bytes, "1.5,2\n3,4\n"}});
  }
  std::string many;
  for (int row = 0; row < 1500; ++row) many += "1 2 # remark\n";
  const Scratch file;
  CHECK(weft::read_csv(file.holding(many + "3 4\n")).extent(0) == 1501);
  check_files({{"1.5 # first\n2.5\n", "1.5\n2.5\n"},
               {"run # 1,item #\n1,2 # first\n", "[run # 1][item #]1,2\n"},
               {"1 #N/A # first\n3 4\n", "1,NaN\n3,4\n"},
               {"2024 results # final\nx y z\n1 2 3\n", "[x][y][z]1,2,3\n"},
               {"1 2 ! first\n3 4\n", "line 1, column 3: '!' is not a number"},
               {"1 2% of it all\n3 4\n", "line 1, column 2: '2%' is not a number"},
               {"1 2 first row\n3 4 5\n", "line 1, column 3: 'first' is not a number"},
               {"1,2\n3,#4\n", "line 2, column 2: '#4' is not a number"},
               {"1 2\n3 4 #REF!\n", "line 2, column 3:"},
               {"1 2\n3 1.#INF\n", "line 2, column 2: '1.#INF' is not a number"},
               {"1,2\n3,4 # so,\"\n5,6 # \"\n", "line 2, column 3:"}});
}

TEST_CASE("numbers as Fortran writes them") {
  check_files(
      {{" 0.1250-100 -0.1250+101\n 1.2500-101 .12-300\n", "1.25e-101,-1.25e+100\n1.25e-101,1.2e-301\n"},
       {"0,1250-100;1\n", "1.25e-101,1\n"},
       {"1.D3,1d-3,2.5Q+01,0.1E+003,-Infinity\n", "1000,0.001,25,100,-inf\n"},
       {"***** *****\n1 2\n", "line 1, column 1: '*****' is not a number"}});
  check_files<float>({{"0.1250-100\n", "0\n"}});
  for (const std::string cell :
       {"0.5-100", "10-100", "1.25-10", "1.25-010", "2024.01-100", "1.25-1.5", "2d6"})
    CHECK(reading("1,2\n3," + cell).starts_with("line 2, column 2: '" + cell + "' is not a number"));
}

TEST_CASE("CSV headers, titles and missing values") {
  check_files({{"", ""},
               {"\n,\n", ""},
               {"a,b\n", "[a][b]"},
               {"7", "7\n"},
               {"1,5\n2,5\n", "1,5\n2,5\n"},
               {"A title\n\n1,5\n2,5\n", "1,5\n2,5\n"},
               {"A title\n1.5,2\n", "1.5,2\n"},
               {"A title\n\nflow rate\n1\n\n2\n", "[flow rate]1\n2\n"},
               {",Na,\"x,\r\n\"\"y\"\"\"\n0,1,2\n", "[][Na][x,\n\"y\"]0,1,2\n"},
               {"a,b,c\n,2,\nNA,NA,NA\n#N/A,-inf,nan\n", "[a][b][c]NaN,2,NaN\nNaN,NaN,NaN\nNaN,-inf,NaN\n"},
               {"1\t\t3\n\t5\t\n", "1,NaN,3\nNaN,5,NaN\n"},
               {"1,\n2,3\n", "1,NaN\n2,3\n"},
               {"a\tb\n1\t\n", "[a][b]1,NaN\n"},
               {"1e-400,-1e-400,5e-324,.5,5.\n", "0,-0,5e-324,0.5,5\n"},
               {"1.234\t5.678\n", "1.234,5.678\n"},
               {"1,234;2\n0,5;3\n", "1.234,2\n0.5,3\n"}});
}

TEST_CASE("CSV that is ragged or not a number is refused with its place and text") {
  check_files({{"a,b\n1,2\n\n3,x\n", "line 4, column 2: 'x' is not a number"},
               {"\"a\nA\",b\r\n1,2\r\n3,4%\r\n", "line 4, column 2: '4%' is not a number"},
               {"1,2x\n3,4\n", "line 1, column 2: '2x' is not a number"},
               {"oops,2\n3,4\n", "line 1, column 1: 'oops' is not a number"},
               {"1.2.3\n4\n", "line 1, column 1: '1.2.3' is not a number"},
               {"#DIV/0!\n4\n", "line 1, column 1: '#DIV/0!' is not a number"},
               {"a,b\n1,x\n3,4\n", "line 2, column 2: 'x' is not a number"},
               {"a,b\nkg,m\n3,4\n", "line 2, column 1: 'kg' is not a number"},
               {"a,b\nnote\n3,4\n", "line 2, column 1: 'note' is not a number"},
               {"x\nabc\n1\n", "line 2, column 1: 'abc' is not a number"},
               {"id,name\n1,Ann\n2,Bob\n", "line 2, column 2: 'Ann' is not a number"},
               {"Ann,1\nBob,2\n", "line 1, column 1: 'Ann' is not a number"},
               {"1;2\n3,4\n5,6\n", "line 1, column 1: '1;2' is not a number"},
               {"1,2\n3,0x10\n", "line 2, column 2: '0x10' is not a number"},
               {"1,2\n3,4 500\n", "line 2, column 2: '4 500' is not a number"},
               {"1,2\n3,\"4\"5\n", "line 2, column 2: '\"4\"5' is not a number"},
               {"1,2\n3,\x1b[2J\xff\n", "line 2, column 2: '\\x1b[2J\\xff' is not a number"},
               {"1,2\n3,1e999\n", "line 2, column 2: '1e999' is out of the range of a double"},
               {"1,2\n3\n", "line 2, column 2: '3' has 1 cell, but line 1 has 2"},
               {"a,b\n1,2\n3,4,5\n", "line 3, column 3: '3,4,5' has 3 cells, but line 1 has 2"},
               {"a,b\n1,5,2,5\n", "line 2, column 3: '1,5,2,5' has 4 cells, but 'a,b' in line 1 has 2"},
               {"a,b,c\n1,2\n1,2,3\n", "line 2, column 3: '1,2' has 2 cells"},
               {"1,2\n3,\"4\n5,6\n", "line 2, column 2: a quote is never closed"},
               {"\"A title\n1,2\n\"3\",4\n5,6\n", "line 1, column 1:"},
               {"PK\3\4abc", "line 1, column 1: this is a workbook"},
               {"\x7f"
                "ELF\0\0\1\2"sv,
                "line 1, column 1: '\\x7fELF\\x00\\x00\\x01\\x02' is not text"},
               {"\xff\xfe"
                "1\0\n\0"
                "2"sv,
                "line 2, column 1:"}});
}

TEST_CASE("CSV that is ambiguous is refused, and an option settles it") {
  check_files(
      {{"1,234;2\n", "line 1, column 1: '1,234' is ambiguous"},
       {"2;1.234\n", "line 1, column 2: '1.234' is ambiguous"},
       {"0,5;1.234\n", "line 1, column 2: '1.234' is ambiguous"},
       {"\"1,234\",5\n", "line 1, column 1: '1,234' is ambiguous"},
       {"\"1,234\",0.5\n", "1234,0.5\n"},
       {"1.500;2\n3;12.345,5\n-2.250;1,125\n", "1500,2\n3,12345.5\n-2250,1.125\n"},
       {"1,234;2\n", "1.234,2\n", {.decimal = ','}},
       {"1,234;2\n", "1234,2\n", {.decimal = '.'}},
       {"1.234;2\n", "1234,2\n", {.decimal = ','}},
       {"1,5;2\n2.5;3\n", "line 2, column 1: '2.5' has another decimal mark than '1,5' in line 1, column 1"},
       {"1.5;2\n", "line 1, column 1: '1.5' is not a number when decimal is ','", {.decimal = ','}},
       {"x\n1,5\n2,25\n", "line 2, column 1: '1,5' is ambiguous"},
       {"x\n1,5\n2,25\n", "[x]1.5\n2.25\n", {.separator = ';'}},
       {"x\n1,5\n2,25\n", "[x]1.5\n2.25\n", {.decimal = ','}},
       {"x\n1,5\n2,25\n", "1,5\n2,25\n", {.separator = ','}},
       {"1 500\n2 250\n", "line 1, column 1: '1 500' is ambiguous"},
       {"1 500\n2 250\n", "1,500\n2,250\n", {.separator = ' '}},
       {",0,1\n0,5,6\n", "line 1, column 1: ',0,1' is ambiguous"},
       {"t,400\n1,2\n", "line 1, column 1: 't' is not a number"},
       {"t,400\n1,2\n", "[t][400]1,2\n", {.header_rows = 1}},
       {"\"open\n\na,b\nkg,m\n1,2\n", "[a][b]1,2\n", {.header_rows = 2, .skip_lines = 1}},
       {"a,b\n1,2\n", "line 1, column 1: 'a' is not a number", {.header_rows = 0}}});
}

TEST_CASE("CSV cells convert exactly to floats and integers") {
  check_files<std::int64_t>(
      {{"9223372036854775807,12.0,-1e18,\n", "9223372036854775807,12,-1000000000000000000\n"},
       {"9223372036854775808\n", "line 1, column 1: '9223372036854775808' is out of the range"},
       {"1,2.5\n", "line 1, column 2: '2.5' is not a whole number"},
       {"1.500;1.000.000\n", "1500,1000000\n"},
       {"2,1.500\n", "line 1, column 2: '1.500' is not a whole number"},
       {"1,NA\n", "line 1, column 2: 'NA' is a missing value"},
       {"1,\n2,3\n", "line 1, column 2: '' is a missing value"}});
  check_files<unsigned>(
      {{"-1\n", "line 1, column 1: '-1' is out of the range of an unsigned 32-bit integer"}});
  // Rounded to a double first, the first would fall to 1.
  check_files<float>({{"1.00000005960464477539062500001,1e-60\n", "1.0000001,0\n"},
                      {"1e39\n", "line 1, column 1: '1e39' is out of the range of a float"}});
}

TEST_CASE("a CSV line may reach the limit but not pass it") {
  std::string bytes;
  for (int row = 0; row < 100; ++row) bytes += "1,2\n";
  bytes.append(weft::csv_line_limit - 3, '0').append("3,4");
  CHECK(reading(bytes).ends_with("1,2\n3,4\n"));
  CHECK(reading(bytes + "5").starts_with("line 101, column 1: the line that begins '000"));
  // An endless line shows that the reader stops at the limit.
  CHECK_THROWS_WITH(weft::read_csv("/dev/zero"), doctest::Contains("longer than the limit of 16 MiB"));
}

TEST_CASE("bad paths, options and column names for CSV are explained") {
  const Scratch file;
  CHECK_THROWS_WITH(weft::read_csv(file.path), doctest::Contains(("cannot open '" + file.path).c_str()));
  CHECK_THROWS_WITH(weft::read_csv(file.folder), doctest::Contains("cannot read"));
  const auto table = weft::read_csv_table(file.holding("a,b,a\n1,2,3\n"));
  CHECK(table.column("b") == 1);
  CHECK_THROWS_WITH(table.column("a"), doctest::Contains("several columns are named 'a'"));
  CHECK_THROWS_WITH(table.column("c"), doctest::Contains("the names are 'a', 'b', 'a'"));
  CHECK_THROWS_WITH(weft::read_csv(file.path, {.separator = '5'}), doctest::Contains("separator is '5'"));
  CHECK_THROWS_WITH(weft::read_csv(file.path, {.decimal = ';'}), doctest::Contains("decimal is ';'"));
  CHECK_THROWS_WITH(weft::read_csv(file.path, {.header_rows = -1}), doctest::Contains("header_rows is -1"));
  CHECK_THROWS_WITH(weft::read_csv(file.path, {.skip_lines = -1}), doctest::Contains("skip_lines is -1"));
}

TEST_CASE_IF("CSV ignores the program's locale", has_locale("de_DE.UTF-8"), "the locale de_DE.UTF-8") {
  const std::string before = std::setlocale(LC_NUMERIC, nullptr);
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");
  CHECK(reading("1.5,12345.25\n") == "1.5,12345.25\n");
  std::setlocale(LC_NUMERIC, before.c_str());
}

TEST_CASE("rows of empty cells are counted, or kept as missing values") {
  const weft::CsvOptions keep{.keep_empty_rows = true};
  check_files({{"1,2\n,\n,\n3,4\n,\n", "1,2\nNaN,NaN\nNaN,NaN\n3,4\n", keep},
               {",\na;b\n;\n1;2\n\n\"\";\"\"\n3;4\n", "[a][b]NaN,NaN\n1,2\nNaN,NaN\n3,4\n", keep},
               {"a\n1\n\n# note\n2\n\n", "[a]1\nNaN\n2\n", keep},
               {"1\t2\n\t\n3\t4\n", "1,2\nNaN,NaN\n3,4\n", keep}});
  check_files<int>({{"1,2\n\n,\n3,4\n", "line 3, column 1: '' is a missing value", keep}});

  // Both within the lines from which the dialect is found, and far below them.
  std::string text = "a,b\n";
  for (int row = 0; row < 300; ++row) text += row % 100 == 50 ? ",\n" : "1,2\n";
  const Scratch file;
  const weft::CsvTable<double> skipped = weft::read_csv_table(file.holding(text + ",\n"));
  CHECK((skipped.skipped_rows == 3 && skipped.values.extent(0) == 297));
  const auto [values, names, skipped_rows] = weft::read_csv_table(file.path, keep);
  const std::vector<double> kept = weft::to_vector(values);
  CHECK(skipped_rows == 0);
  CHECK((names.size() == 2 && kept.size() == 600 && std::isnan(kept[501]) && kept[502] == 1));
}

TEST_CASE("the caller names more markers of a missing value") {
  const weft::CsvOptions marked{.missing = {"?", "-999", "none"}};
  check_files({{"?,1\n2,-999\n-9990,none\n", "NaN,1\n2,NaN\n-9990,NaN\n", marked},
               {"a;b\nnone;none\n1,5;NA\n", "[a][b]NaN,NaN\n1.5,NaN\n", marked},
               {"1,2\n?,3\n", "line 2, column 1: '?' is not a number"}});
  check_files<int>({{"1,2\n3,-999\n", "line 2, column 2: '-999' is a missing value", marked},
                    {"1,2\n3,-999.0\n", "line 2, column 2: '-999.0' is a missing value", marked}});
  check_files({{"-999.0,-9.99E+02\n-999.5,-999.000\n", "NaN,NaN\n-999.5,NaN\n", marked},
               {"1,5;-999,00\n", "1.5,NaN\n", marked},
               {"1.5,-99.90\n", "1.5,NaN\n", {.missing = {"-99.9"}}}});
}

TEST_CASE("the option columns reads those columns by name, whatever the others hold") {
  const weft::CsvOptions chosen{.columns = {"k", "mass"}};
  for (const char* bytes : {
           "run,mass,date,k\nfirst,1.5,2024-01-02,2\nsecond,3,2024-01-03,4\n",
           "\xef\xbb\xbfmass;note;k;\r\n1,5;a, b, c;2;\r\n;;;\r\n3;01.02.2024;4;\r\n",
           "A study of mass and k\n\nrun mass k\na 1.5 2 # first\n# mass k\nb 3 4\n",
           "Columns: run, mass, k\nrun\tmass\tk\nthe first\t1.5\t2\nmass\t3\t4\n",
           "# run mass k\n2024-01-02T10:00 1.5 2\n7 3 4\n",
           "mass,k,note\n1.5,2,\"a, \"\"b\"\"\nc\"\n3,4,a 5\" pipe\n",
           "note,mass,k\nrun # 1,1.5,2\n#2,3,4 # last, at last\n",
           ",mass,k,x,x\n0,1.5,2,5%,\n1,3,4,#REF!,\"1,5\"\n",
           "run,mass,k\n# run,mass,k\n,1.5,2\nlate,3,4\n",
       }) {
    check_files({{bytes, "[k][mass]2,1.5\n4,3\n", chosen}});
  }
  const char* const units = "run,mass,k\n,kg,N/m\na,1,2\n";
  check_files({{"run,mass,k\n", "[k][mass]", chosen},
               {"run,mass,k\na,,\nb,NA,2\n", "[k][mass]NaN,NaN\n2,NaN\n", chosen},
               {"run,k\na,1\n\nb,2\n", "[k][k]1,1\n2,2\n", {.keep_empty_rows = true, .columns = {"k", "k"}}},
               {"the k values\n\nk\n1.5\n", "[k]1.5\n", {.columns = {"k"}}},
               {"run,mass,k\na,1,2\nb,3,NA\nTotal,4,\n", "line 4, column 1: 'Total' heads the sums", chosen},
               {"run,mass,k\na,1,2\nb,3,4\nsum,5,6\n", "[k][mass]2,1\n4,3\n6,5\n", chosen},
               {"run,mass,k\na,1,2\nb,3,4\nc,4,6\n", "[k][mass]2,1\n4,3\n6,4\n", chosen},
               {",0,1\na,5,6\nb,1,1\n", "[1]6\n1\n", {.columns = {"1"}}},
               {units, "[k]2\n", {.header_rows = 2, .columns = {"k"}}},
               {units, "line 2, column 3: 'N/m' is not a number; correct it or leave the cell empty; if this",
                chosen},
               {"run,Mass,k\na,1,2\n",
                "line 1, column 1: no column is named 'mass'; the option columns can name 'run', 'Mass', 'k'",
                chosen},
               {"Title\nrun;x\na;1\n",
                "line 2, column 1: no column is named 'k'; the option columns can name 'run', 'x'", chosen},
               {"1,2\n3,4\n", "line 1, column 1: no header names the column 'k'", chosen},
               {"", "line 1, column 1: no header names the column 'k'", chosen},
               {"k,mass,k\n1,2,3\n", "line 1, column 3: several columns are named 'k'", chosen},
               {"run,mass,k\na,1,2\nb,c,3,4\n", "line 3, column 4:", chosen},
               {"run,mass,k\na,1,2\nrun,mass,k\nb,3,4\n", "line 3, column 3: 'k' is not a number", chosen},
               {"run,mass,k\n\"a,1,2\nb\" c,3,4\n", "line 2, column 1:", chosen}});
  check_files<int>({{"run,mass,k\n1.5,1,2\n", "[k][mass]2,1\n", chosen},
                    {"run,mass,k\na,1,\n", "line 2, column 3: '' is a missing value", chosen}});
}

TEST_CASE("without that option, the refusal of a column of text names it") {
  for (const char* bytes : {"run,mass\na,1\nb,2\n", "mass;date\n1;2024-01-02\n", "run mass\na 1\nb 2\n",
                            "run,mass\n1,1\nb,2\n", "a,1\nb,2\n", "Title\n\nmass\tnote\n1\tfine\n"}) {
    CAPTURE(std::string(bytes));
    CHECK(reading(bytes).ends_with("name the others in the option columns"));
  }
}
