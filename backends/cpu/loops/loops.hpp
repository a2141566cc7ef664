// The loops that run a piece of a launch on one thread.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft/core/contract/job.hpp>

#include "order.hpp"
#include "vector_hints.hpp"

namespace weft::detail::cpu {

// A worker's own copy of a kernel shows the compiler that no store changes the kernel's pointers and strides.
// A kernel that is dear to copy is shared instead.
template <class Body>
using WorkerCopy =
    std::conditional_t<std::is_nothrow_copy_constructible_v<Body> && sizeof(Body) <= 2048, Body, Body&>;

template <class Body>
inline CostHistory cost_history;

// Calls row(at, length, done) for each run along the last axis among the positions from `begin` up to `end`.
// `at` holds the run's first indices, and `done` counts the items before it.
template <int Rank, class Row>
[[gnu::always_inline]] inline void for_rows(const Box<Rank> box, Index begin, Index end, const Row& row) {
  constexpr int last = Rank - 1;
  if constexpr (Rank == 1) {
    row(Extents<1>{{box.begin[0] + begin}}, end - begin, Index{0});
  } else {
    Extents<Rank> at = begin == 0 ? Extents<Rank>{} : box.offsets_at(begin);
    Index length = box.extent[last] - at[last];
    for (int axis = 0; axis < Rank; ++axis) at[axis] += box.begin[axis];
    for (Index position = begin; position < end; position += length, length = box.extent[last]) {
      if (length > end - position) length = end - position;
      row(at, length, position - begin);
      at[last] = box.begin[last];
      bool carry = true;
      WEFT_UNROLL
      for (int axis = last - 1; axis >= 0; --axis) {
        at[axis] += carry ? 1 : 0;
        carry = at[axis] == box.begin[axis] + box.extent[axis];
        if (carry) at[axis] = box.begin[axis];
      }
    }
  }
}

// Calls `body` at the indices `at`, moved on by `step` along their last axis, and then at any `inner` ones.
template <class Body, int Rank, int... Axes, class... Inner>
[[gnu::always_inline, gnu::flatten]] inline decltype(auto) call_along(
    Body& body, const Extents<Rank>& at, Index step, std::integer_sequence<int, Axes...> /*outer*/,
    Inner... inner) {
  return body(at[Axes]..., at[Rank - 1] + step, inner...);
}

template <int Rank>
using OuterAxes = std::make_integer_sequence<int, Rank - 1>;

// Runs one item, and if T is not void stores its value at a place in `results`.
template <class T, class Body, int Rank, class... Inner>
[[gnu::always_inline]] inline void run_item([[maybe_unused]] T* __restrict results,
                                            [[maybe_unused]] Index place, Body& body, const Extents<Rank>& at,
                                            Index step, Inner... inner) {
  if constexpr (std::is_void_v<T>) {
    call_along(body, at, step, OuterAxes<Rank>{}, inner...);
  } else {
    results[place] = static_cast<T>(call_along(body, at, step, OuterAxes<Rank>{}, inner...));
  }
}

// Runs the items at the positions from `begin` up to `end`, row by row. Their results go from `place` on.
template <int Rank, class Body, class T>
[[gnu::always_inline]] inline void run_by_rows(const Box<Rank>& box, Index begin, Index end, Body& body,
                                               T* __restrict results, Index place) {
  for_rows(box, begin, end,
           [&](const Extents<Rank>& at, Index length, Index done) __attribute__((always_inline)) {
             WEFT_ALONG_ROW(Rank == 1 ? 2 : 1)
             for (Index step = 0; step < length; ++step)
               run_item(results, place + done + step, body, at, step);
           });
}

// The same for whole rows, from `first_row` up to `last_row`: a few rows at a time, column by column.
template <int Rank, class Body, class T>
[[gnu::always_inline]] inline void run_by_columns(const Box<Rank>& box, Index first_row, Index last_row,
                                                  Body& body, T* __restrict results, Index place) {
  const Index width = box.extent[Rank - 1];
  Box<Rank - 1> rows;
  for (int axis = 0; axis < Rank - 1; ++axis) {
    rows.begin[axis] = box.begin[axis];
    rows.extent[axis] = box.extent[axis];
  }
  const auto columns = [&](const Extents<Rank - 1>& at, Index length, Index done)
                           __attribute__((always_inline)) {
                             for (Index top = 0; top < length; top += vector_grain) {
                               const Index bottom = length - top < vector_grain ? length : top + vector_grain;
                               for (Index column = 0; column < width; ++column) {
                                 WEFT_INDEPENDENT
                                 for (Index step = top; step < bottom; ++step)
                                   run_item(results, place + (done + step) * width + column, body, at, step,
                                            box.begin[Rank - 1] + column);
                               }
                             }
                           };
  for_rows(rows, first_row, last_row, columns);
}

// Runs the items at the positions from `begin` up to `end`. With `results`, it stores their values there in
// order. Starting a row costs as much as several items, so rows too short for a vector are taken column by
// column, and only the broken rows at either end are left.
template <int Rank, class Body, class T = void>
[[gnu::always_inline]] inline void run_items(const Box<Rank>& box, Index begin, Index end, Body& body,
                                             T* __restrict results = nullptr) {
  Index columns_begin = end;
  Index columns_end = end;
  if constexpr (Rank > 1) {
    const Index width = box.extent[Rank - 1];
    if (width < 8 && box.extent[Rank - 2] > width && end - begin > 16) {
      const Index first_row = (begin + width - 1) / width;
      const Index last_row = end / width;
      columns_begin = first_row * width;
      columns_end = last_row * width;
      run_by_columns(box, first_row, last_row, body, results, columns_begin - begin);
    }
  }
  // What lies before those rows and then what lies after, as a loop, so that the kernel is compiled once.
  for (Index from = begin, to = columns_begin;; from = columns_end, to = end) {
    run_by_rows(box, from, to, body, results, from - begin);
    if (Rank == 1 || to == end) return;
  }
}

// Whole rows where they are short, else whole vectors.
template <int Rank>
Index grain_of(const Box<Rank>& box) {
  return Rank > 1 && box.extent[Rank - 1] <= 64 * vector_grain ? box.extent[Rank - 1] : vector_grain;
}

template <int Rank, class Body>
struct ItemLoop {
  Box<Rank> box;
  Index turn;
  Body& body;

