// WEFT_MONITOR: the load of each core and GPU, and the kernel that is running.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../system_facts.hpp"

namespace weft::detail {

struct MonitorReading {
  struct Core {
    int number;
    std::optional<double> load;  // from 0 to 1
  };
  struct Gpu {
    int number = 0;
    std::string name{};
    std::optional<double> load{};
    // In bytes. The total is 0 for a GPU that the program has not used, since asking would take memory on it.
    double own = 0, used = 0, total = 0;
    std::string kernel{};
    int queued = 0;
  };

  // What the program is doing.
  long long launches = 0;
  std::string kernel{};  // on the host
  double kernel_seconds = 0;
  std::string last_kernel{};
  std::string region{};
  std::vector<Gpu> gpus{};
  bool ended = false;

  // What the machine is doing.
  int rank = -1;
  double seconds = 0;
  double process_load = 0;  // in cores
  std::vector<Core> cores{};
  os::Memory memory{};
};

// A single line for a log.
std::string monitor_line(const MonitorReading& reading);
// At most `rows` lines of at most `columns` characters.
std::vector<std::string> monitor_panel(const MonitorReading& reading, int rows, int columns);

// Keeps the last lines of the terminal out of its scrolling, so that the program's own output stays whole
// above them. They are given back too if a signal that the program does not handle ends or suspends it.
void show_at_bottom(const std::vector<std::string>& lines);
void clear_bottom() noexcept;

// For one thread at a time.
class Monitor {
 public:
  explicit Monitor(double origin);

  // Whether it is time to `show` again.
  bool due() const;
  // Adds the machine's part to a reading, and shows it. The last, `ended`, has the whole run's averages.
  void show(MonitorReading reading);

 private:
  struct Sample {
    double time;
    double process_seconds;
    std::vector<os::CoreTicks> ticks;
  };
  static Sample sample();

  double origin_;
  bool terminal_;
  Sample first_, previous_;
  double next_time_;
};

}  // namespace weft::detail
