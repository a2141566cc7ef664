// The tree in which a grid's values are combined, which its global indices alone fix.
//
// Along the slowest axis, planes are combined in pairs: 0 with 1 and 2 with 3, then those two, and so on.
// What is left over at the end is combined from the last subtree back. The one plane that results is then
// treated alike along the next axis. A rank combines the whole subtrees that it holds, and hands on only
// their results.
#pragma once

#include <bit>
#include <weft/algorithms/distributed/ranks/exchange.hpp>
#include <weft/core/array/mirror.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::mpi {

// Planes, of rows, of values.
template <class T>
using Stack = Array<T, 3>;

template <class T, class U, class Op>
struct FoldEight {
  Stack<const U> in;
  Stack<T> out;
  mutable Op op;

  WEFT_CALLS_ANY_CODE
  WEFT_INLINE T pair(Index plane, Index row, Index at) const {
    return static_cast<T>(op(static_cast<T>(in(plane, row, at)), static_cast<T>(in(plane + 1, row, at))));
  }
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE T four(Index plane, Index row, Index at) const {
    return static_cast<T>(op(pair(plane, row, at), pair(plane + 2, row, at)));
  }
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void operator()(Index row, Index group, Index at) const {
    out(group, row, at) = static_cast<T>(op(four(8 * group, row, at), four(8 * group + 4, row, at)));
  }
};

// The results of the largest subtrees within some consecutive planes, on the host.
template <class T, class Op>
class Subtrees {
 public:
  // For planes of so many rows and columns, of which there are `total` on all ranks.
  Subtrees(Index rows, Index columns, Index total, const Op& op)
      : planes_(host(), uninitialized, "partial results",
                2 * static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(total))) + 1, rows, columns),
        op_(op) {}

  // Takes the planes from `first` up to `last`, each of which stands for 2^level. `planes_of(begin, end)`
  // gives some of them as a Stack, and is asked for `most` at a time at most.
  template <class Source>
  void fold(Index first, Index last, int level, Index most, const Source& planes_of) {
    const Index begin = first + 7 - (first + 7) % 8 < last ? first + 7 - (first + 7) % 8 : last;
    const Index end = last - (last - begin) % 8;
    if (first < begin) push(planes_of(first, begin), first, level);
    if (begin < end) {
      Stack<T> folded;
      for (Index from = begin, to = 0; from < end; from = to) {
        to = end - from < most ? end : from + most;
        const auto in = planes_of(from, to);
        if (from == begin)
          folded =
              Stack<T>(in.device(), uninitialized, "partial results", (end - begin) / 8, rows(), columns());
        const Span groups{(from - begin) / 8, (to - begin) / 8};
        launch_each(
            in.device(), "combine planes", Range(rows(), (to - from) / 8, columns()),
            FoldEight<T, typename decltype(in)::value_type, Op>{in, folded.slice(groups, all, all), op_});
      }
      fold<T>(folded, begin / 8, level + 3);
    }
    if (end < last) push(planes_of(end, last), end, level);
  }

  template <class U>
  void fold(const Stack<const U>& planes, Index first, int level = 0) {
    fold(first, first + planes.extent(0), level, INT64_MAX,
         [&](Index begin, Index end) { return planes.slice(Span(begin - first, end - first), all, all); });
  }

  void send(CollectiveCall& call, int peer) const {
    call.send(Hold(planes_), planes_.data(), bytes_of(count_), peer);
    call.wait();
  }

  // Takes the subtrees of the planes that follow this one's.
  void receive(CollectiveCall& call, int peer, Span planes) {
    Node nodes[capacity];
    int count = 0;
    for (Index at = planes.begin; at < planes.end; at += Index{1} << nodes[count++].level) {
      const int fits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(planes.end - at))) - 1;
      const int aligned = std::countr_zero(static_cast<std::uint64_t>(at));
      nodes[count] = {at, fits < aligned ? fits : aligned};
    }
    const Stack<T> received(host(), uninitialized, "partial results", count, rows(), columns());
    call.receive(Hold(received), received.data(), bytes_of(count), peer);
    call.wait();
    for (int at = 0; at < count; ++at)
      push(received.slice(Span(at, at + 1), all, all), nodes[at].first >> nodes[at].level, nodes[at].level);
  }

  // Once it holds all planes: the one that results, as the planes of the next axis. That is the axis of its
  // rows if it has such an axis, and else that of its columns.
  Stack<const T> finish(bool has_rows) {
    while (count_ > 1) join_last_two();
    return Hold(planes_).array<Stack<const T>>(planes_.data(),
                                               {{has_rows ? rows() : columns(), 1, has_rows ? columns() : 1}},
                                               {{has_rows ? columns() : 1, 1, 1}});
  }

 private:
  struct Node {
    Index first;
    int level;
  };
  static constexpr int capacity = 130;

  Index rows() const { return planes_.extent(1); }
  Index columns() const { return planes_.extent(2); }
  Index bytes_of(Index planes) const { return planes * rows() * columns() * static_cast<Index>(sizeof(T)); }

  template <class A>
  void push(const A& planes, Index first, int level) {
    const A here = weft::mirror(planes, host());
    for (Index plane = 0; plane < here.extent(0); ++plane) {
      T* to = planes_.data() + planes_.offset(count_, 0, 0);
      for (Index row = 0; row < rows(); ++row, to += columns()) {
        const auto* const from = here.data() + here.offset(plane, row, 0);
        for (Index at = 0; at < columns(); ++at) to[at] = static_cast<T>(from[at]);
      }
      nodes_[count_++] = {(first + plane) << level, level};
      while (count_ > 1 && are_siblings(nodes_[count_ - 2], nodes_[count_ - 1])) join_last_two();
    }
  }

  static bool are_siblings(Node a, Node b) { return a.level == b.level && (a.first >> a.level & 1) == 0; }

  void join_last_two() {
    const Index size = rows() * columns();
    T* const last = planes_.data() + --count_ * size;
    for (Index at = 0; at < size; ++at) last[at - size] = static_cast<T>(op_(last[at - size], last[at]));
    ++nodes_[count_ - 1].level;
  }

  Stack<T> planes_;
  Op op_;
  Node nodes_[capacity] = {};
  int count_ = 0;
};

}  // namespace weft::detail::mpi
