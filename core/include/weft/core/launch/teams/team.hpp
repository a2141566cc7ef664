// What a team kernel sees: the members that share one item's inner loops.
#pragma once

#include <weft/core/contract/teams.hpp>
#include <weft/core/launch/assert.hpp>
#include <weft/core/launch/groups/tile.hpp>
#include <weft/core/launch/reductions/result_type.hpp>

namespace weft {

class Team;

namespace detail {

using Teams = TeamsOf<Backend>;

template <class Parameters>
struct AfterTeam {
  static constexpr bool found = false;
  using type = Parameters;
};
template <class First, class... Rest>
  requires std::is_same_v<std::remove_cvref_t<First>, Team>
struct AfterTeam<TypeList<First, Rest...>> {
  static constexpr bool found = true;
  using type = TypeList<Rest...>;
};

// Whether a callable's first parameter is spelled as a Team.
template <class Callable>
concept TakesTeam = AfterTeam<typename ParametersOf<std::decay_t<Callable>>::type>::found;

// The type in which a callable takes an index among these arguments, with or without a team before them.
template <class Callable, int Axis, class... Arguments>
using IndexAfterTeam = typename std::conditional_t<
    TakesTeam<Callable>,
    IntegerAt<typename AfterTeam<typename ParametersOf<std::decay_t<Callable>>::type>::type, Axis>,
    IntegerParameter<std::decay_t<Callable>, Axis, Arguments...>>::type;

// What is left of a team's scratch. All copies of a Team share it.
struct TeamScratch {
  unsigned char* data = nullptr;
  int used = 0, room = 0;  // with padding
  int left = 0;            // without
  // The team's calls then do nothing, as they would write past the end.
  bool is_overdrawn = false;
};

struct TeamAccess;

// The body of a team's loop as back ends call it: with an index for each axis of the loop, and then `After`.
template <class Body, int Rank, class Order, class After, class = std::make_integer_sequence<int, Rank>>
struct TeamStep;

template <class Body, int Rank, class Order, class... After, int... Axes>
struct TeamStep<Body, Rank, Order, TypeList<After...>, std::integer_sequence<int, Axes...>> {
  template <int Axis>
  using Parameter = IndexAfterTeam<Body, Axis, decltype(Index{Axes})..., After...>;
  static constexpr bool nests = TakesTeam<Body>;
  // The parameter that takes the index along the loop's last axis.
  using Fastest = Parameter<turned<Order, Rank>(Rank - 1)>;

  Body& body;

  WEFT_CALLS_ANY_CODE
  template <class Self = TeamAccess, class... Indices>
  WEFT_ON_THE_WAY auto operator()([[maybe_unused]] const Teams::Members& members, Indices... indices) const {
    if constexpr (nests) {
      TeamScratch none;
      auto inner = Self::make(members, none);
      return body(inner, pick<Axes>(indices...)...);
    } else {
      return body(pick<Axes>(indices...)...);
    }
  }

  WEFT_CALLS_ANY_CODE
  template <class T, class... Indices>
  WEFT_ON_THE_WAY void with(T before, Indices... indices) const {
    body(pick<Axes>(indices...)..., before);
  }

  // What the body returns. It is a template, since a scan's `use` takes one argument more.
  template <class... None>
  using Value = std::remove_cvref_t<
      typename std::conditional_t<nests, std::invoke_result<Body&, Team&, Parameter<Axes>..., None...>,
                                  std::invoke_result<Body&, Parameter<Axes>..., None...>>::type>;

  // Whether the parameters hold every index. If not, that is a fault.
  WEFT_INLINE static bool holds(const TeamLoop<Rank>& loop) { return (holds_along<Axes>(loop) && ...); }

