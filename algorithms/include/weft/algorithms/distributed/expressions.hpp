// Grids and distributed arrays in expressions. Each rank keeps an ordinary expression of its own cells, with
// indices from 0, and beside it what it needs to know of the whole.
#pragma once

#include <algorithm>
#include <weft/algorithms/distributed/arrays/array.hpp>
#include <weft/algorithms/distributed/grids/grid.hpp>
#include <weft/algorithms/distributed/shares.hpp>

namespace weft::detail {

namespace mpi {

// In place of a grid's layout: split as a DistributedArray is.
struct ByRows {};

// Keeps an object's Ownership alive.
struct Share {
  Hold owner;
  const Ownership* of;
};

// An expression of `Count` distributed objects, which are split alike. `Order` is that of the first.
template <class Local, class Order, int Count>
struct Spread {
  using is_weft_expression = void;
  using is_weft_distributed = void;
  using value_type = typename Local::value_type;
  using order = Order;
  static constexpr int rank = Local::rank, count = Count;

  // Of the whole.
  Extents<rank> extents() const { return extents_of<rank>(shares[0].of->whole); }
  Index extent(int axis) const { return extents()[axis]; }
  Index size() const { return extents().product(); }

  expressions::Operands arrays() const { return local.arrays(); }

  Local local;
  Share shares[static_cast<unsigned>(Count)];
};

template <class T>
concept GridOrArray = expressions::Distributed<T> && requires(const T& object) { object.local(); };

// This rank's cells, with indices from 0.
template <class T, int Rank, class Layout>
auto cells_of(const DistributedGrid<T, Rank, Layout>& grid) {
  return grid.part().base();
}
template <class T, int Rank>
Array<T, Rank> cells_of(const DistributedArray<T, Rank>& array) {
  return array.local();
}

template <class T, int Rank, class Layout>
const Ownership& ownership_of(const DistributedGrid<T, Rank, Layout>& grid) {
  return GridAccess::state(grid);
}
template <class T, int Rank>
const Ownership& ownership_of(const DistributedArray<T, Rank>& array) {
  return Inside::distribution(array);
}

template <class T, int Rank, class Layout>
auto as_spread(const DistributedGrid<T, Rank, Layout>& grid) {
  const auto local = expressions::as_expression(cells_of(grid));
  return Spread<std::remove_const_t<decltype(local)>, Layout, 1>{
      local, {{local.operands[0].hold, &ownership_of(grid)}}};
}
template <class T, int Rank>
auto as_spread(const DistributedArray<T, Rank>& array) {
  const auto local = expressions::as_expression(cells_of(array));
  return Spread<std::remove_const_t<decltype(local)>, ByRows, 1>{
      local, {{Inside::owner(array), &ownership_of(array)}}};
}
// A Spread, and what is not distributed, stay as they are.
template <class T>
const T& as_spread(const T& term) {
  return term;
}

template <class T>
using SpreadOf = std::remove_cvref_t<decltype(as_spread(std::declval<const T&>()))>;

// The position in the whole of one among this rank's cells. Both count with the last index fastest.
inline Index position_in_whole(const Ownership& cells, Index own) {
  Index position = 0, stride = 1;
  for (int axis = cells.whole.rank - 1; axis >= 0; stride *= cells.whole.extents[axis--]) {
    const Index extent = weft::max(cells.mine.extents[axis], Index{1});
    position += (cells.mine.origin[axis] + own % extent) * stride;
    own /= extent;
  }
  return position;
}

// Throws ShapeMismatch unless each cell of the two has the same owner.
inline void check_same_split(const char* operation, const Ownership& a, const Ownership& b) {
  if (std::equal(a.whole.extents, a.whole.extents + max_rank, b.whole.extents) && a.split == b.split &&
      a.network->matches(*b.network))
    return;
  throw ShapeMismatch(operation + (" was given " + a.identity.text) + " and " + b.identity.text +
                      ", whose extents, splits or communicators differ. Make one like the other, as with "
                      "DistributedGrid v(u, \"v\").");
}

// What a term brings to this rank's cells of `Model`, whose indices are `cells`.
template <class Model, class T>
decltype(auto) local_term(const char* operation, const Ownership& cells, const T& term) {
  if constexpr (expressions::Distributed<T>) {
    static_assert(T::rank == Model::rank && std::is_same_v<typename T::order, ByRows> ==
                                                std::is_same_v<typename Model::order, ByRows>,
                  "An expression takes grids of one rank, or distributed arrays of one rank, but not both.");
    check_same_split(operation, cells, *term.shares[0].of);
    return (term.local);
  } else if constexpr (expressions::ArrayOrExpression<T>) {
    static_assert(T::rank <= Model::rank, "A plain array beside a distributed one cannot have more axes.");
    const auto& whole = expressions::as_expression(term);
    auto own = expressions::from_zero(operation, whole);
    for (int slot = 0; slot < decltype(own.node)::operands; ++slot)
      own.operands[slot] =
          share_of(operation, whole.operands[slot], cells.whole, cells.mine, cells.identity.text);
    return own;
  } else {
    return (term);
  }
}

template <class First, class... Rest>
const auto& first_distributed(const First& first, const Rest&... rest) {
  if constexpr (expressions::Distributed<First>) {
    return first;
  } else {
    return first_distributed(rest...);
  }
}

template <class T>
constexpr int count_in() {
  if constexpr (expressions::Distributed<T>) {
    return T::count;
  } else {
    return 0;
  }
}

template <class Function, class... T>
auto spread_call(const Function& function, const T&... terms) {
  const auto& first = first_distributed(terms...);
  using Model = std::remove_cvref_t<decltype(first)>;
  auto local =
      expressions::make_call(function, local_term<Model>("an expression", *first.shares[0].of, terms)...);
  Spread<decltype(local), typename Model::order, (0 + ... + count_in<T>())> result{std::move(local), {}};
  Share* next = result.shares;
  const auto add = [&]<class Term>([[maybe_unused]] const Term& term) {
    if constexpr (expressions::Distributed<Term>) {
      for (const Share& share : term.shares) *next++ = share;
    }
  };
  (add(terms), ...);
  return result;
}

}  // namespace mpi

template <class... T>
struct expressions::OverRanks {
  template <class Function>
  static auto call(const Function& function, const T&... terms) {
    return mpi::spread_call(function, mpi::as_spread(terms)...);
  }
  static auto whole(const T&... term) { return mpi::as_spread(term...); }
};

}  // namespace weft::detail
