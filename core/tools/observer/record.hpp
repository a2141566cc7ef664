// One finished activity, as the profile and the trace receive it.
#pragma once

#include <string>
#include <weft/runtime/observer.hpp>

namespace weft::detail {

struct Record {
  Activity::Kind kind = Activity::Kind::kernel;
  std::string label{};
  Index amount = 0;
  int device = -1;  // -1 is the host
  int source = -1;
  int queue = 0;
  int thread = 0;    // that asked for it, from 1
  double start = 0;  // as display::now()
  double seconds = 0;
  // Of a kernel on the host: its threads, and how long the average and the busiest worked.
  int threads = 1;
  double mean_busy = 0;
  double most_busy = 0;
};

inline std::string place_name(int device) { return device < 0 ? "host" : "device " + std::to_string(device); }

}  // namespace weft::detail
