// The loops that a kernel of items is compiled into.
#pragma once

#include <climits>
#include <weft/core/contract/teams.hpp>

#include "escape.hpp"
#include "walk.hpp"
#include "workspace.hpp"

namespace weft::detail::cpu {

// How a loop counts for a parameter of type P, so that the compiler sees an index that rises by one and never
// wraps. That holds from `least` to `greatest`.
template <class P>
struct LoopCounter {
  // Where vectors cannot convert 64-bit integers, `double(i)` vectorises only if i is seen to fit 32 bits.
  static constexpr bool narrows = sizeof(P) > sizeof(int) && !converts_wide_integers;
  using type = std::conditional_t<narrows || sizeof(P) <= sizeof(int), int, Index>;
  // Whether there are values of `type` that P does not hold.
  static constexpr bool may_wrap =
      std::is_same_v<type, int> && (std::is_unsigned_v<P> || sizeof(P) < sizeof(int));
  static constexpr bool covers_all = !narrows && !may_wrap;

  // An `unsigned` i - 4 must not wrap either.
  static constexpr Index least = !may_wrap                     ? limits_of<type>().least
                                 : std::is_same_v<P, unsigned> ? 4
                                 : std::is_signed_v<P>         ? limits_of<P>().least
                                                               : 0;
  static constexpr Index greatest = !may_wrap                 ? limits_of<type>().greatest
                                    : sizeof(P) < sizeof(int) ? limits_of<P>().greatest - 1
                                                              : INT_MAX - 1;
};

// For a kernel that returns nothing.
struct NoResults {
  explicit NoResults(const ValueSink& /*results*/) {}
};

// `Values` is NoResults, or has `set(place, value)`.
template <int Rank, class Body, class Values>
class ItemLoop {
  template <int Axis>
  using Parameter = typename IndexFor<Body, Rank, Axis>::type;
  using Along = LoopCounter<Parameter<Rank - 1>>;
  using Counter = typename Along::type;
  // Such a loop cannot reach the greatest index, so another must be there to take it.
  static constexpr bool by_index = counts_by_index && !Along::may_wrap && (Rank > 1 || !Along::covers_all);

  template <int... Axes>
  static auto copy_for(std::integer_sequence<int, Axes...>)
      -> std::type_identity<WorkerCopy<Body, Parameter<Axes>...>>;
  using Copy = typename decltype(copy_for(std::make_integer_sequence<int, Rank>{}))::type;

 public:
  static constexpr bool keeps_scratch = !CheapToCopy<Body> && !std::is_reference_v<Copy>;

 private:
  // The state of one call.
  struct Nest {
    Copy kernel;
    Values values;
    Box<Rank> box;
    Index place, row_length;

    [[gnu::always_inline, gnu::flatten]] Nest(void* body, const Index* begin, const Index* extent,
                                              const ValueSink& results)
        : kernel(*static_cast<Body*>(body)),
          values(results),
          place(results.first),
          row_length(results.row_length) {
      WEFT_UNROLL
      for (int axis = 0; axis < Rank; ++axis) {
        box.begin[axis] = begin[axis];
        box.extent[axis] = extent[axis];
        // What a kernel loads whatever its indices can then be loaded ahead of all the loops.
        if (extent[axis] < 1) __builtin_unreachable();
      }
    }

    template <class... Indices>
    WEFT_IN_LOOP void item([[maybe_unused]] Index at, Indices... indices) {
      if constexpr (keeps_scratch) asm volatile("" ::: "memory");  // the lanes of a vector would share it
      if constexpr (std::is_same_v<Values, NoResults>) {
        kernel(Indices(indices)...);
      } else {
        values.set(at, kernel(Indices(indices)...));
      }
    }

    template <class... Outer>
    WEFT_IN_LOOP void rows(Outer... outer) {
      constexpr int axis = sizeof...(Outer);
      if constexpr (axis < Rank - 1) {
        for (Index step = 0; step < box.extent[axis]; ++step)
          rows(outer..., static_cast<Parameter<axis>>(box.begin[axis] + step));
      } else {
        row(outer...);
        place += row_length;
      }
    }

    // At rank 1 only a launch's last piece has items left over. At other ranks every row has.
    template <class Count, class One>
    WEFT_IN_LOOP static void along_row(Count first, Count stop, const One& one) {
      Escape escape;
      if constexpr (Rank == 1) {
        WEFT_IN_ONE_WIDTH(WEFT_ALONG_ROW(2))
        for (Count at = first; at < stop; ++at) escape.call(one, at);
      } else {
        WEFT_ALONG_ROW(1)
        for (Count at = first; at < stop; ++at) escape.call(one, at);
      }
      escape.pass_on();
    }

