#include "../display/text.hpp"
#include "profile.hpp"

namespace weft::detail {

namespace {

using display::formatted;
using Kind = Activity::Kind;

std::string name_of(const ProfileRow& row) {
  if (row.is_rest) return "those with other labels";
  return row.label.empty() ? "an array without a label" : "'" + display::printable(row.label, 60) + "'";
}

double mean_seconds(const ProfileRow& row) { return row.seconds / static_cast<double>(row.calls); }

// Below this, waking the threads or a GPU costs about as much as the kernel.
bool is_small(const ProfileRow& row) { return mean_seconds(row) < (row.device < 0 ? 5e-6 : 10e-6); }

// A set of kernel rows.
struct RowTotals {
  void add(const ProfileRow& row) {
    if (slowest == nullptr) slowest = &row;
    calls += row.calls;
    seconds += row.seconds;
  }
  const ProfileRow* slowest = nullptr;
  Index calls = 0;
  double seconds = 0;
};

}  // namespace

std::vector<std::string> profile_findings(const ProfileSummary& summary) {
  RowTotals all, small, on_host, on_threads, uneven;
  const ProfileRow* slowest_copy = nullptr;
  // The time between small launches that launching and measuring them would explain.
  double launching = 0;
  for (const ProfileRow& row : summary.rows) {
    if (row.kind == Kind::copy && slowest_copy == nullptr) slowest_copy = &row;
    if (row.kind != Kind::kernel) continue;
    all.add(row);
    if (row.device < 0) on_host.add(row);
    if (row.most_threads > 1) on_threads.add(row);
    if (is_small(row)) {
      small.add(row);
      launching += static_cast<double>(row.calls) * (row.device < 0 ? 1e-6 : 10e-6);
    } else if (row.balance() < 0.75 && row.seconds >= 0.05 * summary.run) {
      uneven.add(row);
    }
  }
  if (all.calls == 0) return {"No kernel ran."};

  std::vector<std::string> findings;
  const auto percent = [&](double seconds) { return 100 * seconds / summary.run; };
  if (!summary.slow_build.empty() && on_host.calls > 0 && on_host.seconds >= 0.25 * all.seconds)
    findings.push_back(summary.slow_build);
  for (const std::string& reason : summary.not_deferred)
    findings.push_back("A chain could not defer a launch: " + display::printable(reason, 400));
  const double small_cost = small.seconds + launching;
  if (small.calls >= 100 && (small_cost >= all.seconds - small.seconds || percent(small_cost) >= 25)) {
    findings.push_back(
        formatted("Launches are too small: %lld of them, led by %s, average %s, which is too short to repay "
                  "%s. Give each launch "
                  "more items, or merge launches.",
                  static_cast<long long>(small.calls), name_of(*small.slowest).c_str(),
                  display::duration(small.seconds / static_cast<double>(small.calls)).c_str(),
                  small.slowest->device < 0 ? "starting threads" : "starting a GPU"));
  }
  if (slowest_copy != nullptr && summary.in_copies >= 0.5 * summary.in_kernels &&
      percent(summary.in_copies) >= 5) {
    findings.push_back(
        formatted("Time goes to transfers: they take %.0f%% of the run, against %.0f%% for kernels, led by "
                  "%s from %s to %s. Keep "
                  "arrays where their kernels run, and copy only results.",
                  percent(summary.in_copies), percent(summary.in_kernels), name_of(*slowest_copy).c_str(),
                  place_name(slowest_copy->source).c_str(), place_name(slowest_copy->device).c_str()));
  }
  if (percent(summary.in_allocations) >= 25) {
    findings.push_back(
        formatted("Time goes to new arrays: allocating and zeroing them takes %.0f%% of the run. Reuse "
                  "arrays, and pass "
                  "weft::uninitialized for those that a kernel fills.",
                  percent(summary.in_allocations)));
  }
  if (percent(summary.elsewhere() - launching) >= 50) {
    findings.push_back(
        formatted("The program is mostly serial: %.0f%% of the run is outside kernels, transfers and "
                  "allocations, so more cores "
                  "or a faster GPU can save %.0f%% at most. Put a weft::Region around the other parts to "
                  "find the slow one.",
                  percent(summary.elsewhere()), 100 - percent(summary.elsewhere())));
  }
  if (on_threads.calls > 0 && summary.host_threads >= summary.cores + 1) {
    findings.push_back(
        formatted("%d threads share %.3g core%s, so they wait for each other. Lower OMP_NUM_THREADS.",
                  summary.host_threads, summary.cores, summary.cores == 1 ? "" : "s"));
  }
  if (percent(on_threads.seconds) >= 25 &&
      summary.processor_seconds < 0.75 * std::min(on_threads.seconds, summary.run)) {
    findings.push_back(
        formatted("Kernels had several threads, yet the process got only %.0f%% of one core. Other programs "
                  "are using the cores, "
                  "or the kernels block. WEFT_MONITOR=1 shows which.",
                  percent(summary.processor_seconds)));
  }
  if (uneven.slowest != nullptr) {
    findings.push_back(
        formatted("Threads are unevenly loaded in %s: the average one works %.0f%% as long as the busiest. "
                  "Split the work into "
                  "more and smaller items, and check that no other program is using the cores.",
                  name_of(*uneven.slowest).c_str(), 100 * uneven.slowest->balance()));
  }
  if (on_host.calls > 0 && on_host.seconds >= 0.5 * all.seconds) {
    if (summary.has_devices) {
      findings.push_back(formatted(
          "%.0f%% of the kernels' time is on the host, not on a GPU, led by %s. A kernel runs where its "
          "arrays live: "
          "check where they are made, and WEFT_DEVICE.",
          all.seconds > 0 ? 100 * on_host.seconds / all.seconds : 100, name_of(*on_host.slowest).c_str()));
    } else if (summary.host_threads == 1 && summary.cores >= 2 && summary.rank < 0 &&
               !is_small(*on_host.slowest)) {
      findings.push_back(
          formatted("Kernels have one thread, though the process may use %.3g cores. weft-doctor says why.",
                    summary.cores));
    }
  }
  if (findings.empty()) {
    findings.push_back(formatted("Nothing stands out: kernels take %.0f%% of the run, led by %s.",
                                 percent(summary.in_kernels), name_of(*all.slowest).c_str()));
    if (!summary.has_devices)
      findings.back() += " To see which are vectorised, configure with -DWEFT_EXPLAIN=ON.";
  }
  return findings;
}

}  // namespace weft::detail
