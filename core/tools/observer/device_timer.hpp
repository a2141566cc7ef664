// Times work on one device with pairs of events, which are read later so that the queues never stall.
#pragma once

#include <list>
#include <mutex>
#include <vector>

#include "record.hpp"

namespace weft::detail {

// Any thread may call it. A driver's failure costs a measurement and is not thrown: the program's own next
// call will meet it.
class DeviceTimer {
 public:
  DeviceTimer(Driver& driver, int device) : driver_(driver), device_(device) {}

  // Marks the stream. Empty if the driver has no timed events, or after `close`.
  std::optional<DriverEvent> start(Stream stream);
  // Marks the stream again, and keeps the record, whose `start` is when it was queued, until its work is
  // done. Returns some that are.
  std::vector<Record> stop(Stream stream, DriverEvent started, Record record);

  // The records whose work is done, with the device's times on the host's clock.
  std::vector<Record> collect();
  // Waits for all, and makes no call to the driver afterwards.
  std::vector<Record> close();

  // The label of the oldest kernel that was unfinished at the last `collect`, and how many there were.
  struct Backlog {
    std::string oldest;
    int kernels = 0;
  };
  Backlog backlog();

 private:
  struct Pending {
    Record record;
    DriverEvent start, stop;
  };

  std::optional<DriverEvent> mark(Stream stream);
  std::vector<Record> take_finished(bool wait);
  void read_times(Pending& pending);

  Driver& driver_;
  const int device_;
  std::mutex mutex_;
  bool closed_ = false;
  unsigned stops_ = 0;
  std::list<Pending> pending_;
  std::vector<DriverEvent> spare_;
  // A finished event, and its time on the host's clock.
  std::optional<DriverEvent> anchor_;
  double anchor_time_ = 0;
};

}  // namespace weft::detail
