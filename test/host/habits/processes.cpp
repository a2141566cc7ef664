// weft in a forked child, and under limits.
#include <sys/resource.h>

#include <atomic>
#include <fstream>
#include <thread>
#include <weft/weft.hpp>

#include "../../suite/support.hpp"
#include "habits_support.hpp"

using support::contains;
using support::in_child;
using support::message_of;
using weft::Array;
using weft::Index;

namespace {

bool counts_well() {
  const Index n = 1 << 19;
  const Array<Index> a(weft::host(), n);
  weft::iota(a);
  return weft::sum(a) == n * (n - 1) / 2;
}

void limit_address_space(std::size_t more) {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * static_cast<std::size_t>(getpagesize()) + more, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

template <class Action>
bool names_the_limit(const Action& action) {
  const std::string message = message_of<weft::OutOfMemory>(action);
  return contains(message, "by ulimit -v") && !contains(message, "other processes");
}

}  // namespace

TEST_CASE_IF("a forked child launches on the host", !support::is_sanitized, "a build without a sanitizer") {
  CHECK(counts_well());
  std::atomic<bool> done{false};
  std::thread busy([&] {
    while (!done) const Array<int> taken(weft::host(), 100);
  });
  for (int child = 0; child < 10; ++child)
    CHECK(in_child([] { return counts_well() && in_child(counts_well) == 0; }) == 0);
  done = true;
  busy.join();
  CHECK(counts_well());
}

TEST_CASE_IF("memory that a limit refuses is an OutOfMemory that names it",
             !support::on_device() && !support::is_sanitized, "the host without a sanitizer") {
  CHECK(in_child([] {
          const weft::HostThreadScope alone(1);
          const Array<unsigned> keys(weft::host(), 1 << 26);
          weft::fill_uniform(keys, weft::Seed{1});
          const std::uint64_t total = weft::sum(keys);
          weft::trim_cache(weft::host());
          limit_address_space(0);
          bool named = names_the_limit([] { Array<char>(weft::host(), Index{2} << 30); }) &&
                       names_the_limit([&] { weft::to_vector(keys); }) &&
                       names_the_limit([&] { weft::argsort(keys); });
          // Each allocation of the sort fails in turn, and leaves the keys whole.
          bool sorted = false;
          for (std::size_t more = 0; !sorted; more += 1 << 19) {
            limit_address_space(more);
            named = named && (names_the_limit([&] {
                                weft::sort(keys);
                                sorted = true;
                              }) ||
                              sorted);
            if (!named) break;
          }
          return named && weft::sum(keys) == total;
        }) == 0);
}
