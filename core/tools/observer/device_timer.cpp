#include "device_timer.hpp"

#include <weft/core/error.hpp>

namespace weft::detail {

namespace {

// More than a GPU's own queue holds, so that a launch would have blocked before this does.
constexpr std::size_t most_pending = 4096;
constexpr unsigned stops_between_polls = 32;

}  // namespace

std::optional<DriverEvent> DeviceTimer::mark(Stream stream) {
  if (closed_) return {};
  try {
    if (spare_.empty()) {
      const std::optional<DriverEvent> made = driver_.create_timed_event(device_);
      if (!made) return {};
      spare_.push_back(*made);
    }
    const DriverEvent event = spare_.back();
    driver_.record(event, stream);
    spare_.pop_back();
    return event;
  } catch (const Error&) {
    return {};
  }
}

std::optional<DriverEvent> DeviceTimer::start(Stream stream) {
  const std::lock_guard lock(mutex_);
  return mark(stream);
}

std::vector<Record> DeviceTimer::stop(Stream stream, DriverEvent started, Record record) {
  std::unique_lock lock(mutex_);
  const std::optional<DriverEvent> stopped = mark(stream);
  if (!stopped) {
    spare_.push_back(started);
    record.seconds = 0;
    return {record};
  }
  pending_.push_back({std::move(record), started, *stopped});
  if (++stops_ % stops_between_polls != 0) return {};
  if (pending_.size() >= most_pending) {
    const DriverEvent early = std::next(pending_.begin(), 2 * stops_between_polls)->stop;
    lock.unlock();
    try {
      driver_.wait(early);
    } catch (const Error&) {
      // Polling fails too, and drops the records.
    }
    lock.lock();
  }
  return take_finished(false);
}

void DeviceTimer::read_times(Pending& pending) {
  Record& record = pending.record;
  record.seconds = std::max(0.0, driver_.seconds_between(pending.start, pending.stop));
  const double offset = anchor_ ? driver_.seconds_between(*anchor_, pending.start) : 0;
  // Work cannot start before it is queued, and on an idle device it starts at once. That ties the two clocks
  // together without a wait.
  anchor_time_ = std::max(anchor_time_, record.start - offset);
  record.start = anchor_time_ + offset;
  // Differences are floats, so the anchor has to stay near.
  if (!anchor_ || offset > 0.25) {
    if (anchor_) spare_.push_back(*anchor_);
    anchor_ = pending.start;
    anchor_time_ = record.start;
  } else {
    spare_.push_back(pending.start);
  }
}

std::vector<Record> DeviceTimer::take_finished(bool wait) {
  std::vector<Record> finished;
  std::vector<int> busy_queues;
  for (auto next = pending_.begin(); next != pending_.end();) {
    bool busy = false;
    for (const int queue : busy_queues) busy = busy || queue == next->record.queue;
    try {
      if (wait) driver_.wait(next->stop);
      if (!busy && !wait && !driver_.done(next->stop)) {
        busy_queues.push_back(next->record.queue);
        busy = true;
      }
      if (busy) {
        ++next;
        continue;
      }
      read_times(*next);
    } catch (const Error&) {
      next->record.seconds = 0;
      spare_.push_back(next->start);
    }
    spare_.push_back(next->stop);
    finished.push_back(std::move(next->record));
    next = pending_.erase(next);
  }
  return finished;
}

std::vector<Record> DeviceTimer::collect() {
  const std::lock_guard lock(mutex_);
  return take_finished(false);
}

std::vector<Record> DeviceTimer::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  return take_finished(true);
}

DeviceTimer::Backlog DeviceTimer::backlog() {
  const std::lock_guard lock(mutex_);
  Backlog backlog;
  for (const Pending& pending : pending_) {
    if (pending.record.kind == Activity::Kind::kernel && backlog.kernels++ == 0)
      backlog.oldest = pending.record.label;
  }
  return backlog;
}

}  // namespace weft::detail
