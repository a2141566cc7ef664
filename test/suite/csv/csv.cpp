#include <doctest/doctest.h>
#include <unistd.h>

#include <weft/io.hpp>

namespace {

std::string scratch_path(const char* ending) {
  const char* folder = std::getenv("TMPDIR");
  return std::string(folder != nullptr ? folder : "/tmp") + "/weft-suite-" + std::to_string(getpid()) +
         ending;
}

}  // namespace

TEST_CASE("CSV files are read onto the current device, and written from any layout") {
  const std::string path = scratch_path(".csv");

  // [read_and_write]
  const weft::Array<double, 2> samples = weft::from_host(std::vector<double>{0, 1.5, 0.1, 2.5, 0.2, 4}, 3, 2);
  weft::write_csv(path, samples, {"time", "mass"});

  const weft::Array<float, 2> numbers = weft::read_csv<float>(path);
  const weft::CsvTable<double> table = weft::read_csv_table<double>(path);
  const auto mass = table.values.slice(weft::all, table.column("mass"));
  // [/read_and_write]
  CHECK(numbers.device() == weft::current_device());
  CHECK(weft::to_vector(numbers) == std::vector<float>{0, 1.5f, 0.1f, 2.5f, 0.2f, 4});

  weft::write_csv(path, mass);
  const auto column = weft::read_csv<double>(path);
  CHECK(column.extent(1) == 1);
  CHECK(weft::to_vector(column) == std::vector<double>{1.5, 2.5, 4});

  const weft::Array<double, 2, weft::ColMajor> by_columns("by columns", 3, 2);
  weft::copy(by_columns, samples);
  weft::write_csv(path, by_columns);
  const weft::DeviceScope scope(weft::host());
  const auto on_host = weft::read_csv<double>(path);
  CHECK(on_host.device().is_host());
  CHECK(weft::to_vector(on_host) == weft::to_vector(samples));
  CHECK(std::remove(path.c_str()) == 0);
}

TEST_CASE("each component of a Vec is a column of a CSV file") {
  using V = weft::Vec<float, 2>;
  const std::string path = scratch_path(".csv");
  const weft::Array<V, 2> states = weft::from_host(std::vector<V>{{1, 2}, {3, 4}, {5, 6}, {7, 8}}, 2, 2);
  weft::write_csv(path, states.as_const());
  CHECK(weft::read_csv<int>(path).extents() == weft::Extents{2, 4});
  CHECK(weft::to_vector(weft::read_csv<int>(path)) == std::vector{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK_THROWS_WITH(weft::read_csv<V>(path),
                    doctest::Contains("4 columns, but a row was asked for as a Vec of 2"));

  weft::write_csv(path, states.slice(weft::all, 1), {"k", "mass"});
  // [columns]
  const weft::Array<V> parameters = weft::read_csv<V>(path, {.columns = {"mass", "k"}});
  // [/columns]
  const std::vector<V> rows = weft::to_vector(parameters);
  CHECK((rows.size() == 2 && rows[0] == V{4, 3} && rows[1] == V{8, 7}));
  CHECK(std::remove(path.c_str()) == 0);
}