  // The rows of a box seldom start on a cache line, and then the widest vectors would each straddle two.
  static constexpr auto entry() {
    if constexpr (Rank == 1) {
      return run_wide;
    } else {
      return run_plain;
    }
  }

 private:
  WEFT_WIDEST_VECTORS [[gnu::flatten]] static void run_wide(const void* context, Index begin, Index end) {
    static_cast<const ItemLoop*>(context)->run(begin, end);
  }
  [[gnu::flatten]] static void run_plain(const void* context, Index begin, Index end) {
    static_cast<const ItemLoop*>(context)->run(begin, end);
  }

  [[gnu::always_inline]] void run(Index begin, Index end) const {
    WorkerCopy<Body> kernel = body;
    const Box<Rank> items = box;
    const Strips strips(items);
    while (begin < end) {
      Index first = 0;
      Index last = 0;
      strips.take(begin, end, first, last);
      for (Turns turns(first, last, turn); turns.take(first, last);) run_items(items, first, last, kernel);
    }
  }
};

// Memory for one piece of a launch: on the stack if small, else from the heap.
class Workspace {
 public:
  explicit Workspace(std::size_t bytes) : heap_(bytes <= sizeof local_ ? nullptr : allocate(bytes)) {}
  ~Workspace() {
    if (heap_ != nullptr) release(heap_);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  void* data() { return heap_ != nullptr ? heap_ : local_; }

 private:
  static void* allocate(std::size_t bytes);
  static void release(void* memory) noexcept;
  alignas(128) unsigned char local_[8192];
  void* heap_;
};

template <int Rank, class Body>
struct GroupLoop {
  const Box<Rank>& groups;
  std::size_t scratch_bytes;
  Body& body;

  WEFT_WIDEST_VECTORS [[gnu::flatten]] static void run(const void* context, Index begin, Index end) {
    const auto& loop = *static_cast<const GroupLoop*>(context);
    WorkerCopy<Body> body = loop.body;
    Workspace workspace(loop.scratch_bytes);
    void* const scratch = workspace.data();
    for_rows(loop.groups, begin, end,
             [&](Extents<Rank> at, Index length, Index /*done*/) __attribute__((always_inline)) {
               for (Index step = 0; step < length; ++step, ++at[Rank - 1]) body(at, scratch);
             });
  }
};

}  // namespace weft::detail::cpu
