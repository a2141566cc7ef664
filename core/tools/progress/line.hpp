// The text of a progress bar.
#pragma once

#include <string>
#include <string_view>
#include <weft/core/index.hpp>

namespace weft::detail {

struct ProgressReading {
  std::string_view label;
  Index done;
  Index total;
  double seconds;
  double rate;  // per second, lately; 0 where nothing is known
  bool last;
};

// One line of at most `columns` characters. It has no bar if `columns` is 0.
std::string progress_line(const ProgressReading& reading, int columns);

}  // namespace weft::detail