 private:
  template <int Axis, class... Indices>
  WEFT_INLINE static auto pick(Indices... indices) {
    return static_cast<Parameter<Axis>>(nth<turned<Order, Rank>(Axis)>(indices...));
  }
  template <int Place, class First, class... Rest>
  WEFT_INLINE static auto nth([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
    if constexpr (Place == 0) {
      return first;
    } else {
      return nth<Place - 1>(rest...);
    }
  }

  template <int Axis>
  static constexpr Index least = limits_of<Parameter<Axis>>().least;
  template <int Axis>
  static constexpr Index greatest = limits_of<Parameter<Axis>>().greatest;

  template <int Axis>
  WEFT_INLINE static bool holds_along(const TeamLoop<Rank>& loop) {
    const Index first = loop.begin[turned<Order, Rank>(Axis)];
    const Index last = loop.end[turned<Order, Rank>(Axis)] - 1;
    return WEFT_ASSERT(first >= least<Axis> && last <= greatest<Axis>,
                       "the body of a team's loop takes an index in a type that cannot hold this one; take "
                       "a weft::Index",
                       first < least<Axis> ? first : last);
  }
};

// The indices of a team's loop, from a count or a Range.
template <class Items>
struct LoopOver {
  static_assert(Integer<Items>, "A team's loop runs over a count, or a weft::Range of rank 1 to 3.");
  template <class Body, class... After>
  using Step = TeamStep<std::remove_reference_t<Body>, 1, RowMajor, TypeList<After...>>;

  WEFT_INLINE static TeamLoop<1> loop(Items count) { return {{{0}}, {{static_cast<Index>(count)}}}; }
};

template <int Rank, class Order>
struct LoopOver<Range<Rank, Order>> {
  static_assert(Rank <= 3, "A team's loop runs over a count, or a weft::Range of rank 1 to 3.");
  template <class Body, class... After>
  using Step = TeamStep<std::remove_reference_t<Body>, Rank, Order, TypeList<After...>>;

  WEFT_INLINE static TeamLoop<Rank> loop(const Range<Rank, Order>& range) {
    TeamLoop<Rank> made{};
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      made.begin[axis] = range.begin(turned<Order, Rank>(axis));
      made.end[axis] = range.end(turned<Order, Rank>(axis));
      // The host's Range has thrown by now.
      WEFT_ON_DEVICE_ELSE(void(WEFT_ASSERT(made.end[axis] >= made.begin[axis],
                                           "a team's range ends before it begins; for an empty one, make the "
                                           "two equal",
                                           made.end[axis])),
                          void());
    }
    return made;
  }
};

}  // namespace detail

/// The first parameter of a team kernel. On a GPU a team is some threads of one block, and on a CPU one
/// thread with vectorised loops. Code outside the team's calls runs on every member: it may read, loop and
/// return, but writes memory only in `once`. What a call writes can be read after it.
///
/// A `range` is a count, or a Range of rank 1 to 3. A body takes an index for each axis. In `each` and
/// `reduce` it may take a Team before them, a part of this one, for its own loops.
class Team {
  template <class Items, class Body, class... After>
  using Step = typename detail::LoopOver<Items>::template Step<Body, After...>;
  template <class Items, class Body, class Initial>
  using Total = detail::Reduced<Initial, typename Step<Items, Body>::template Value<>>;

 public:
  /// Runs `body(j, ...)` once for each index, in no promised order.
  template <class Items, class Body>
  WEFT_ON_THE_WAY void each(const Items& range, Body&& body) const {
    const auto loop = detail::LoopOver<Items>::loop(range);
    if (runs<Step<Items, Body>>(loop)) detail::Teams::each(members_, loop, Step<Items, Body>{body});
  }

  /// Combines `initial`, once, with `body(j, ...)` for each index, and gives every member the result. The
  /// operator is associative and commutative and needs no identity. The result's type is as for
  /// `weft::reduce`.
  template <class Items, class Initial, class Op, class Body>
  WEFT_ON_THE_WAY Total<Items, Body, Initial> reduce(const Items& range, Initial initial, Op op,
                                                     Body&& body) const {
    using T = Total<Items, Body, Initial>;
    static_assert(std::is_trivially_copyable_v<T>, "The value of a reduce must be trivially copyable.");
    const auto loop = detail::LoopOver<Items>::loop(range);
    if (!runs<Step<Items, Body>>(loop)) return detail::converted<T>(initial);
    return detail::Teams::reduce(members_, loop, detail::starting_value<T, Op>(initial), op,
                                 Step<Items, Body>{body});
  }

