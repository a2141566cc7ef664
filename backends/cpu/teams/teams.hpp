// Teams on a CPU. A team is one thread, and its members are the lanes of that thread's vectors.
#pragma once

#include <weft/core/contract/teams.hpp>
#include <weft/core/values/operators.hpp>

#include "../loops/loops.hpp"
#include "lane_totals.hpp"

namespace weft::detail::cpu {

struct Teams {
  // A back end that has devices too hands in members of its own type.
  using Members = PlainTeams::Members;

  template <class Asks, class Own = Members, class Kernel>
  WEFT_IN_LOOP static auto run([[maybe_unused]] const TeamRequest& request, const Kernel& kernel) {
    if constexpr (Asks::scratch) {
      Workspace scratch(static_cast<std::size_t>(request.scratch_room()));
      return kernel(Own{}, scratch.data());
    } else {
      return kernel(Own{}, nullptr);
    }
  }

  template <int Rank, class Step>
  WEFT_IN_LOOP static void each(const auto& members, const TeamLoop<Rank>& loop, const Step& step) {
    visit_points<Rank - 1>(loop, [&](auto... outer) WEFT_LAMBDA_IN_LOOP {
      const auto at = [&](auto index) WEFT_LAMBDA_IN_LOOP { step(members, outer..., index); };
      const Index first = loop.begin[Rank - 1], stop = loop.end[Rank - 1];
      if constexpr (!Step::nests) {
        if (counts<Step>(first, stop)) [[likely]] {
          const auto start = static_cast<Counter<Step>>(first), end = static_cast<Counter<Step>>(stop);
          const auto one = [&](Counter<Step> index) WEFT_LAMBDA_IN_LOOP { at(known<Step>(index)); };
          Escape escape;
          WEFT_ALONG_ROW(1)
          for (Counter<Step> index = start; index < end; ++index) escape.call(one, index);
          return escape.pass_on();
        }
      }
      WEFT_AROUND_LANES
      for (Index index = first; index < stop; ++index) at(index);
    });
  }

  template <int Rank, class T, class Op, class Step>
  WEFT_IN_LOOP static T reduce(const auto& members, const TeamLoop<Rank>& loop, T total, Op& op,
                               const Step& step) {
    visit_points<Rank - 1>(loop, [&](auto... outer) WEFT_LAMBDA_IN_LOOP {
      const auto value = [&](auto index)
                             WEFT_LAMBDA_IN_LOOP { return static_cast<T>(step(members, outer..., index)); };
      const Index first = loop.begin[Rank - 1], stop = loop.end[Rank - 1];
      if (!counts<Step>(first, stop)) [[unlikely]] {
        WEFT_AROUND_LANES
        for (Index index = first; index < stop; ++index) total = static_cast<T>(op(total, value(index)));
        return;
      }
      const auto plain_loop = [&](Counter<Step> from) WEFT_LAMBDA_IN_LOOP {
        for (const auto end = static_cast<Counter<Step>>(stop); from < end; ++from)
          total = static_cast<T>(op(total, value(known<Step>(from))));
      };
      auto next = static_cast<Counter<Step>>(first);
      if constexpr (!Step::nests && sizeof(T) <= largest_in_lanes) {
        if (stop - first >= fewest_in_lanes<T>) {
          const T part = in_lanes<T, Step>(next, static_cast<Counter<Step>>(stop), op, value);
          total = static_cast<T>(op(total, part));
          return plain_loop(next);
        }
      }
      plain_loop(next);
    });
    return total;
  }

  template <int Rank, class T, class Op, class Value, class Use>
  WEFT_IN_LOOP static T scan(const auto& members, const TeamLoop<Rank>& loop, T total, Op& op,
                             const Value& value, const Use& use) {
    if constexpr (Rank == 1 && std::is_same_v<Op, Plus> && std::is_integral_v<T>) {
      if constexpr (std::is_same_v<decltype(value(members, Index{})), bool>) {
        if (counts<Value>(loop.begin[0], loop.end[0])) [[likely]]
          return count_passes(members, loop, total, value, use);
      }
    }
    visit_points<Rank>(loop, [&](auto... indices) WEFT_LAMBDA_IN_LOOP {
      const T own = static_cast<T>(value(members, indices...));
      use.with(total, indices...);
      total = static_cast<T>(op(total, own));
    });
    return total;
  }

  template <class Body>
  WEFT_IN_LOOP static auto once(const auto& /*members*/, Body& body) {
    return body();
  }

 private:
  // Combining the lanes costs as much as 30 sums of a sparse row. A value of several numbers has a dearer
  // body.
  template <class T>
  static constexpr int fewest_in_lanes = sizeof(T) > 8 ? 16 : 32;
  // The totals of larger values would not stay in registers.
  static constexpr std::size_t largest_in_lanes = 128;

  template <class Step>
  using Along = LoopCounter<typename Step::Fastest>;
  template <class Step>
  using Counter = typename Along<Step>::type;
  template <class Step>
  static constexpr Index least =
      Along<Step>::may_wrap && std::is_unsigned_v<typename Step::Fastest> ? 0 : Along<Step>::least;

  // Whether a Counter runs through these indices. Others are left to a plain loop.
  template <class Step>
  WEFT_IN_LOOP static bool counts(Index first, Index stop) {
    if constexpr (sizeof(Counter<Step>) == sizeof(Index)) {
      return true;
    } else {
      // The team has seen to it that an `int` parameter holds them.
      constexpr bool is_int = std::is_same_v<typename Step::Fastest, int>;
      return (is_int || first >= least<Step>) && stop <= Along<Step>::greatest;
    }
  }

