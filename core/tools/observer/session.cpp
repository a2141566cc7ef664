#include "session.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <weft/core/error.hpp>
#include <weft/core/values/float_mode.hpp>

#include "../doctor/build.hpp"

namespace weft::detail {

using Kind = Activity::Kind;

Session::Session(double origin) : origin_(origin) {
  if (display::read_switch("WEFT_PROFILE").value_or(false)) profile_.emplace();
  if (display::read_switch("WEFT_MONITOR").value_or(false)) monitor_.emplace(origin);
  display::read_switch("WEFT_PROGRESS");  // a bad value is better met now than at the first bar
  const char* const variable = std::getenv("WEFT_TRACE");
  const std::string_view pattern = variable != nullptr ? variable : "";
  if (pattern == "1")
    throw Error("WEFT_TRACE is '1', but it names a file. Set it to one such as trace.json, or unset it.");
  if (!pattern.empty() && pattern != "0")
    trace_.emplace(trace_path(pattern, os::rank(), getpid()), os::rank(), origin);
  if (trace_ || monitor_) ticker_.start(0.25, [](void* self) { static_cast<Session*>(self)->tick(); }, this);
}

void Session::attach(Driver* driver, int device_count) {
  if (driver == nullptr) return;
  for (int number = 0; number < device_count; ++number) gpus_.emplace_back(*driver, number);
  driver_ = driver;
}

Session::Gpu* Session::gpu(int number) {
  if (number < 0 || driver_ == nullptr) return nullptr;
  for (Gpu& candidate : gpus_) {
    if (candidate.number == number) return &candidate;
  }
  return nullptr;
}

void Session::begin(Observation& observation) {
  Record& record = observation.record;
  if (Gpu* const target = gpu(record.device)) target->used = true;
  Gpu* const owner = record.queue != 0 ? gpu(observation.stream.device) : nullptr;
  record.start = display::now();
  if (owner != nullptr) {
    observation.timer = &owner->timer;
    observation.started = owner->timer.start(observation.stream);
  }
  const std::lock_guard lock(mutex_);
  observation.older = newest_;
  if (newest_ != nullptr) newest_->newer = &observation;
  newest_ = &observation;
  if (monitor_ && record.kind == Kind::kernel) {
    ++launches_;
    last_kernel_ = record.label;
  }
}

void Session::end(Observation& observation) {
  const double now = display::now();
  Record& record = observation.record;
  {
    const std::lock_guard lock(mutex_);
    if (observation.older != nullptr) observation.older->newer = observation.newer;
    (observation.newer != nullptr ? observation.newer->older : newest_) = observation.older;
    record.seconds = now - record.start;
    if (observation.past) std::tie(record.start, record.seconds) = *observation.past;
    if (const int worker_count = observation.worker_count; worker_count > 0) {
      record.threads = worker_count;
      for (const double seconds : observation.busy) {
        record.mean_busy += seconds / worker_count;
        record.most_busy = std::max(record.most_busy, seconds);
      }
    }
    if (!observation.started) return keep(record);
  }
  keep(observation.timer->stop(observation.stream, *observation.started, std::move(record)));
}

void Session::keep(const Record& record) {
  if (finished_) return;
  if (profile_) profile_->add(record);
  if (trace_) trace_->add(record);
}

void Session::keep(const std::vector<Record>& records) {
  if (records.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const Record& record : records) keep(record);
}

void Session::tick() {
  if (driver_ != nullptr) {
    for (Gpu& each : gpus_) keep(each.timer.collect());
  }
  if (trace_) {
    const std::lock_guard lock(mutex_);
    trace_->flush();
  }
  if (monitor_ && monitor_->due()) monitor_->show(reading());
}

MonitorReading Session::reading() {
  MonitorReading reading;
  if (Driver* const driver = driver_) {
    for (Gpu& each : gpus_) {
      const DeviceTimer::Backlog backlog = each.timer.backlog();
      MonitorReading::Gpu shown{.number = each.number, .kernel = backlog.oldest, .queued = backlog.kernels};
      try {
        shown.name = driver->device_name(each.number);
        shown.load = driver->load(each.number);
        if (each.used) {
          const MemoryInfo memory = memory_info(device(each.number));
          shown.own = static_cast<double>(memory.live);
          shown.used = static_cast<double>(memory.live + memory.cached + memory.others);
          shown.total = static_cast<double>(memory.total);
        }
      } catch (const Error&) {
        // The figures of a lost device stay unknown.
      }
      reading.gpus.push_back(shown);
    }
  }
  const std::lock_guard lock(mutex_);
  reading.launches = launches_;
  reading.last_kernel = last_kernel_;
  for (const Observation* open = newest_; open != nullptr; open = open->older) {
    const Record& record = open->record;
    if (record.kind == Kind::region && reading.region.empty()) reading.region = record.label;
    if (record.kind != Kind::kernel) continue;
    if (record.device < 0) {
      reading.kernel = record.label;
      reading.kernel_seconds = display::now() - record.start;
    }
    // A device without timed events runs its kernel inside the launch.
    for (MonitorReading::Gpu& shown : reading.gpus) {
      if (shown.number == record.device && shown.queued++ == 0) shown.kernel = record.label;
    }
  }
  return reading;
}

void Session::note_not_deferred(std::string reason) {
  constexpr std::size_t most_shown = 4;
  const std::lock_guard lock(mutex_);
  if (!finished_ && not_deferred_.size() < most_shown && std::ranges::count(not_deferred_, reason) == 0)
    not_deferred_.push_back(std::move(reason));
}

// A signal handler that calls exit may have interrupted this very thread while it held the lock.
bool Session::usable_at_exit() {
  for (int attempt = 0; attempt < 2000; ++attempt, display::sleep_for(1e-3)) {
    if (!mutex_.try_lock()) continue;
    mutex_.unlock();
    return true;
  }
  clear_bottom();
  return false;
}

void Session::leave_devices() {
  if (left_devices_ || !usable_at_exit()) return;
  left_devices_ = true;
  ticker_.stop();
  if (driver_ != nullptr) {
    for (Gpu& each : gpus_) {
      keep(each.timer.close());
      if (!each.used || !profile_) continue;
      const Device used = device(each.number);
      profiled_gpus_.push_back({each.number, place_name(each.number), pool_statistics(used)});
      try {
        profiled_gpus_.back().name = used.name();
      } catch (const Error&) {
        // The number will do for a lost device.
      }
    }
  }
  if (!monitor_) return;
  MonitorReading last = reading();
  last.ended = true;
  std::fflush(stdout);
  monitor_->show(last);
}

void Session::finish() {
  const FloatModeScope plain_mode;
  leave_devices();
  if (!left_devices_) return;
  const double now = display::now();
  {
    const std::lock_guard lock(mutex_);
    for (const Observation* open = newest_; open != nullptr; open = open->older) {
      if (open->record.kind != Kind::region) continue;
      Record region = open->record;
      region.seconds = now - region.start;
      keep(region);
    }
    finished_ = true;
    if (trace_) trace_->close();
  }
  if (!profile_) return;

  ProfileSummary summary = profile_->summary();
  summary.run = now - origin_;
  summary.backend = backend_runtime().name;
  summary.rank = os::rank();
  summary.has_devices = backend_runtime().driver != nullptr;
  summary.host_threads = host_thread_count();
  summary.processor_seconds = os::process_seconds();
  summary.cores = static_cast<double>(os::allowed_cores().size());
  if (const double quota = os::cgroup_limits().cores; quota > 0)
    summary.cores = std::min(summary.cores, quota);
  summary.slow_build = slow_build_finding();
  summary.not_deferred = not_deferred_;
  summary.devices = profiled_gpus_;
  // Without rows, WEFT_DEVICE may be why, and the pool would throw for it too.
  summary.devices.push_back(
      {-1, Device().name(), summary.rows.empty() ? PoolStatistics() : pool_statistics(host())});
  std::fflush(stdout);
  display::print(profile_report(summary));
}

}  // namespace weft::detail
