// A parallel map over the rows of a table. To make it yours, replace `evaluate`.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>
#include <weft/io.hpp>
#include <weft/progress.hpp>
#include <weft/weft.hpp>

#include "options.hpp"

namespace {

using weft::Index;
using Table = weft::Array<double, 2>;

WEFT_FUNCTION double evaluate(const weft::Array<const double>& row, weft::Random& noise) {
  return row(0) + noise.uniform<double>();
}

// A functor, because nvcc would call a lambda through a pointer when this runs on the host.
struct EvaluateRows {
  weft::Array<const double, 2> rows;
  Table results;
  Index first_row;
  std::uint64_t seed;

  WEFT_FUNCTION void operator()(Index i, Index repeat) const {
    // The noise depends on the row's place in the whole table, and so on no batch and no thread.
    weft::Random noise(seed, first_row + i, repeat);
    results(i, repeat) = evaluate(rows.slice(i, weft::all), noise);
  }
};

// What one batch needs on its way to the device and back. A copy overlaps other work only from pinned memory.
class Stage {
 public:
  Stage(Index batch, Index columns, Index repeats)
      : pinned_rows_(weft::pinned, "pinned rows", batch, columns),
        pinned_results_(weft::pinned, "pinned results", batch, repeats),
        rows_(queue_, "rows", batch, columns),
        results_(queue_, "results", batch, repeats) {}

  // Queues the upload, the kernel and the download, and waits for none of them.
  void start(const Table& table, Index first, Index count, std::uint64_t seed, weft::Progress& bar) {
    first_ = first;
    count_ = count;
    weft::copy(used(pinned_rows_), table.slice(weft::Span{first, first + count}, weft::all));
    weft::copy(queue_, used(rows_), used(pinned_rows_));
    weft::for_each(queue_, "evaluate", weft::indices(used(results_)),
                   EvaluateRows{rows_, results_, first, seed});
    weft::copy(queue_, used(pinned_results_), used(results_));
    bar.advance(queue_, count);
  }

  // Waits for the batch, if there is one, and puts its results in their rows.
  void collect(const Table& results) {
    queue_.wait();
    weft::copy(results.slice(weft::Span{first_, first_ + count_}, weft::all), used(pinned_results_));
    count_ = 0;
  }

 private:
  Table used(const Table& buffer) const { return buffer.slice(weft::Span{0, count_}, weft::all); }

  weft::Queue queue_;
  Table pinned_rows_, pinned_results_, rows_, results_;
  Index first_ = 0, count_ = 0;
};

struct Settings {
  std::string input, output;
  Index batch = 2048, repeats = 1;
  std::uint64_t seed = 1;
  weft::CsvOptions format;
};

// Two stages take turns, so that one's transfers run while the other computes.
Table map_rows(const Table& table, const Settings& settings) {
  const Index rows = table.extent(0), batch = std::min(settings.batch, rows);
  const Table results(weft::host(), "all results", rows, settings.repeats);
  Stage stages[] = {{batch, table.extent(1), settings.repeats}, {batch, table.extent(1), settings.repeats}};
  weft::Progress bar("rows", rows);
  for (Index first = 0; first < rows; first += batch) {
    Stage& stage = stages[first / batch % 2];
    stage.collect(results);
    stage.start(table, first, std::min(batch, rows - first), settings.seed, bar);
  }
  for (Stage& stage : stages) stage.collect(results);
  return results;
}

// The whole table stays on the host, so it may be larger than the device's memory.
weft::CsvTable<double> read_on_host(const Settings& settings) {
  const weft::DeviceScope scope(weft::host());
  return weft::read_csv_table<double>(settings.input, settings.format);
}

// As in a header, a name that holds a comma stands in double quotes.
std::vector<std::string> names_in(const std::string& list) {
  std::vector<std::string> names(1);
  bool quoted = false;
  for (const char c : list) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      names.emplace_back();
    } else if (c != ' ' || !names.back().empty()) {
      names.back() += c;
    }
  }
  return names;
}

void run(const Settings& settings) {
  const weft::Device device = weft::current_device();
  const weft::CsvTable<double> input = read_on_host(settings);
  if (input.values.empty()) throw weft::Error("'" + settings.input + "' holds no rows of numbers");
  if (input.skipped_rows > 0) {
    std::fprintf(
        stderr, "batch_map: skipped %ld empty rows, so later results move up; --keep-empty-rows keeps them\n",
        static_cast<long>(input.skipped_rows));
  }

  const auto start = std::chrono::steady_clock::now();
  const Table results = map_rows(input.values, settings);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::vector<std::string> names;
  for (Index k = 1; k <= settings.repeats && !input.names.empty(); ++k)
    names.push_back(settings.repeats == 1 ? "result" : "result_" + std::to_string(k));
  weft::write_csv(settings.output, results, names);
  // On stderr, because the output may be /dev/stdout.
  std::fprintf(stderr, "%lld rows of %lld columns in %.3g s on %s\n",
               static_cast<long long>(results.extent(0)), static_cast<long long>(input.values.extent(1)),
               seconds.count(), device.name().c_str());
}

}  // namespace

// test-args: --help
int main(int argc, char** argv) {
  Settings settings;
  std::string separator, decimal, missing, columns;
  int header_rows = -1;
  example::Options options(
      "Evaluates a function of each row of a table, here the first column plus a uniform random number.\n"
      "The results are in row order, and are the same for any batch size and thread count.");
  options.positional("INPUT.csv", "a table of numbers", settings.input)
      .positional("OUTPUT.csv", "the results, under a header if the input has one", settings.output)
      .integer("--batch B", "rows sent to the device at a time", settings.batch, 1)
      .integer("--seed S", "chooses the noise", settings.seed)
      .integer("--repeats R", "results for each row, in columns, each with noise of its own",
               settings.repeats, 1, 500'000)
      .text("--columns A,B", "the names of the columns to read, in this order; the others may hold text",
            columns)
      .text("--separator C", "',' ';' '|' tab or space, if the input is ambiguous", separator)
      .text("--decimal C", "'.' or ',', if the input is ambiguous", decimal)
      .integer("--header-rows N", "rows above the numbers, of which the first has the names", header_rows)
      .integer("--skip-lines N", "lines to ignore at the start", settings.format.skip_lines)
      .text("--missing TEXT", "a cell that stands for a missing value, such as ?", missing)
      .flag("--keep-empty-rows", "gives a row of empty cells a row of results",
            settings.format.keep_empty_rows)
      .device();
  return options.run(argc, argv, [&] {
    if (separator == "tab" || separator == "space") separator = separator == "tab" ? "\t" : " ";
    if (separator.size() > 1 || separator.find_first_not_of(",;|\t ") == 0)
      options.reject("--separator needs ',' ';' '|' tab or space, not '" + separator + "'");
    if (!decimal.empty() && decimal != "." && decimal != ",")
      options.reject("--decimal needs '.' or ',', not '" + decimal + "'");
    if (!separator.empty()) settings.format.separator = separator[0];
    if (!decimal.empty()) settings.format.decimal = decimal[0];
    if (header_rows >= 0) settings.format.header_rows = header_rows;
    if (!missing.empty()) settings.format.missing = {missing};
    if (!columns.empty()) settings.format.columns = names_in(columns);
    run(settings);
  });
}