    template <class Count, class One>
    WEFT_IN_LOOP static void along_column(Count count, const One& one) {
      // Unrolling gains a tenth where values are only stored, and elsewhere just repeats the kernel.
      if constexpr (RunsInTeams<Body> || (Rank > 1 && !std::is_same_v<Values, NoResults>)) {
        WEFT_DOWN_COLUMN
        for (Count step = 0; step < count; ++step) one(step);
      } else {
        Escape escape;
        WEFT_IN_ONE_WIDTH(WEFT_INDEPENDENT)
        for (Count step = 0; step < count; ++step) escape.call(one, step);
        escape.pass_on();
      }
    }

    template <class... Outer>
    WEFT_IN_LOOP void row(Outer... outer) {
      using P = Parameter<Rank - 1>;
      const Index from = box.begin[Rank - 1];
      if constexpr (Along::may_wrap) {
        using Own = std::conditional_t<Along::narrows, int, P>;
        const auto one = [&](Own index) WEFT_LAMBDA_IN_LOOP {
          if (Index{index} < Along::least) __builtin_unreachable();
          item(place + (Index{index} - from), outer..., static_cast<P>(index));
        };
        along_row(static_cast<Own>(from), static_cast<Own>(from + box.extent[Rank - 1]), one);
      } else {
        const auto first = static_cast<Counter>(from), count = static_cast<Counter>(box.extent[Rank - 1]);
        if (count < 1) __builtin_unreachable();
        const auto one = [&](Counter step) WEFT_LAMBDA_IN_LOOP {
          const Counter index = first + step;
          item(place + step, outer..., static_cast<P>(index));
        };
        if constexpr (RunsInTeams<Body>) {
          // The vectors are in the team's own loops, and an Escape would slow short ones.
          WEFT_INDEPENDENT
          for (Counter step = 0; step < count; ++step) one(step);
        } else if constexpr (by_index) {
          along_row(first, static_cast<Counter>(first + count), [&](Counter index) WEFT_LAMBDA_IN_LOOP {
            item(place + (Index{index} - first), outer..., static_cast<P>(index));
          });
        } else {
          along_row(Counter{0}, count, one);
        }
      }
    }

    template <class... Outer>
    WEFT_IN_LOOP void columns(Outer... outer) {
      constexpr int axis = sizeof...(Outer);
      const Index first = box.begin[axis], count = box.extent[axis];
      if constexpr (Rank == 1) {
        along_column(count, [&](Index step) WEFT_LAMBDA_IN_LOOP {
          item(place + step, static_cast<Parameter<0>>(first + step));
        });
      } else if constexpr (axis < Rank - 2) {
        for (Index step = 0; step < count; ++step)
          columns(outer..., static_cast<Parameter<axis>>(first + step));
      } else {
        using Down = std::conditional_t<std::is_same_v<Parameter<axis>, int>, int, Index>;
        for (Index top = 0; top < count; top += vector_grain) {
          const auto start = static_cast<Down>(first + top);
          const auto height = static_cast<Down>(count - top < vector_grain ? count - top : vector_grain);
          for (Index column = 0; column < box.extent[Rank - 1]; ++column) {
            const auto index = static_cast<Parameter<Rank - 1>>(box.begin[Rank - 1] + column);
            along_column(height, [&](Down step) WEFT_LAMBDA_IN_LOOP {
              item(place + step * row_length + column, outer..., static_cast<Parameter<axis>>(start + step),
                   index);
            });
          }
          place += height * row_length;
        }
      }
    }
  };

  WEFT_KERNEL_LOOP WEFT_WIDEST_VECTORS static void by_wide_rows(void* body, const Index* begin,
                                                                const Index* extent,
                                                                const ValueSink& results) {
    Nest(body, begin, extent, results).rows();
  }
  WEFT_KERNEL_LOOP static void by_rows(void* body, const Index* begin, const Index* extent,
                                       const ValueSink& results) {
    Nest(body, begin, extent, results).rows();
  }
  WEFT_ALIGNED_LOOP static void by_columns(void* body, const Index* begin, const Index* extent,
                                           const ValueSink& results) {
    Nest(body, begin, extent, results).columns();
  }

  static constexpr Loops choose() {
    Loops chosen{nullptr, Along::least, Along::greatest - (by_index ? 1 : 0), nullptr};
    // The rows of a box seldom start on a cache line, and then the widest vectors would each straddle two.
    if constexpr (Rank == 1) {
      chosen.by_rows = by_wide_rows;
    } else {
      chosen.by_rows = by_rows;
    }
    if constexpr (Rank > 1 || !Along::covers_all) chosen.by_columns = by_columns;
    return chosen;
  }

 public:
  static ItemWalk walk(const Box<Rank>& box, Body& body) {
    return walk(body, box.begin.values, box.extent.values, nullptr);
  }
  static ItemWalk walk(const Boxes<Rank>& boxes, Body& body) { return walk(body, nullptr, nullptr, &boxes); }

 private:
  static ItemWalk walk(Body& body, const Index* begin, const Index* extent, const BoxTable* boxes) {
    static constexpr Loops loops = choose();
    return {loops,  const_cast<void*>(static_cast<const void*>(__builtin_addressof(body))),
            Rank,   begin,
            extent, boxes};
  }
};

}  // namespace weft::detail::cpu
