#include <weft/runtime/host_memory.hpp>

#include "../support.hpp"

using support::contains;
using weft::Array;
using weft::Index;

TEST_CASE("in the steady state a loop of arrays and transfers allocates nothing") {
  const std::vector<double> values = support::counting<double>(5000);
  const auto round = [&] {
    CHECK(weft::to_vector(weft::from_host(values).to(weft::current_device())) == values);
  };
  const auto misses = [] {
    return weft::pool_statistics().misses + weft::pool_statistics(weft::host()).misses;
  };
  weft::wait();
  for (int k = 0; k < 10; ++k) round();
  const std::size_t misses_before = misses();
  const std::size_t hits_before = weft::pool_statistics().hits;
  for (int k = 0; k < 20; ++k) round();
  CHECK(misses() == misses_before);
  CHECK(weft::pool_statistics().hits >= hits_before + 40);
}

TEST_CASE("memory_info follows arrays into the cache and out of it") {
  weft::trim_cache();
  const weft::MemoryInfo before = weft::memory_info();
  CHECK(before.cached == 0);
  CHECK(before.total > before.live + before.others);
  {
    const Array<char> a(100'000);
    CHECK(weft::memory_info().live == before.live + 100'000);
    CHECK(weft::pool_statistics().peak >= before.live + 100'000);
  }
  CHECK(weft::memory_info().live == before.live);
  CHECK(weft::memory_info().cached >= 100'000);
  CHECK(weft::memory_info().cached <= 112'500);
  weft::trim_cache();
  CHECK(weft::memory_info().cached == 0);
}

TEST_CASE("host arrays of one size start at different places within a page") {
  for (const Index size : {1 << 16, 1 << 23}) {
    weft::trim_cache(weft::host());
    const Array<char> a(weft::host(), weft::uninitialized, size), b(weft::host(), weft::uninitialized, size);
    const auto apart =
        (reinterpret_cast<std::uintptr_t>(b.data()) - reinterpret_cast<std::uintptr_t>(a.data())) % 4096;
    CHECK((apart >= 1024 && apart <= 3072 && apart % 128 == 0));
  }
}

TEST_CASE("a large host block is used again, and is zero when it should be") {
  weft::trim_cache(weft::host());
  constexpr Index size = (5 << 20) + 3;
  const void* first = nullptr;
  {
    const Array<char> used(weft::host(), size);
    first = used.data();
    std::memset(used.data(), 7, size);
  }
  const Array<char> again(weft::host(), size);
  CHECK((again.data() == first) != weft::detail::is_sanitized());
  CHECK(weft::to_vector(again) == std::vector<char>(size, 0));
}

TEST_CASE_IF("the host keeps large blocks only beside live arrays and frees them for new ones",
             !support::on_device() && weft::memory_info(weft::host()).total >= std::size_t{6} << 30,
             "6 GiB and a back end that fills no new memory with a pattern") {
  constexpr std::size_t size = 200 << 20;
  const auto untouched = [](std::size_t bytes) {
    return Array<char>(weft::host(), weft::uninitialized, bytes);
  };
  const auto cached = [] { return weft::memory_info(weft::host()).cached; };
  weft::trim_cache(weft::host());
  Array<char> field = untouched(size);
  untouched(size);
  CHECK(cached() >= size);
  field = untouched(size * 3 / 2);
  CHECK(cached() < 2 * size);
  field = {};
  CHECK(cached() <= std::size_t{128} << 20);
}

TEST_CASE_IF("the host's cache is bounded", !support::on_device(),
             "a back end that fills no new memory with a pattern") {
  weft::trim_cache(weft::host());
  {
    std::vector<Array<char>> many;
    many.reserve(100);
    for (int k = 0; k < 100; ++k) many.emplace_back(weft::host(), weft::uninitialized, 2 << 20);
  }
  CHECK(weft::memory_info(weft::host()).cached <= std::size_t{128} << 20);
  CHECK(weft::memory_info(weft::host()).cached >= std::size_t{126} << 20);
  weft::trim_cache(weft::host());
}

TEST_CASE("OutOfMemory says who holds the memory, and the program goes on") {
  const Array<int> kept = weft::from_host(std::vector<int>(300'000, 3), "kept");
  const std::string message =
      support::message_of<weft::OutOfMemory>([] { Array<char>("huge", Index{1} << 50); });
  CHECK(contains(message, "'huge' needs 1.0 PiB (1125899906842624 bytes)"));
  CHECK(contains(message, "live arrays hold"));
  CHECK(contains(message, "0 bytes are cached"));
  CHECK(contains(message, "other processes hold"));
  CHECK(contains(message, "'kept' (1.1 MiB)"));
  CHECK_THROWS_AS(Array<char>(weft::unified, Index{1} << 50), weft::OutOfMemory);
  CHECK(weft::reduce(1000, 0, weft::plus, WEFT_KERNEL(Index i) { return kept(i); }) == 3000);
}
