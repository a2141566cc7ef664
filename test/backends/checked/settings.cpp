// Each case needs the environment that CMakeLists.txt gives it.
#include <cstdlib>

#include "reports.hpp"

TEST_CASE("three devices of 8 MB" * doctest::skip()) {
  CHECK(weft::device_count() == 3);
  CHECK(weft::memory_info(weft::device(2)).total == 8 << 20);
  const Array<char> first(weft::device(2), "first", 5 << 20);
  check_says(report_of<weft::OutOfMemory>([] { Array<char>(weft::device(2), "second", 5 << 20); }),
             {"'second'"});
  CHECK(first.to(weft::device(1)).size() == 5 << 20);
}

TEST_CASE("no device" * doctest::skip()) {
  CHECK(weft::device_count() == 0);
  check_says(report_of<weft::Error>([] { Array<int>("x", 1); }), {"WEFT_DEVICES is 0"});
}

TEST_CASE("the host as the current device" * doctest::skip()) {
  const Array<int> x("x", 4);
  weft::for_each(4, [&](Index i) { x(i) = 1; });
  CHECK(x(3) == 1);
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index) { ++x(0); }); }), {"race"});
}

// Run with and without a seed.
TEST_CASE("the seed chooses the order" * doctest::skip()) {
  std::string order;
  weft::for_each(weft::host(), 8, [&](Index i) { order += std::to_string(i); });
  CHECK_MESSAGE((order == "40165372") == (std::getenv("WEFT_ORDER_SEED") == nullptr), order);
}

TEST_CASE("a setting that makes no sense" * doctest::skip()) {
  const char* const named = std::getenv("BAD_SETTING");
  REQUIRE(named != nullptr);
  const std::string setting = named;
  const std::size_t equals = setting.find('=');
  check_says(report_of<weft::Error>([] { Array<int>("x", 1); }),
             {setting.substr(0, equals) + " is '" + setting.substr(equals + 1) + "'", "Set it to"});
}
