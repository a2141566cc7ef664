// weft's names as Kokkos's Views, policies and math. Each kernel of rank 2 or 3 finds its best tiling.
#pragma once

#include <Kokkos_Core.hpp>

#include "peers/as_weft.hpp"
#include "peers/tiling.hpp"

namespace weft {

using Kokkos::abs, Kokkos::cos, Kokkos::erf, Kokkos::exp, Kokkos::floor, Kokkos::log, Kokkos::pow,
    Kokkos::sin, Kokkos::sqrt, Kokkos::tanh;

template <class T>
void atomic_add(T& target, T value) {
  Kokkos::atomic_add(&target, value);
}

inline constexpr struct Min {
  template <class T>
  T operator()(T a, T b) const {
    return Kokkos::min(a, b);
  }
} min;
inline constexpr struct Max {
  template <class T>
  T operator()(T a, T b) const {
    return Kokkos::max(a, b);
  }
} max;

template <class T, int Rank = 1>
struct Array : Kokkos::View<std::conditional_t<Rank == 1, T*, std::conditional_t<Rank == 2, T**, T***>>,
                            Kokkos::LayoutRight> {
  template <class... Extents>
  Array(const char* label, Extents... extents)
      : Array::View(std::string(label), static_cast<std::size_t>(extents)...) {}
};

// A View of a moved pointer, which unlike Kokkos's OffsetView subtracts nothing from the indices.
template <class T, int Rank>
struct OffsetArray : Kokkos::View<T**, Kokkos::LayoutRight> {
  OffsetArray(const Array<T, Rank>& of, Index i, Index j)
      : OffsetArray::View(of.data() - (i * static_cast<Index>(of.extent(1)) + j), of.extent(0), of.extent(1)),
        base(of) {}
  T* data() const { return base.data(); }
  Array<T, Rank> base;
};

template <class T>
OffsetArray<T, 2> with_origin(const Array<T, 2>& base, Index i, Index j) {
  return {base, i, j};
}

// Calls launch(policy).
template <class Kernel, int Rank, class Launch>
void with_policy(const Range<Rank>& range, const Launch& launch) {
  using I = CounterOf<Kernel>;
  if constexpr (Rank == 1) {
    launch(Kokkos::RangePolicy<Kokkos::IndexType<I>>(static_cast<I>(range.first[0]),
                                                     static_cast<I>(range.last[0])));
  } else {
    using Policy = Kokkos::MDRangePolicy<Kokkos::Rank<Rank, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                         Kokkos::IndexType<I>>;
    static bench::TilingSearch search;
    const bench::TilingSearch::Trial trial(search, Rank, range.first, range.last);
    typename Policy::point_type begin, end;
    typename Policy::tile_type tile;
    for (int axis = 0; axis < Rank; ++axis) {
      begin[axis] = range.first[axis];
      end[axis] = range.last[axis];
      tile[axis] = trial.tile(axis);
    }
    launch(Policy(begin, end, tile));
  }
}

template <class Items, class Kernel>
void for_each(const char* /*label*/, const Items& items, const Kernel& kernel) {
  with_policy<Kernel>(as_range(items), [&](const auto& policy) { Kokkos::parallel_for(policy, kernel); });
}

template <class T, class Op, class Kernel, class I = CounterOf<Kernel>>
struct Accumulate {
  Kernel kernel;

  static void join_to(T& result, T value) {
    if constexpr (std::is_same_v<Op, Plus>) {
      result += value;
    } else if (value < result) {
      result = value;
    }
  }
  void operator()(I i, T& result) const { join_to(result, kernel(i)); }
  void operator()(I i, I j, T& result) const { join_to(result, kernel(i, j)); }
  void operator()(I i, I j, I k, T& result) const { join_to(result, kernel(i, j, k)); }
};

template <class Items, class T, class Op, class Kernel>
T reduce(const char* /*label*/, const Items& items, T initial, Op /*op*/, const Kernel& kernel) {
  using Body = Accumulate<T, Op, Kernel>;
  using Reducer = std::conditional_t<std::is_same_v<Op, Plus>, Kokkos::Sum<T>, Kokkos::Min<T>>;
  T result{};
  with_policy<Kernel>(as_range(items), [&](const auto& policy) {
    Kokkos::parallel_reduce(policy, Body{kernel}, Reducer(result));
  });
  Body::join_to(result, initial);
  return result;
}

}  // namespace weft
