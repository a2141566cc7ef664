// weft's names as the loops that a careful user of OpenMP writes: `parallel for` outside, `simd` inside, raw
// pointers, and the standard library's math. With PEER_IS_SERIAL they are plain loops, to check answers by.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "harness/buffer.hpp"
#include "peers/as_weft.hpp"

#ifdef PEER_IS_SERIAL
#define PEER_OMP(...)
#else
#define PEER_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define PEER_OMP(...) PEER_PRAGMA(omp __VA_ARGS__)
#endif

// A nest over `range` around a statement that uses the names i, j and k, as far as its rank goes.
#define PEER_NEST(statement_1, statement_2, statement_3, ...)                                \
  const auto i0 = static_cast<I>(range.first[0]), i1 = static_cast<I>(range.last[0]);        \
  if constexpr (Rank == 1) {                                                                 \
    PEER_OMP(parallel for simd schedule(static) firstprivate(kernel) __VA_ARGS__)            \
    for (I i = i0; i < i1; ++i) statement_1;                                                 \
  } else if constexpr (Rank == 2) {                                                          \
    const auto j0 = static_cast<I>(range.first[1]), j1 = static_cast<I>(range.last[1]);      \
    PEER_OMP(parallel for schedule(static) firstprivate(kernel, j0, j1) __VA_ARGS__)         \
    for (I i = i0; i < i1; ++i) {                                                            \
      PEER_OMP(simd __VA_ARGS__)                                                             \
      for (I j = j0; j < j1; ++j) statement_2;                                               \
    }                                                                                        \
  } else {                                                                                   \
    const auto j0 = static_cast<I>(range.first[1]), j1 = static_cast<I>(range.last[1]);      \
    const auto k0 = static_cast<I>(range.first[2]), k1 = static_cast<I>(range.last[2]);      \
    PEER_OMP(parallel for schedule(static) firstprivate(kernel, j0, j1, k0, k1) __VA_ARGS__) \
    for (I i = i0; i < i1; ++i) {                                                            \
      for (I j = j0; j < j1; ++j) {                                                          \
        PEER_OMP(simd __VA_ARGS__)                                                           \
        for (I k = k0; k < k1; ++k) statement_3;                                             \
      }                                                                                      \
    }                                                                                        \
  }

namespace weft {

using std::abs, std::cos, std::erf, std::exp, std::floor, std::log, std::pow, std::sin, std::sqrt, std::tanh;

inline constexpr struct Min {
  template <class T>
  T operator()(T a, T b) const {
    return b < a ? b : a;
  }
} min;
inline constexpr struct Max {
  template <class T>
  T operator()(T a, T b) const {
    return b > a ? b : a;
  }
} max;

template <class T, int Rank = 1>
class Array {
 public:
  template <class... Extents>
  Array(const char* /*label*/, Extents... extents) : extents_{extents...}, size_((Index{1} * ... * extents)) {
    const auto buffer = std::make_shared<bench::Buffer<T>>(size_);
    owner_ = buffer;
    data_ = buffer->data();
    PEER_OMP(parallel for schedule(static))
    for (Index at = 0; at < size_; ++at) data_[at] = 0;
  }

  template <class... Indices>
  [[gnu::always_inline]] T& operator()(Indices... indices) const {
    Index offset = 0;
    int axis = 0;
    ((offset = offset * extents_[axis++] + indices), ...);
    return data_[offset];
  }
  T* data() const { return data_; }
  Index size() const { return size_; }

 protected:
  T* data_;
  Index extents_[Rank];
  Index size_;
  std::shared_ptr<void> owner_;
};

// The pointer moves, so an origin costs nothing.
template <class T, int Rank>
struct OffsetArray : Array<T, Rank> {
  OffsetArray(const Array<T, Rank>& base, Index i, Index j) : Array<T, Rank>(base), first(base.data()) {
    this->data_ -= i * this->extents_[1] + j;
  }
  T* data() const { return first; }
  T* first;
};

template <class T>
OffsetArray<T, 2> with_origin(const Array<T, 2>& base, Index i, Index j) {
  return {base, i, j};
}

template <class T>
void atomic_add(T& target, T value) {
  PEER_OMP(atomic)
  target += value;
}

// The kernel's text ends up in the loop, as if it had been written there.
template <class Kernel, class... Indices>
[[gnu::always_inline, gnu::flatten]] inline auto call(const Kernel& kernel, Indices... indices) {
  return kernel(indices...);
}

template <int Rank, class Kernel, class I = CounterOf<Kernel>>
void run_loops(const Range<Rank>& range, Kernel kernel) {
  PEER_NEST(call(kernel, i), call(kernel, i, j), call(kernel, i, j, k), )
}

template <int Rank, class T, class Op, class Kernel, class I = CounterOf<Kernel>>
T run_loops(const Range<Rank>& range, T result, Op /*op*/, Kernel kernel) {
  if constexpr (std::is_same_v<Op, Plus>) {
    PEER_NEST(result += call(kernel, i), result += call(kernel, i, j), result += call(kernel, i, j, k),
              reduction(+ : result))
  } else {
    static_assert(std::is_same_v<Op, Min>);
    PEER_NEST(result = min(result, call(kernel, i)), result = min(result, call(kernel, i, j)),
              result = min(result, call(kernel, i, j, k)), reduction(min : result))
  }
  return result;
}

template <class Items, class Kernel>
void for_each(const char* /*label*/, const Items& items, const Kernel& kernel) {
  run_loops(as_range(items), kernel);
}

template <class Items, class T, class Op, class Kernel>
T reduce(const char* /*label*/, const Items& items, T initial, Op op, const Kernel& kernel) {
  return run_loops(as_range(items), initial, op, kernel);
}

}  // namespace weft
