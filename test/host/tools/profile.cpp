#include <doctest/doctest.h>

#include "../../../core/tools/profile/profile.hpp"
#include "../../../core/tools/trace/trace.hpp"

namespace {

using weft::detail::Profile;
using weft::detail::ProfileSummary;
using weft::detail::Record;
using Kind = weft::detail::Activity::Kind;

// A run of one second, in which each record repeats back to back.
ProfileSummary run_of(std::initializer_list<std::pair<int, Record>> repeated) {
  Profile profile;
  double now = 0;
  for (auto [count, record] : repeated) {
    for (int call = 0; call < count; ++call, now += record.seconds) {
      record.start = now;
      profile.add(record);
    }
  }
  ProfileSummary summary = profile.summary();
  summary.run = summary.processor_seconds = 1;
  return summary;
}

void check_finding(const ProfileSummary& summary, const char* beginning) {
  const std::vector<std::string> findings = weft::detail::profile_findings(summary);
  INFO(weft::detail::profile_report(summary));
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].starts_with(beginning));
}

}  // namespace

TEST_CASE("overlapping work covers its time once") {
  weft::detail::Coverage coverage;
  coverage.add(5, 6);
  coverage.add(1, 2);
  coverage.add(1.5, 3);
  coverage.add(4, 4);
  CHECK(coverage.seconds() == 3);
  for (int span = 0; span < 100000; ++span) coverage.add(10 + span, 10.25 + span);
  CHECK(coverage.seconds() == 25003);
  coverage.add(0, 200000);
  CHECK(coverage.seconds() == 200000);
}

TEST_CASE("a transfer that a kernel hides is not time outside kernels") {
  Profile profile;
  profile.add({.kind = Kind::copy, .device = 0, .start = 1, .seconds = 3});
  profile.add({.label = "k", .device = 0, .start = 0, .seconds = 3});
  profile.add({.kind = Kind::wait, .device = 0, .start = 0, .seconds = 9});
  CHECK(profile.summary().in_kernels == 3);
  CHECK(profile.summary().in_copies == 1);
  CHECK(profile.summary().in_allocations == 0);
}

TEST_CASE("the profile's rows are bounded, and lose no call") {
  Profile profile;
  for (int call = 0; call < 10000; ++call) {
    profile.add({.label = std::to_string(call), .amount = 2, .seconds = call == 9000 ? 1 : 1e-6});
  }
  const ProfileSummary summary = profile.summary();
  CHECK(summary.rows.size() < Profile::most_rows);
  CHECK(summary.rows[0].label == "9000");
  double items = 0;
  for (const weft::detail::ProfileRow& row : summary.rows) items += row.amount;
  CHECK(items == 20000);
}

TEST_CASE("the profile's table has the figures of its records") {
  const Record shared{
      .label = "axpy", .amount = 1000000, .seconds = 0.002, .threads = 8, .mean_busy = 0.9, .most_busy = 1};
  const Record alone{.label = "axpy", .amount = 1000000, .seconds = 0.002};
  const std::string text = weft::detail::profile_report(run_of({{300, shared}, {100, alone}}));
  INFO(text);
  CHECK(text.find("  kernel  device  calls    time  of run     each  items/s  threads  balance\n"
                  "  axpy    host      400  800 ms   80.0%  2.00 ms    500 M      1-8      90%\n") !=
        std::string::npos);
  CHECK(text.find("In kernels: 80.0%. Outside kernels: 20.0%") != std::string::npos);
}

TEST_CASE("the profile says what it sees") {
  const Record large{.label = "large", .seconds = 0.1};
  check_finding(run_of({}), "No kernel ran");
  check_finding(run_of({{9, large}, {200, {.label = "tiny", .seconds = 1e-7}}}),
                "Nothing stands out: kernels take 90%");
  check_finding(run_of({{1, large}}), "The program is mostly serial: 90% of the run");
  // The time between these launches is theirs too, and is not called serial.
  check_finding(run_of({{100000, {.label = "tiny", .device = 0, .seconds = 2e-6}}}),
                "Launches are too small: 100000 of them, led by 'tiny', average 2.00 us");
  check_finding(run_of({{2, large}, {7, {.kind = Kind::copy, .label = "x", .device = 0, .seconds = 0.1}}}),
                "Time goes to transfers: they take 70% of the run, against 20% for kernels, led by 'x' from "
                "host to device 0");
  check_finding(run_of({{5, large}, {4, {.kind = Kind::allocation, .seconds = 0.1}}}),
                "Time goes to new arrays");
  check_finding(
      run_of({{1, {.label = "k", .seconds = 0.9, .threads = 4, .mean_busy = 0.3, .most_busy = 0.9}}}),
      "Threads are unevenly loaded in 'k': the average one works 33%");
  ProfileSummary summary = run_of({{1, {.label = "k", .seconds = 0.9, .threads = 8}}});
  summary.processor_seconds = 0.3;
  check_finding(summary, "Kernels had several threads, yet the process got only 30% of one core");
  summary.processor_seconds = summary.cores = 2;
  summary.host_threads = 8;
  check_finding(summary, "8 threads share 2 cores");
  summary = run_of({{9, large}});
  summary.cores = 40;
  check_finding(summary, "Kernels have one thread, though the process may use 40 cores");
  summary.has_devices = true;
  check_finding(summary, "100% of the kernels' time is on the host");
}

TEST_CASE("a trace's path tells ranks and processes apart") {
  using weft::detail::trace_path;
  CHECK(trace_path("out/t.json", -1, 77) == "out/t.json");
  CHECK(trace_path("out/t.json", 2, 77) == "out/t.rank2.json");
  CHECK(trace_path("out.d/t", 0, 77) == "out.d/t.rank0");
  CHECK(trace_path("t-%r-%p.json", 2, 77) == "t-2-77.json");
  CHECK(trace_path("%r 100%% %%p %s%", -1, 77) == "0 100% %p %s%");
}
