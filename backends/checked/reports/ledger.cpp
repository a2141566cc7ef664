#include "ledger.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>

#include "settings.hpp"

namespace weft::detail::checked {

namespace {

struct Ledger {
  std::atomic<long long> launches{0}, in_full{0};
  std::mutex mutex;  // for the rest
  std::map<std::string, std::uint64_t> launches_by_kernel;
  std::map<std::string, long long> faults;
  const pid_t process = getpid();
};

Ledger& ledger() {
  static auto* const kept = new Ledger;  // never destroyed, as launches may outlive `main`
  return *kept;
}

bool is_wanted(const Label& label) {
  const Settings& asked = settings();
  if (asked.bounds_only) return false;
  const std::string_view file = label.source.file != nullptr ? label.source.file : "";
  const auto holds = [&](std::string_view text) {
    return text.find(asked.kernels) != std::string_view::npos;
  };
  if (!holds(label.text) && !holds(file.substr(file.rfind('/') + 1))) return false;
  if (asked.launches == 0) return true;
  const std::lock_guard lock(ledger().mutex);
  return ++ledger().launches_by_kernel[label.describe()] <= asked.launches;
}

// After the program's own destructors, which may launch too.
[[gnu::destructor(101)]] void sum_up() {
  Ledger& run = ledger();
  if (run.process != getpid()) return;
  if (run.in_full != run.launches) {
    std::fprintf(
        stderr,
        "weft: this run was not fully checked: %lld of %lld launches were tested for bounds and devices "
        "alone. Unset WEFT_CHECK, WEFT_CHECK_LAUNCHES and WEFT_CHECK_KERNELS to check all.\n",
        run.launches - run.in_full, run.launches.load());
  }
  const std::lock_guard lock(run.mutex);
  if (run.faults.empty()) return;
  std::fprintf(stderr, "weft: this run went on after %zu distinct %s:\n", run.faults.size(),
               run.faults.size() == 1 ? "fault" : "faults");
  for (const auto& [heading, count] : run.faults)
    std::fprintf(stderr, "  %s, %lld %s\n", heading.c_str(), count, count == 1 ? "time" : "times");
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace

bool admit_to_full_checks(const Label& label) {
  const bool wanted = is_wanted(label);
  ++ledger().launches;
  ledger().in_full += wanted ? 1 : 0;
  return wanted;
}

void deliver(const Report& report) {
  if (!settings().goes_on) report.raise();
  const std::lock_guard lock(ledger().mutex);
  if (++ledger().faults[report.heading] == 1) std::fprintf(stderr, "weft: %s\n", report.text.c_str());
}

}  // namespace weft::detail::checked
