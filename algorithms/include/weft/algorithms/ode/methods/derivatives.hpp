// Derivatives of the right-hand side, from differences.
//
// A Rosenbrock method loses its order with the Jacobian's accuracy, so each derivative is that of a parabola
// through three values, which is exact for kinetics of second order. They lie on one side, since the other
// may be outside the function's domain.
#pragma once

#include <weft/algorithms/ode/methods/small_matrix.hpp>
#include <weft/algorithms/ode/system.hpp>

namespace weft::detail::odes {

// The spacing, over the size of the variable: near the cube root of epsilon.
template <class T>
inline constexpr T relative_spacing = sizeof(T) == 4 ? T(0x1p-9) : T(0x1p-18);

// The slope at the first of three values, times their spacing.
template <class T>
WEFT_INLINE T first_difference(T here, T next, T last) {
  return 2 * (next - here) - T(0.5) * (last - here);
}

// Sets the matrix to `factor` times the Jacobian.
template <class System, class State, class T, int N>
WEFT_INLINE void difference_jacobian(SmallMatrix<T, N>& matrix, T factor, const System& system,
                                     const State& s, const Vec<T, N>& slope, T length) {
  constexpr T relative = relative_spacing<T>, smallest = sizeof(T) == 4 ? T(1e-25) : T(1e-150);
  // Below abstol / reltol the user does not care for a component's digits, nor about a change of abstol.
  const T least = greater(system.plan.abstol * lesser(relative / system.plan.reltol, T(1)), smallest);
  for_unknowns<N>(0, [&](int j) WEFT_DETAIL_PART {
    const T x = s.u[j], size = weft::fabs(weft::select(x == 0, length * slope[j], x));
    const T wanted = greater(relative * size, least);
    Vec<T, N> u{}, next{}, last{};
    set(u, s.u);
    u[j] = x + weft::select(x < 0, -wanted, wanted);
    const T spacing = u[j] - x;
    system.slope_at(next, u, s.parameters, s.time);
    u[j] += spacing;
    system.slope_at(last, u, s.parameters, s.time);
    const T scale = factor / spacing;
    for_unknowns<N>(0, [&](int i) WEFT_DETAIL_PART {
      matrix.at[j][i] = scale * first_difference(slope[i], next[i], last[i]);
    });
  });
}

// The step's length times the derivative by the kernel's clock, from times within the step.
template <class System, class State, class T, int N>
WEFT_INLINE void difference_in_time(Vec<T, N>& change, const System& system, const State& s,
                                    const Vec<T, N>& slope, T reached) {
  // Times are rounded in proportion to their size, and the function is smooth over the step at least.
  const T length = reached - s.time;
  const T wanted = relative_spacing<T> * weft::sqrt(length) * weft::sqrt(greater(weft::fabs(s.time), length));
  const T later = s.time + lesser(wanted, T(0.5) * length), spacing = later - s.time;
  Vec<T, N> next{}, last{};
  system.slope_at(next, s.u, s.parameters, later);
  system.slope_at(last, s.u, s.parameters, lesser(later + spacing, reached));
  const T scale = length / weft::select(spacing > 0, spacing, T(1));
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) change[i] = scale * first_difference(slope[i], next[i], last[i]);
}

}  // namespace weft::detail::odes
