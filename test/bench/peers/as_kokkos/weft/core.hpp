// weft's names as Kokkos's Views, policies and math. Each kernel of rank 2 or 3 finds its fastest policy.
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

// A RangePolicy's functor, which holds plain loops over the last axis, and at rank 3 over a plane's rows or
// one. The kernel's text ends up in the loop, as if it had been written there.
template <class Body, int Rank, class I>
struct PlainLoops {
  Body body;
  I first[Rank], last[Rank];
  bool by_planes;

  // A reduction adds to a local, which no store can change.
  template <class... Result>
  [[gnu::flatten]] void operator()(I outer, Result&... result) const {
    [&](auto... own) {
      if constexpr (Rank == 2) {
        row([&](I j) { body(outer, j, own...); });
      } else {
        const I rows = last[1] - first[1], k = by_planes ? outer : first[0] + outer / rows;
        const I top = by_planes ? first[1] : first[1] + outer % rows, bottom = by_planes ? last[1] : top + 1;
        for (I i = top; i < bottom; ++i) row([&](I j) { body(k, i, j, own...); });
      }
      ((result = own), ...);
    }(result...);
  }

  // A program's loop over the axes of space has a constant count.
  template <class Item>
  void row(const Item& item) const {
    const I from = first[Rank - 1], to = last[Rank - 1];
    if (Rank == 2 && from == 0 && to == 3) {
      for (I j = 0; j < 3; ++j) item(j);
    } else {
      for (I j = from; j < to; ++j) item(j);
    }
  }
};

// Calls launch(policy, functor).
template <class I, int Rank, class Body, class Launch>
void with_policy(const Range<Rank>& range, const Body& body, const Launch& launch) {
  using Line = Kokkos::RangePolicy<Kokkos::IndexType<I>>;
  const Line first_axis(static_cast<I>(range.first[0]), static_cast<I>(range.last[0]));
  if constexpr (Rank == 1) {
    launch(first_axis, body);
  } else {
    using Policy = Kokkos::MDRangePolicy<Kokkos::Rank<Rank, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                         Kokkos::IndexType<I>>;
    using Form = bench::TilingSearch::Form;
    static bench::TilingSearch search;
    const bench::TilingSearch::Trial trial(search, Rank, range.first, range.last);
    if (trial.form() != Form::tiled) {
      PlainLoops<Body, Rank, I> loops{body, {}, {}, Rank == 2 || trial.form() == Form::over_first_axis};
      for (int axis = 0; axis < Rank; ++axis) {
        loops.first[axis] = static_cast<I>(range.first[axis]);
        loops.last[axis] = static_cast<I>(range.last[axis]);
      }
      const I rows = (loops.last[0] - loops.first[0]) * (loops.last[1] - loops.first[1]);
      return launch(loops.by_planes ? first_axis : Line(0, rows), loops);
    }
    typename Policy::point_type begin, end;
    typename Policy::tile_type tile;
    for (int axis = 0; axis < Rank; ++axis) {
      begin[axis] = range.first[axis];
      end[axis] = range.last[axis];
      tile[axis] = trial.tile(axis);
    }
    launch(Policy(begin, end, tile), body);
  }
}

template <class Items, class Kernel>
void for_each(const char* /*label*/, const Items& items, const Kernel& kernel) {
  with_policy<CounterOf<Kernel>>(as_range(items), kernel, [](const auto& policy, const auto& functor) {
    Kokkos::parallel_for(policy, functor);
  });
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
  with_policy<CounterOf<Kernel>>(as_range(items), Body{kernel}, [&](const auto& policy, const auto& functor) {
    Kokkos::parallel_reduce(policy, functor, Reducer(result));
  });
  Body::join_to(result, initial);
  return result;
}

}  // namespace weft
