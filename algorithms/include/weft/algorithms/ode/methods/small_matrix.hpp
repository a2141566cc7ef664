// Solving a trajectory's linear systems, by elimination with partial pivoting.
#pragma once

#include <cstdint>
#include <utility>
#include <weft/core/values/pack/lanes.hpp>
#include <weft/core/values/vec.hpp>

namespace weft::detail::odes {

// Up to so many unknowns all loops are written out, so that trajectories run side by side in vector lanes.
// The code grows as the cube.
inline constexpr int most_unrolled = 10;

template <class Body, int... I>
WEFT_INLINE void for_written_out(int first, const Body& body, std::integer_sequence<int, I...> /*all*/) {
  ((I >= first ? body(I) : void()), ...);
}

// Calls body(i) for i from `first` to N - 1. A pragma would not unroll loops whose bounds depend on each
// other before the compiler tries to vectorise.
template <int N, class Body>
WEFT_INLINE void for_unknowns(int first, const Body& body) {
  if constexpr (N <= most_unrolled) {
    for_written_out(first, body, std::make_integer_sequence<int, N>{});
  } else {
    for (int i = first; i < N; ++i) body(i);
  }
}

template <class T, int N>
struct SmallMatrix {
  // By columns. After `factor`: the multipliers, and from the diagonal up U, with the diagonal inverted.
  T at[N][N];
  // The row that changed places with each. A T, so that comparing it gives a mask as wide as the values.
  T pivots[N];

  WEFT_INLINE void factor() {
    for_unknowns<N>(0, [&](int k) WEFT_DETAIL_PART {
      T largest = weft::fabs(at[k][k]), pivot = static_cast<T>(k);
      for_unknowns<N>(k + 1, [&](int i) WEFT_DETAIL_PART {
        const bool larger = weft::fabs(at[k][i]) > largest;
        pivot = weft::select(larger, static_cast<T>(i), pivot);
        largest = weft::select(larger, weft::fabs(at[k][i]), largest);
      });
      pivots[k] = pivot;
      exchange(at[k], k);
      const T inverse = at[k][k] = 1 / at[k][k];
      for_unknowns<N>(k + 1, [&](int i) WEFT_DETAIL_PART { at[k][i] *= inverse; });
      for_unknowns<N>(k + 1, [&](int j) WEFT_DETAIL_PART { eliminate(at[j], k); });
    });
  }

  // Replaces the right-hand side by the solution. A singular matrix gives values that are not finite.
  WEFT_INLINE void solve(Vec<T, N>& b) const {
    T(&x)[N] = b.elements;
    for_unknowns<N>(0, [&](int k) WEFT_DETAIL_PART { eliminate(x, k); });
    for_unknowns<N>(0, [&](int back) WEFT_DETAIL_PART {
      const int k = N - 1 - back;
      const T known = x[k] *= at[k][k];
      for_unknowns<N>(back + 1,
                      [&](int up) WEFT_DETAIL_PART { x[up - back - 1] -= at[k][up - back - 1] * known; });
    });
  }

 private:
  WEFT_INLINE void eliminate(T (&column)[N], int k) const {
    exchange(column, k);
    const T top = column[k];
    for_unknowns<N>(k + 1, [&](int i) WEFT_DETAIL_PART { column[i] -= at[k][i] * top; });
  }

  WEFT_INLINE void exchange(T (&column)[N], int k) const {
    const T top = column[k];
    if constexpr (N <= most_unrolled) {
      // Each lane has a pivot of its own, so every row below is a candidate. Exchanging the bits that differ
      // takes half the instructions of two selects.
      using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      const Bits old_top = __builtin_bit_cast(Bits, top);
      Bits new_top = old_top;
      for_unknowns<N>(k + 1, [&](int i) WEFT_DETAIL_PART {
        const Bits below = __builtin_bit_cast(Bits, column[i]);
        const Bits differing = (old_top ^ below) & (Bits{0} - Bits{pivots[k] == static_cast<T>(i)});
        column[i] = __builtin_bit_cast(T, below ^ differing);
        new_top ^= differing;
      });
      column[k] = __builtin_bit_cast(T, new_top);
    } else {
      const int row = static_cast<int>(pivots[k]);
      column[k] = column[row];
      column[row] = top;
    }
  }
};

}  // namespace weft::detail::odes
