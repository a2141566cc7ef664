// The parts of ode::solve that are compiled once: checks, names and batches.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ostream>
#include <string>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/ode/ensemble.hpp>
#include <weft/algorithms/ode/options.hpp>
#include <weft/core/error.hpp>
#include <weft/progress.hpp>

namespace weft::ode {

const char* to_string(Status status) {
  switch (status) {
    case Status::ok:
      return "ok";
    case Status::too_many_steps:
      return "too many steps";
    case Status::step_too_small:
      return "step too small";
    case Status::not_finite:
      return "not finite";
    case Status::stopped:
      return "stopped";
    case Status::crossings_pile_up:
      return "crossings pile up";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& out, Status status) { return out << to_string(status); }

}  // namespace weft::ode

namespace weft::detail {
namespace {

constexpr Index most_steps = std::numeric_limits<std::int32_t>::max() - 1;

template <class Number>
std::string text(Number value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

template <class Number>
[[noreturn]] void refuse(const std::string& option, Number value, const std::string& remedy) {
  throw Error("ode::solve: " + option + " is " + text(value) + "; " + remedy);
}

template <class T>
void check_magnitude(const char* option, T value, const char* remedy) {
  if (!(value >= 0) || std::isinf(value)) refuse(option, value, remedy);
}

template <class T>
void check_save_times(const ode::Options<T>& options, T direction) {
  const std::vector<T>& times = options.save_at;
  if (times.size() > std::size_t{most_steps})
    refuse("the length of save_at", times.size(), "save fewer times");
  for (std::size_t k = 0; k < times.size(); ++k) {
    const auto name = [](std::size_t at) { return "save_at[" + text(at) + "]"; };
    if (!(direction * times[k] >= direction * options.t0 && direction * times[k] <= direction * options.t1)) {
      refuse(name(k), times[k], "it must lie from t0 = " + text(options.t0) + " to t1 = " + text(options.t1));
    }
    if (k > 0 && direction * times[k] < direction * times[k - 1]) {
      refuse(name(k), times[k], "it follows " + text(times[k - 1]) + ", so sort the times from t0 to t1");
    }
  }
}

template <class T>
void check_adaptive(const ode::Options<T>& options) {
  constexpr T epsilon = std::numeric_limits<T>::epsilon();
  if (options.abstol == 0 && options.reltol < epsilon) {
    refuse("reltol", options.reltol,
           "with abstol 0 no step can meet less than " + text(epsilon) + ", so raise one of them");
  }
  if (options.dtmin > options.dtmax)
    refuse("dtmin", options.dtmin, "it must not exceed dtmax = " + text(options.dtmax));
}

template <class T>
void check_noise(const ode::Options<T>& options) {
  if (options.dt == 0) refuse("dt", options.dt, "with Noise every step has that length, so set it");
  if (options.t1 < options.t0)
    refuse("t1", options.t1,
           "with Noise time runs forwards, so it must not precede t0 = " + text(options.t0));
  if (options.dt < options.dtmin || options.dt > options.dtmax)
    refuse("dt", options.dt, "with Noise every step has that length, so leave out dtmin and dtmax");
}

template <class T>
std::int32_t count_fixed_steps(const ode::Options<T>& options) {
  if (options.dt == 0)
    refuse("dt", options.dt, "a fixed step needs a length, so set dt or leave adaptive true");
  const double span = std::abs(double{options.t1} - double{options.t0});
  const double rounding = double{std::numeric_limits<T>::epsilon()} *
                          double{std::max(std::abs(options.t0), std::abs(options.t1))};
  const double dt = options.dt;
  if (dt < 4 * rounding) {
    refuse("dt", options.dt,
           "times this large cannot resolve less than " + text(static_cast<T>(4 * rounding)) +
               ", so use a longer step or double");
  }
  // What only the rounding of t0, t1 and dt leaves over is not worth a step of its own.
  const double count = std::max(1.0, std::ceil((span - 2 * rounding) / dt));
  if (count > static_cast<double>(options.max_steps)) {
    refuse("dt", options.dt,
           "that makes " + text(static_cast<Index>(count)) +
               " steps, so raise it or max_steps = " + text(options.max_steps));
  }
  return static_cast<std::int32_t>(count);
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

template <class T>
OdePlan<T> plan_ode(const ode::Options<T>& options, bool has_noise) {
  if (!std::isfinite(options.t0)) refuse("t0", options.t0, "it must be finite");
  if (!std::isfinite(options.t1)) refuse("t1", options.t1, "it must be finite");
  if (!std::isfinite(options.t1 - options.t0)) refuse("t1 - t0", options.t1 - options.t0, "rescale time");
  check_magnitude("dt", options.dt, "it is a finite magnitude, and t1 < t0 is what runs backwards");
  check_magnitude("abstol", options.abstol, "it must be finite and not negative");
  check_magnitude("reltol", options.reltol, "it must be finite and not negative");
  check_magnitude("dtmin", options.dtmin, "it must be finite and not negative");
  if (!(options.dtmax > 0)) refuse("dtmax", options.dtmax, "it must be positive");
  if (options.max_steps < 1 || options.max_steps > most_steps) {
    refuse("max_steps", options.max_steps, "it must be from 1 to " + text(most_steps));
  }
  const T direction = options.t1 < options.t0 ? -1 : 1;
  if (has_noise) check_noise(options);
  check_save_times(options, direction);
  const bool adaptive = options.adaptive && !has_noise;
  if (adaptive) check_adaptive(options);

  // Neither the scale of an error nor a step may be zero, even where the state or the time is.
  constexpr T least = std::numeric_limits<T>::min();
  return {.direction = direction,
          .begin = direction * options.t0,
          .end = direction * options.t1,
          .dt = options.dt,
          .dtmin = std::max(options.dtmin, least),
          .dtmax = options.dtmax,
          .abstol = std::max(options.abstol, least),
          .reltol = options.reltol,
          .max_steps = static_cast<std::int32_t>(options.max_steps),
          .fixed_steps = adaptive ? 0 : count_fixed_steps(options)};
}

template OdePlan<float> plan_ode(const ode::Options<float>& options, bool has_noise);
template OdePlan<double> plan_ode(const ode::Options<double>& options, bool has_noise);

Index ensemble_size(EnsembleInput starts, EnsembleInput parameters) {
  if (starts.label == nullptr) return parameters.count;
  if (parameters.label != nullptr && parameters.count != starts.count) {
    const auto describe = [](EnsembleInput input, const char* what) {
      return text(input.count) + what + (input.label->empty() ? "" : " in '" + *input.label + "'");
    };
    throw ShapeMismatch("ode::solve: there are " + describe(starts, " starts") + " but " +
                        describe(parameters, " parameters") +
                        "; give one of each per trajectory, or one value for all");
  }
  return starts.count;
}

// The first batch just fills the machine.
EnsembleBatches::EnsembleBatches(Device device, Index count, Progress* progress)
    : device_(device), count_(count), progress_(progress), size_(count) {
  if (progress != nullptr && progress->shown()) size_ = items_to_fill(device);
}

bool EnsembleBatches::next() {
  if (progress_ != nullptr && end_ > begin_) progress_->advance(device_, end_ - begin_);
  if (end_ == count_) return false;
  if (end_ > begin_) {
    // Every batch ends with part of the machine idle, so they grow until they last a good part of a second.
    current_queue(device_).wait();
    const double took = seconds_now() - started_;
    if (size_ < count_ / 2) size_ *= took < 0.025 ? 4 : took < 0.2 ? 2 : 1;
  }
  started_ = seconds_now();
  begin_ = end_;
  end_ += std::min(size_, count_ - end_);
  return true;
}

}  // namespace weft::detail
