// The sharing of a job among workers, which the test provides. No case depends on the machine's
// speed beyond a sleep being slower than a fork is worth.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "../../../backends/cpu/scheduler/sharing.hpp"
#include "../../suite/support.hpp"

using weft::Index;
using weft::detail::CostHistory;
using weft::detail::Job;
using weft::detail::cpu::run_shared;
using weft::detail::cpu::Workers;

namespace {

using Work = void (*)(void*, int, int);

int offered = 4;
int granted = 4;
int forks = 0;
thread_local int member = -1;

int worker_count() { return offered; }

void in_threads(int threads, Work work, void* context) {
  ++forks;
  const int size = threads < granted ? threads : granted;
  std::vector<std::thread> workers;
  workers.reserve(size);
  for (int k = 0; k < size; ++k) {
    workers.emplace_back([=] {
      member = k;
      work(context, k, size);
    });
  }
  for (std::thread& thread : workers) thread.join();
}

// Runs a job, and returns which member ran each unit: -1 for the caller, -2 for nobody and -3 for several.
template <class Unit>
std::vector<int> owners_in(Index units, Index grain, CostHistory* history, const Unit& unit) {
  std::vector<int> owners(units, -2);
  const auto body = [&](Index at) {
    unit(at);
    owners[at] = owners[at] == -2 ? member : -3;
  };
  const auto run = [](const void* context, Index begin, Index end) {
    for (Index at = begin; at < end; ++at) (*static_cast<decltype(body)*>(context))(at);
  };
  run_shared(Job{run, &body, units, grain, history, nullptr}, Workers{worker_count, in_threads});
  return owners;
}

// Whether `holds` comes true within ten seconds.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int tries = 0; tries < 10'000 && !holds(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

void reset_workers(int size, int allowed) {
  offered = size;
  granted = allowed;
  forks = 0;
  // Launches of earlier cases from several threads still count as a crowd for a moment.
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
}

}  // namespace

TEST_CASE("every unit runs once, for any number of workers, however few threads are granted") {
  for (const auto& [size, allowed] : {std::pair{2, 2}, {7, 7}, {128, 128}, {128, 3}}) {
    reset_workers(size, allowed);
    for (const Index units : {1, 5, 64, 1000, 100'003}) {
      for (const Index grain : {1, 64, 777}) {
        CostHistory history;
        for (int repeat = 0; repeat < 2; ++repeat) {
          bool once = true;
          for (const int owner : owners_in(units, grain, &history, [](Index) {})) once = once && owner >= -1;
          CHECK(once);
        }
      }
    }
  }
}

TEST_CASE("a first touch gives each thread its own equal part") {
  reset_workers(4, 4);
  CHECK(owners_in(8, 1, nullptr, [](Index) {}) == std::vector{0, 0, 1, 1, 2, 2, 3, 3});
}

TEST_CASE("eight slow items use eight threads, each starting on its own") {
  reset_workers(8, 8);
  CostHistory history;
  std::atomic<int> started{0};
  const auto owners = owners_in(8, 64, &history, [&](Index) {
    ++started;
    eventually([&] { return started == 8; });
  });
  CHECK(owners == support::counting<int>(8));
}

TEST_CASE("a thread that is held up has its part done by the others") {
  reset_workers(2, 2);
  CostHistory history;
  std::atomic<Index> done{0};
  std::atomic<bool> helped{false};
  owners_in(1024, 1, &history, [&](Index at) {
    if (at == 0) helped = eventually([&] { return done > 1000; });
    ++done;
  });
  CHECK(helped);
}

TEST_CASE("a job that was cheap runs inline, and forks when it turns out slow") {
  reset_workers(4, 4);
  // A run can be interrupted and look slow, but not every one of these.
  bool ran_inline = false;
  for (int tries = 0; tries < 100 && !ran_inline; ++tries) {
    CostHistory cheap{0};
    ran_inline = owners_in(8, 64, &cheap, [](Index) {}) == std::vector<int>(8, -1);
  }
  CHECK(ran_inline);

  CostHistory cheap{0};
  const auto owners =
      owners_in(8, 64, &cheap, [](Index) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
  CHECK(owners[0] == -1);
  CHECK(owners[7] >= 0);
  CHECK(cheap.ticks_per_unit > 1e5F);
}

TEST_CASE("a job that was cheap forks wherever its slow items lie") {
  reset_workers(4, 4);
  for (const auto& [from, to] : {std::pair<Index, Index>{16, 64}, {0, 32}, {32, 64}}) {
    const auto slow = [first = from, last = to](Index at) {
      if (at >= first && at < last) std::this_thread::sleep_for(std::chrono::microseconds(100));
    };
    CostHistory cheap{0};
    forks = 0;
    const auto owners = owners_in(64, 1, &cheap, slow);
    CHECK(forks == 1);
    CHECK(*std::min_element(owners.begin(), owners.end()) == -1);
  }
}

TEST_CASE("a brief job wakes no more threads than there are cores, and a long one wakes all") {
  reset_workers(64, 64);
  static int woken = 0;
  const Workers workers{worker_count,
                        [](int threads, Work work, void* context) {
                          woken = threads;
                          for (int k = 0; k < threads; ++k) work(context, k, threads);
                        },
                        [] { return 2; }};
  for (const auto& [pace, threads] : {std::pair{1e3F, 2}, {1e7F, 64}}) {
    CostHistory history{pace};
    run_shared(Job{[](const void*, Index, Index) {}, nullptr, 30'000, 1, &history, nullptr}, workers);
    CHECK(woken == threads);
  }
}

TEST_CASE("threads that launch at the same time divide the workers") {
  reset_workers(2, 2);
  CostHistory first;
  CostHistory second;
  std::vector<int> meanwhile;
  owners_in(2, 1, &first, [&](Index at) {
    if (at == 0) std::thread([&] { meanwhile = owners_in(4, 1, &second, [](Index) {}); }).join();
  });
  CHECK(forks == 1);
  CHECK(meanwhile == std::vector<int>(4, -1));
}

TEST_CASE("a launch inside another does not count as a second launching thread") {
  reset_workers(4, 4);
  CostHistory outer;
  owners_in(4, 1, &outer, [](Index) {
    const Job inner{[](const void*, Index, Index) {}, nullptr, 2, 1, nullptr, nullptr};
    run_shared(inner, Workers{[] { return 1; }, in_threads});
  });
  CHECK(owners_in(4, 1, nullptr, [](Index) {}) == support::counting<int>(4));
}

TEST_CASE("HostThreadScope limits the workers") {
  reset_workers(8, 8);
  const weft::HostThreadScope two(2);
  CHECK(owners_in(4, 1, nullptr, [](Index) {}) == std::vector{0, 0, 1, 1});
  CHECK(weft::host_thread_count() <= 2);
  CHECK_THROWS_AS(weft::HostThreadScope(0), weft::Error);
}
