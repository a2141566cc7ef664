// The profile, the trace and the monitor of one process, from its start to its exit.
#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "../display/terminal.hpp"
#include "../monitor/monitor.hpp"
#include "../profile/profile.hpp"
#include "../trace/trace.hpp"
#include "device_timer.hpp"

namespace weft::detail {

// An activity that has begun and not ended.
class Observation {
 public:
  Record record;
  // For a kernel on the host: how long each thread has worked, and how many shared the kernel.
  std::vector<double> busy;
  std::atomic<int> worker_count{0};
  // Its start and length, where they are not those of the calls that begin and end it.
  std::optional<std::pair<double, double>> past;
  // For work on a device's queue.
  DeviceTimer* timer = nullptr;
  std::optional<DriverEvent> started;
  Stream stream{};
  bool has_span = false;
  // The session's list of those that are open, the newest first.
  Observation* older = nullptr;
  Observation* newer = nullptr;
};

// Any thread may call it, also after it has ended.
class Session {
 public:
  // Reads the environment, and throws for a value that makes no sense or a trace that cannot be written.
  explicit Session(double origin);

  bool records() const { return profile_ || trace_ || monitor_; }
  // Null where the host is the one device. Until this is called the session leaves the driver alone.
  void attach(Driver* driver, int device_count);

  void begin(Observation& observation);
  void end(Observation& observation);
  void note_not_deferred(std::string reason);

  // Comes before the GPU runtime unloads: waits for the devices' times, and ends the monitor.
  void leave_devices();
  // Prints the profile and closes the trace.
  void finish();

 private:
  struct Gpu {
    Gpu(Driver& driver, int device) : number(device), timer(driver, device) {}
    int number;
    DeviceTimer timer;
    std::atomic<bool> used{false};
  };

  Gpu* gpu(int number);
  void keep(const Record& record);
  void keep(const std::vector<Record>& records);
  void tick();
  MonitorReading reading();
  bool usable_at_exit();

  const double origin_;
  std::optional<Profile> profile_;
  std::optional<Trace> trace_;
  std::optional<Monitor> monitor_;
  display::Ticker ticker_;

  // These do not change once `driver_` is set.
  std::atomic<Driver*> driver_{nullptr};
  std::list<Gpu> gpus_;

  // Only the thread that exits uses these.
  bool left_devices_ = false;
  std::vector<ProfiledDevice> profiled_gpus_;

  std::mutex mutex_;  // for the profile, the trace and what follows
  bool finished_ = false;
  Observation* newest_ = nullptr;
  long long launches_ = 0;
  std::string last_kernel_;
  std::vector<std::string> not_deferred_;
};

}  // namespace weft::detail
