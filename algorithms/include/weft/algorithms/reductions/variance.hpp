// The variance in one pass. Sums are taken about a shift that lies among the values, so that their distance
// from zero costs no accuracy. A few values are summed about the first of them, which needs no division, and
// more about their mean.
#pragma once

#include <weft/algorithms/reductions/reducers.hpp>

namespace weft::detail::expressions {

// Summing n values about the first can lose a factor of n in accuracy.
inline constexpr int most_values_about_first = 128;

// The sums of some numbers' distances from a shift, and of the squares of those.
template <class Real>
struct Moments {
  Real shift, sum, squares;

  // Spelled out, so that no compiler chooses what to fuse. Without the instruction, a call of libm is too
  // slow.
  WEFT_INLINE static Real times_plus(Real a, Real b, Real c) {
#if defined(__FMA__) || defined(__FP_FAST_FMA) || !defined(__x86_64__)
    return weft::fma(a, b, c);
#else
    return WEFT_ON_DEVICE_ELSE(weft::fma(a, b, c), a * b + c);
#endif
  }

  WEFT_INLINE Moments with(Real value) const {
    const Real distance = value - shift;
    return {shift, sum + distance, times_plus(distance, distance, squares)};
  }

  // With `count` more numbers, whose shift is so far from this one.
  WEFT_INLINE Moments with(const Moments& more, Real count, Real distance) const {
    const Real slope = times_plus(count, distance, more.sum + more.sum);
    return {shift, times_plus(count, distance, sum + more.sum),
            times_plus(distance, slope, squares + more.squares)};
  }

  // Of `count` numbers. The sum keeps what the mean loses to rounding.
  WEFT_INLINE Moments about_mean(Real count) const {
    const Real mean = shift + sum / count;
    return Moments{mean, 0, 0}.with(*this, count, shift - mean);
  }

  WEFT_INLINE Real variance(Real count) const {
    if (!weft::isfinite(shift) || !weft::isfinite(sum)) return static_cast<Real>(__builtin_nan(""));
    if (!weft::isfinite(squares)) return static_cast<Real>(cpu_math::infinity<double>);
    return weft::max(times_plus(-sum / count, sum, squares), Real{0}) / count;
  }
};

template <class T>
inline constexpr int component_count = static_cast<int>(sizeof(T) / sizeof(Component<T>));

template <class T>
struct Variance {
  static_assert(std::is_arithmetic_v<Component<T>>,
                "variance takes real or complex numbers, or a weft::Vec of real ones.");
  using Real = std::common_type_t<Component<T>, double>;
  static constexpr int parts = component_count<T>;
  struct State {
    Real count;
    Vec<Moments<Real>, parts> of;
  };
  using Result = std::conditional_t<is_complex<T>, Component<T>, Fractional<T>>;
  static constexpr bool needs_values = true, needs_positions = false, is_compound = true,
                        changes_state = true;

  // The same numbers have a State for each shift, so the checked back end cannot compare two.
  static constexpr bool has_many_forms = true;

  WEFT_INLINE static State identity() { return {}; }

  WEFT_INLINE static State lift(const T& value, Index /*position*/) {
    State state{1, {}};
    if constexpr (is_complex<T>) {
      state.of[0].shift = value.real();
      state.of[1].shift = value.imag();
    } else if constexpr (is_vec<T>) {
      for (int k = 0; k < parts; ++k) state.of[k].shift = static_cast<Real>(value[k]);
    } else {
      state.of[0].shift = static_cast<Real>(value);
    }
    return state;
  }

  // Neither may be empty.
  WEFT_INLINE static Moments<Real> joined(const Moments<Real>& a, Real in_a, const Moments<Real>& b,
                                          Real in_b) {
    const Moments<Real> both = a.with(b, in_b, b.shift - a.shift);
    return in_a + in_b > most_values_about_first ? both.about_mean(in_a + in_b) : both;
  }

  WEFT_INLINE State operator()(const State& a, const State& b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    State both{a.count + b.count, {}};
    for (int k = 0; k < parts; ++k) both.of[k] = joined(a.of[k], a.count, b.of[k], b.count);
    return both;
  }

  WEFT_INLINE static Result finish(const State& state, Line /*line*/) {
    if constexpr (is_vec<T>) {
      Result result{};
      for (int k = 0; k < parts; ++k)
        result[k] = static_cast<Component<Result>>(state.of[k].variance(state.count));
      return result;
    } else {
      Real total = state.of[0].variance(state.count);
      if constexpr (is_complex<T>) total += state.of[1].variance(state.count);
      return static_cast<Result>(total);
    }
  }
};

}  // namespace weft::detail::expressions
