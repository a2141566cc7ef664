// What ode::solve is asked, and how a trajectory can end.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <vector>
#include <weft/core/index.hpp>

namespace weft {
class Progress;
}

namespace weft::ode {

enum class Status : std::uint8_t {
  ok,
  too_many_steps,    ///< it tried `max_steps` steps; the system may need `Stiff`
  step_too_small,    ///< the tolerance needs a step below `dtmin` or the precision of t, as at a pole
  not_finite,        ///< the state or its slope is NaN or infinite, however short the step
  stopped,           ///< a crossing's `bounce` returned false
  crossings_pile_up  ///< bounces became too small to tell apart, as those of a ball that comes to rest
};

/// Such as "too many steps".
const char* to_string(Status status);
std::ostream& operator<<(std::ostream& out, Status status);

template <class T>
struct Options {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "ode::solve works in float or double.");

  T t0 = 0;
  /// Before `t0`, time runs backwards.
  T t1 = 1;
  /// The magnitude of the first step, or of every step if not `adaptive`. 0 lets each trajectory choose.
  T dt = 0;
  /// A step passes if the root mean square of error / (abstol + reltol |u|) over the components is at most 1.
  T abstol = T(1e-6);
  T reltol = T(1e-3);
  /// The times to report, in order from `t0` to `t1`, both allowed. Empty stands for `t1` alone.
  std::vector<T> save_at = {};
  bool adaptive = true;
  /// The most steps that one trajectory may try, rejected ones included.
  Index max_steps = 1'000'000;
  /// Bounds on the magnitude of an adaptive step. The last step may be shorter than `dtmin`.
  T dtmin = 0;
  T dtmax = T(__builtin_huge_val());
  /// A bar to advance by one for each trajectory that ends.
  Progress* progress = nullptr;
};

}  // namespace weft::ode

namespace weft::detail {

// Checked options, as the kernel needs them. Its clock always runs forwards: it reads `direction` times t.
template <class T>
struct OdePlan {
  T direction, begin, end;
  T dt, dtmin, dtmax;
  T abstol, reltol;
  std::int32_t max_steps;
  std::int32_t fixed_steps;  // how many there are, or 0 if they adapt
};

// Throws weft::Error for options that make no sense.
template <class T>
OdePlan<T> plan_ode(const ode::Options<T>& options, bool has_noise);

}  // namespace weft::detail
