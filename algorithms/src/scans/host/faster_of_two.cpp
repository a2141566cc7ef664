#include <algorithm>
#include <chrono>
#include <weft/algorithms/scans/host/faster_of_two.hpp>

namespace weft::detail {
namespace {

// The slower way gets one piece in so many, since the data may change. One that takes four times as long
// then costs a twentieth.
constexpr unsigned pieces_per_trial = 64;

std::int64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

bool FasterOfTwo::start() {
  second_ = (nanoseconds_[1] <= nanoseconds_[0]) != (++pieces_ % pieces_per_trial == 0);
  started_ = nanoseconds_now();
  return second_;
}

void FasterOfTwo::stop() {
  // A time rises by half at most, so that one interrupted piece does not change the choice.
  const std::int64_t taken = nanoseconds_now() - started_;
  std::int64_t& known = nanoseconds_[second_ ? 1 : 0];
  known = known == 0 ? taken : std::min(taken, known + known / 2);
}

}  // namespace weft::detail
