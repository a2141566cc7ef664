#include <doctest/doctest.h>
#include <unistd.h>

#include <weft/io.hpp>

TEST_CASE("CSV files are read onto the current device, and written from any layout") {
  const char* folder = std::getenv("TMPDIR");
  const std::string path =
      std::string(folder != nullptr ? folder : "/tmp") + "/weft-suite-" + std::to_string(getpid()) + ".csv";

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