  template <class Step>
  WEFT_IN_LOOP static Counter<Step> known(Counter<Step> index) {
    if constexpr (Along<Step>::may_wrap) {
      if (index < least<Step> || index > Along<Step>::greatest) __builtin_unreachable();
    }
    return index;
  }

  // A scan that counts the indices that pass a test, and whose `use` is likely to branch on the same test.
  // The tests are made in vectors. Then come the uses of the indices that passed, and those of the others, so
  // the processor guesses that branch right. Told each outcome, the compiler drops the branch, and often the
  // second loop.
  template <class T, class Test, class Use>
  WEFT_IN_LOOP static T count_passes(const auto& members, const TeamLoop<1>& loop, T total, const Test& test,
                                     const Use& use) {
    const auto end = static_cast<Counter<Test>>(loop.end[0]);
    for (auto first = static_cast<Counter<Test>>(loop.begin[0]); first < end;) {
      const int count = Index{end} - first < 64 ? static_cast<int>(end - first) : 64;
      const std::uint64_t passed = passes_among(
          count, [&](int k) WEFT_LAMBDA_IN_LOOP { return test(members, known<Test>(first + k)); });

      const T before = total;
      for (std::uint64_t left = passed; left != 0; left &= left - 1) {
        const auto index = first + __builtin_ctzll(left);
        if (!test(members, index)) __builtin_unreachable();
        use.with(total, index);
        total = static_cast<T>(total + 1);
      }
      // It has a count, since g++ keeps an empty loop that it cannot see the end of.
      std::uint64_t left = ~passed;
      for (int others = count - __builtin_popcountll(passed); others > 0; --others, left &= left - 1) {
        const int k = __builtin_ctzll(left);
        if (test(members, first + k)) __builtin_unreachable();
        const auto earlier = static_cast<T>(__builtin_popcountll(passed & ((std::uint64_t{1} << k) - 1)));
        use.with(static_cast<T>(before + earlier), first + k);
      }
      first += count;
    }
    return total;
  }

  // A bit for each of up to 64 tests. The last row of lanes overlaps the one before, and so leaves no
  // remainder.
  template <class Test>
  WEFT_IN_LOOP static std::uint64_t passes_among(int count, const Test& test) {
    constexpr int lanes = 8;
    std::uint64_t passed = 0;
    if (count < lanes) {
      WEFT_AROUND_LANES
      for (int k = 0; k < count; ++k) passed |= std::uint64_t{test(k)} << k;
      return passed;
    }
    std::uint64_t bits[lanes] = {};
    WEFT_AROUND_LANES
    for (int next = 0; next < count; next += lanes) {
      WEFT_ONE_ROW_A_STEP;
      const int first = next < count - lanes ? next : count - lanes;
      const auto shift = static_cast<std::uint64_t>(first);
      across<lanes>([&](int lane)
                        WEFT_LAMBDA_IN_LOOP { bits[lane] |= std::uint64_t{test(first + lane)} << shift; });
    }
    for (int lane = 0; lane < lanes; ++lane) passed |= bits[lane] << lane;
    return passed;
  }

  // Combines one or more whole rows of lanes from `next` on, and perhaps half a row, and moves `next` past
  // them.
  template <class T, class Step, class Op, class Value>
  WEFT_IN_LOOP static T in_lanes(Counter<Step>& next, Counter<Step> end, Op& op, const Value& value) {
    constexpr int lanes = LaneTotals<T>::lanes;
    LaneTotals<T> totals;
    Counter<Step> first = next;
    take<lanes, true, Step>(totals, first, op, value);
    WEFT_AROUND_LANES
    for (first += lanes; first <= end - lanes; first += lanes) {
      WEFT_ONE_ROW_A_STEP;
      take<lanes, false, Step>(totals, first, op, value);
    }
    totals.template halve<lanes / 2>(op);
    if (first <= end - lanes / 2) {
      take<lanes / 2, false, Step>(totals, first, op, value);
      first += lanes / 2;
    }
    next = first;
    return totals.template fold<lanes / 4>(op);
  }

  template <int Lanes, bool Starts, class Step, class T, class Op, class Value>
  WEFT_IN_LOOP static void take(LaneTotals<T>& totals, Counter<Step> first, Op& op, const Value& value) {
    const auto add = [&](int lane, const T& own) WEFT_LAMBDA_IN_LOOP {
      if constexpr (Starts) {
        totals.set(lane, own);
      } else {
        totals.set(lane, static_cast<T>(op(totals.get(lane), own)));
      }
    };
#ifdef __clang__
    // Clang gives up following an array that has many uses, as the totals do, and then fears that the body
    // reads it. Under g++ such a row in between stalls the loads from it.
    LaneTotals<T> row;
    across<Lanes>([&](int lane) WEFT_LAMBDA_IN_LOOP { row.set(lane, value(known<Step>(first + lane))); });
    across<Lanes>([&](int lane) WEFT_LAMBDA_IN_LOOP { add(lane, row.get(lane)); });
#else
    across<Lanes>([&](int lane) WEFT_LAMBDA_IN_LOOP { add(lane, value(known<Step>(first + lane))); });
#endif
  }

  template <int Lanes, class Lane>
  WEFT_IN_LOOP static void across(const Lane& run) {
    Escape escape;
    WEFT_ACROSS_LANES(Lanes)
    for (int lane = 0; lane < Lanes; ++lane) escape.call(run, lane);
    escape.pass_on();
  }
};

}  // namespace weft::detail::cpu