  /// Calls `use(j, ..., before)` once for each index, where `before` combines `initial` with `value(i, ...)`
  /// of all earlier indices, and gives every member the total. The operator need only be associative: the
  /// earlier value is on its left. `value(j)` is never called after `use(j)`.
  template <class Items, class Initial, class Op, class Value, class Use>
  WEFT_ON_THE_WAY Total<Items, Value, Initial> scan(const Items& range, Initial initial, Op op, Value&& value,
                                                    Use&& use) const {
    using T = Total<Items, Value, Initial>;
    static_assert(std::is_trivially_copyable_v<T>, "The value of a scan must be trivially copyable.");
    static_assert(
        !detail::TakesTeam<Value> && !detail::TakesTeam<Use>,
        "The bodies of a team's scan take no Team. Put the values in scratch by a nested each first.");
    const auto loop = detail::LoopOver<Items>::loop(range);
    if (!runs<Step<Items, Value>>(loop) || !Step<Items, Use, T&>::holds(loop))
      return detail::converted<T>(initial);
    return detail::Teams::scan(members_, loop, detail::starting_value<T, Op>(initial), op,
                               Step<Items, Value>{value}, Step<Items, Use, T&>{use});
  }

  /// Runs `body()` once for the team, and gives every member its value.
  template <class Body>
  WEFT_ON_THE_WAY auto once(Body&& body) const {
    if constexpr (std::is_void_v<std::invoke_result_t<Body&>>) {
      if (scratch_->is_overdrawn) return;
    }
    return detail::Teams::once(members_, body);
  }

  /// The next array of the scratch asked for by `with_scratch`, with the last index fastest. It starts
  /// undefined. Taking more than is left is a fault. An inner team has none of its own.
  template <class T, detail::Integer... Counts>
  WEFT_INLINE ScratchTile<T, sizeof...(Counts)> scratch(Counts... counts) const {
    constexpr int rank = sizeof...(Counts);
    static_assert(rank >= 1 && rank <= 3, "A team's scratch takes 1 to 3 extents.");
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16,
                  "Scratch holds trivially copyable elements aligned to at most 16 bytes.");
    detail::TeamScratch& from = *scratch_;
    const Extents<rank> extents{{static_cast<Index>(counts)...}};
    Index bytes = sizeof(T);
    bool fits = true;
    WEFT_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      fits = fits && extents[axis] >= 0 && extents[axis] <= INT32_MAX;
      bytes = !fits ? 0 : bytes > INT32_MAX ? (extents[axis] == 0 ? 0 : bytes) : bytes * extents[axis];
    }
    const int start = (from.used + static_cast<int>(alignof(T)) - 1) & -static_cast<int>(alignof(T));
    if (!WEFT_ASSERT(
            fits && bytes <= from.left && start + bytes <= from.room,
            "the team took more bytes of scratch than are left; launch over weft::with_scratch(range, "
            "bytes) with enough, and take scratch from the outermost team",
            bytes)) {
      from.is_overdrawn = true;
      return {reinterpret_cast<T*>(from.data), Extents<rank>{}};
    }
    from.used = start + static_cast<int>(bytes);
    from.left -= static_cast<int>(bytes);
    return {reinterpret_cast<T*>(from.data + start), extents};
  }

 private:
  friend struct detail::TeamAccess;

  WEFT_INLINE Team(const detail::Teams::Members& members, detail::TeamScratch& scratch)
      : members_(members), scratch_(&scratch) {}

  template <class Step, int Rank>
  WEFT_INLINE bool runs(const detail::TeamLoop<Rank>& loop) const {
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      if (loop.end[axis] <= loop.begin[axis]) return false;
    }
    return !scratch_->is_overdrawn && Step::holds(loop);
  }

  detail::Teams::Members members_;
  detail::TeamScratch* scratch_;
};

namespace detail {

struct TeamAccess {
  WEFT_INLINE static Team make(const Teams::Members& members, TeamScratch& scratch) {
    return {members, scratch};
  }
};

}  // namespace detail

}  // namespace weft
