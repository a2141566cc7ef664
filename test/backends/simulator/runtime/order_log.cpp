#include "order_log.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "calls.hpp"

namespace weft_sim {
namespace {

struct Logged {
  LoggedWork work;
  std::vector<std::uint64_t> after;
  std::size_t host_waits_before;
};

struct Log {
  bool started = false;
  std::map<std::uint64_t, Logged> entries;
  std::vector<std::uint64_t> host_waits;
};

Log& order_log() {
  static Log& instance = *new Log;
  return instance;
}

}  // namespace

void start_log() {
  const std::lock_guard lock(runtime_lock());
  order_log() = {true, {}, {}};
}

void log_submission(const LoggedWork& work, std::uint64_t previous_in_stream,
                    const std::vector<Mark>& after) {
  Log& log = order_log();
  if (!log.started) return;
  Logged& entry = log.entries[work.id] = {work, {previous_in_stream}, log.host_waits.size()};
  for (const Mark& mark : after) entry.after.push_back(mark.id);
}

void log_host_wait(std::uint64_t id) {
  if (order_log().started) order_log().host_waits.push_back(id);
}

std::vector<LoggedWork> logged(WorkKind kind) {
  const std::lock_guard lock(runtime_lock());
  std::vector<LoggedWork> found;
  for (const auto& [id, entry] : order_log().entries) {
    if (entry.work.kind == kind) found.push_back(entry.work);
  }
  return found;
}

bool free_to_overlap(const LoggedWork& first, const LoggedWork& second) {
  const std::lock_guard lock(runtime_lock());
  const Log& log = order_log();
  const auto [earlier, later] = std::minmax(first.id, second.id);
  if (!log.entries.contains(earlier) || !log.entries.contains(later)) {
    violation("free_to_overlap was given work from an earlier log");
  }
  // Walk back from the later piece, newest ancestor first.
  const auto waits = static_cast<std::ptrdiff_t>(log.entries.at(later).host_waits_before);
  std::set<std::uint64_t> ancestors(log.host_waits.begin(), log.host_waits.begin() + waits);
  ancestors.insert(later);
  while (*ancestors.rbegin() > earlier) {
    const Logged& entry = log.entries.at(*ancestors.rbegin());
    ancestors.erase(entry.work.id);
    ancestors.insert(entry.after.begin(), entry.after.end());
  }
  return !ancestors.contains(earlier);
}

}  // namespace weft_sim
