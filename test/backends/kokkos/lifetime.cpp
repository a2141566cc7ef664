// Who starts and ends Kokkos, and whose threads weft uses. Kokkos runs once in a process, so each case is run
// alone.
#include <doctest/doctest.h>

#include <Kokkos_Core.hpp>
#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <thread>
#include <weft/kokkos.hpp>

namespace {

using weft::Index;

constexpr Index count = 1 << 20;

Index sum_of_indices(Index n) {
  return weft::reduce(n, Index{0}, weft::plus, [](Index i) { return i; });
}
constexpr Index triangle(Index n) { return n * (n - 1) / 2; }

// All three come before main, and the arrays go after it.
const weft::Array<double> early("early", count);
const Index early_sum = sum_of_indices(count);
weft::Array<int> outlives_kokkos;

void initialize(int threads) {
  std::string option =
      (KOKKOS_VERSION < 30700 ? "--kokkos-threads=" : "--kokkos-num-threads=") + std::to_string(threads);
  std::string name = "test";
  std::string quiet = "--kokkos-disable-warnings";
  char* words[] = {name.data(), quiet.data(), option.data(), nullptr};
  int word_count = 3;
  Kokkos::initialize(word_count, words);
}

// The threads that run a launch of slow items.
template <class Launch>
std::set<std::thread::id> threads_of(Launch launch) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  launch([&](Index /*item*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const std::lock_guard<std::mutex> lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  return seen;
}

}  // namespace

TEST_CASE("starts_kokkos") {
  CHECK(early_sum == triangle(count));
  const weft::Array<int> a("a", count);
  CHECK_FALSE(Kokkos::is_initialized());
  weft::for_each(count, WEFT_KERNEL(Index i) { a(i) = 3; });
  CHECK(Kokkos::is_initialized());
  CHECK(weft::kokkos_view(a)(count - 1) == 3);
  outlives_kokkos = weft::wrap(Kokkos::View<int*>("late", 10));
}

TEST_CASE("starts_kokkos_for_a_view") {
  CHECK(weft::kokkos_view(early).size() == count);
  CHECK(Kokkos::is_initialized());
}

TEST_CASE("lets_the_application_finalize") {
  CHECK(sum_of_indices(count) == triangle(count));
  Kokkos::finalize();
  CHECK(sum_of_indices(count) == triangle(count));
  CHECK_FALSE(Kokkos::is_initialized());
}

TEST_CASE("follows_the_application") {
  initialize(2);
  outlives_kokkos = weft::wrap(Kokkos::View<int*>("late", count));
  weft::for_each(count, [a = outlives_kokkos](Index i) { a(i) = 1; });
  Kokkos::finalize();

  CHECK(weft::host_thread_count() == 1);
  CHECK(weft::reduce(count, 0, weft::plus, [a = outlives_kokkos](Index i) { return a(i); }) == count);
  CHECK_FALSE(Kokkos::is_initialized());
  CHECK_THROWS_WITH_AS(weft::kokkos_view(early), doctest::Contains("'early' cannot become a View"),
                       weft::Error);
}

TEST_CASE("shares_the_pool") {
  initialize(3);
  const int size = Kokkos::DefaultHostExecutionSpace().concurrency();
  CHECK(weft::host_thread_count() == size);
  const auto pool = threads_of([](auto item) { Kokkos::parallel_for(96, item); });
  CHECK(std::ssize(pool) == size);
  CHECK(threads_of([](auto item) { weft::for_each(weft::host(), 96, item); }) == pool);
  Kokkos::finalize();
}

TEST_CASE("launches_inside_kernels") {
  initialize(2);
  std::atomic<int> right = 0;
  const auto item = [&](Index /*item*/) { right += sum_of_indices(count) == triangle(count) ? 1 : 0; };
  Kokkos::parallel_for(4, item);
  weft::for_each(weft::host(), 4, item);
  CHECK(right == 8);
  Kokkos::finalize();
}

TEST_CASE("launches_from_many_threads") {
  initialize(2);
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(4);
  for (auto& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 5; ++round) right += sum_of_indices(count) == triangle(count) ? 1 : 0;
    });
  }
  Index total = 0;
  Kokkos::parallel_reduce(count, [](Index i, Index& sum) { sum += i; }, total);
  for (auto& thread : threads) thread.join();
  CHECK(right == 20);
  CHECK(total == triangle(count));
  Kokkos::finalize();
}
