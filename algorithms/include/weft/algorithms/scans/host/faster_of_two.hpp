// Chooses by the clock between two ways of doing equal pieces of work, with the same results.
#pragma once

#include <cstdint>

namespace weft::detail {

class FasterOfTwo {
 public:
  // Whether the next piece should go the second way. `stop` follows the piece.
  bool start();
  void stop();

 private:
  std::int64_t started_ = 0, nanoseconds_[2] = {};
  unsigned pieces_ = 0;
  bool second_ = false;
};

}  // namespace weft::detail
