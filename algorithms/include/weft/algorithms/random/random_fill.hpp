// Arrays of random numbers. Element k, counted with the last index fastest, is the k-th value of its kind
// that a weft::Random with the same seed would draw, whatever the layout, back end or thread count.
#pragma once

#include <weft/algorithms/random/host/fill_kernel.hpp>

namespace weft {

namespace detail::expressions {

template <class Where, class T, int Rank, class Layout, class Distribution>
void fill_random(const char* operation, const Array<T, Rank, Layout>& array, Seed seed,
                 Distribution distribution) {
  require_writable<Array<T>>();
  begin_output(operation, array);
  if (array.empty()) return;
  with_version(device_for<Where>(operation, array), [&](auto version) {
    launch_fill<T, Rank>(version, operation, walk_over(Operand(array)), array.size(), seed, distribution);
  });
}

// Whether a number is within T's range, and for an integer T also whole.
template <class T>
bool holds(AnyNumber number) {
  using Limits = std::numeric_limits<T>;
  return number.value >= static_cast<long double>(Limits::lowest()) &&
         number.value <= static_cast<long double>(Limits::max()) &&
         (!std::is_integral_v<T> || number.value == std::trunc(number.value));
}

// These two throw for numbers that make no sense.
template <class T, class Low, class High>
UniformBetween<T> uniform_between(const View& array, Low low, High high) {
  if (!holds<T>(low) || !holds<T>(high) || !(static_cast<T>(low) < static_cast<T>(high))) {
    reject_numbers(
        "fill_uniform", array, "low and high", low, high,
        "Give ends that the element type can hold, with low below high; high itself is never drawn.");
  }
  return {static_cast<T>(low), static_cast<T>(high)};
}

template <class T>
NormalPair<T> normal_pairs(const View& array, T mean, T deviation) {
  if (!(deviation >= 0 && weft::isfinite(mean) && weft::isfinite(deviation))) {
    reject_numbers("fill_normal", array, "the mean and the deviation", mean, deviation,
                   "Give finite ones, and a deviation of 0 or more.");
  }
  return {mean, deviation};
}

}  // namespace detail::expressions

/// Fills a float or double array from [0, 1), and an integer array from all of its type's values.
template <class Where = Device, detail::AnyOrigin A, class T = typename A::value_type>
void fill_uniform(const A& array, Seed seed) {
  detail::expressions::fill_random<Where>("fill_uniform", detail::base_of(array), seed, detail::Uniform<T>{});
}

/// Fills an array from [low, high). Throws unless the element type holds both, and `low` is the lesser.
template <class Where = Device, detail::AnyOrigin A, detail::Arithmetic Low, detail::Arithmetic High,
          class T = typename A::value_type>
void fill_uniform(const A& array, Seed seed, Low low, High high) {
  using namespace detail::expressions;
  fill_random<Where>("fill_uniform", detail::base_of(array), seed,
                     uniform_between<T>(detail::view_of(array), low, high));
}
WEFT_DETAIL_PLACE_FIRST_WITH_BRACES(fill_uniform, Seed)

/// Fills a float or double array from a normal distribution, with the values of successive `normal_pair`s.
template <class Where = Device, detail::AnyOrigin A, class T = typename A::value_type>
void fill_normal(const A& array, Seed seed, std::type_identity_t<T> mean = 0,
                 std::type_identity_t<T> deviation = 1) {
  using namespace detail::expressions;
  fill_random<Where>("fill_normal", detail::base_of(array), seed,
                     normal_pairs<T>(detail::view_of(array), mean, deviation));
}
WEFT_DETAIL_PLACE_FIRST_WITH_BRACES(fill_normal, Seed)

}  // namespace weft
