// An optional part of the back-end contract: how a team shares its loops. Without it a team is one thread
// with plain loops, which `PlainTeams` also shows the calls of.
//
// A loop is never empty, and has a `step(members, indices...)` to call for each of its points. A step
// whose `nests` is true hands those members to the user as a team, so they are the ones that share the point.
#pragma once

#include <new>
#include <weft/core/launch/ranges/range.hpp>

namespace weft::detail {

// What a launch asks for each of its teams.
struct TeamRequest {
  int size = 0;  // a wish, or 0 for none
  int scratch_bytes = 0;
  // Where scratch does not fit a device's shared memory: room for so many teams in its global memory.
  unsigned char* spill = nullptr;
  int spill_teams = 0;

  // Arrays of mixed types need padding between them, which the user need not count.
  WEFT_INLINE int scratch_room() const { return scratch_bytes == 0 ? 0 : ((scratch_bytes + 15) & ~15) + 64; }
};

// Which of these a launch may ask for.
template <bool Size, bool Scratch>
struct TeamAsks {
  static constexpr bool size = Size, scratch = Scratch;
};

// Whether the body of a launch of items holds a team kernel. A back end whose teams have several threads
// calls that body on each of them.
template <class Body>
concept RunsInTeams = TraitsOf<Body>::runs_in_teams;

// The request of such a body, through whatever wraps it.
template <class Body>
const TeamRequest& request_in(const Body& body) {
  if constexpr (requires { body.request; }) {
    return body.request;
  } else if constexpr (requires { body.kernel; }) {
    return request_in(body.kernel);
  } else {
    return request_in(body.body);
  }
}

// The indices of a team's loop. The last axis runs fastest. Unlike a Box it keeps its ends, so that the
// compiler still sees it when they came from an `int`, and drops the tests of their size.
template <int Rank>
struct TeamLoop {
  Extents<Rank> begin, end;
};

// Calls `visit(indices...)` for each point of a loop's first `Axes` axes, in order.
WEFT_CALLS_ANY_CODE
template <int Axes, int Rank, class Visit, class... Outer>
WEFT_ON_THE_WAY void visit_points(const TeamLoop<Rank>& loop, const Visit& visit, Outer... outer) {
  constexpr int axis = sizeof...(Outer);
  if constexpr (axis == Axes) {
    visit(outer...);
  } else {
    for (Index index = loop.begin[axis]; index < loop.end[axis]; ++index)
      visit_points<Axes>(loop, visit, outer..., index);
  }
}

struct PlainTeams {
  // Which members a team has, and which of them this thread is.
  struct Members {};

  // Within an item of a launch, returns `kernel(members, scratch)`. The scratch is aligned to 16.
  template <class Asks, class Kernel>
  static auto run([[maybe_unused]] const TeamRequest& request, const Kernel& kernel) {
    if constexpr (Asks::scratch) {
      const struct Scratch {
        void* data;
        ~Scratch() { ::operator delete(data); }
      } scratch{::operator new(static_cast<std::size_t>(request.scratch_room()))};
      return kernel(Members{}, scratch.data);
    } else {
      return kernel(Members{}, nullptr);
    }
  }

  // These four have a barrier before and after, and give every member their result.
  template <int Rank, class Step>
  static void each(Members members, const TeamLoop<Rank>& loop, const Step& step) {
    visit_points<Rank>(loop, [&](auto... indices) { step(members, indices...); });
  }

  template <int Rank, class T, class Op, class Step>
  static T reduce(Members members, const TeamLoop<Rank>& loop, T total, Op& op, const Step& step) {
    visit_points<Rank>(loop, [&](auto... indices) {
      total = static_cast<T>(op(total, static_cast<T>(step(members, indices...))));
    });
    return total;
  }

  // `use.with(before, indices...)` follows `value` at each point.
  template <int Rank, class T, class Op, class Value, class Use>
  static T scan(Members members, const TeamLoop<Rank>& loop, T total, Op& op, const Value& value,
                const Use& use) {
    visit_points<Rank>(loop, [&](auto... indices) {
      const T own = static_cast<T>(value(members, indices...));
      use.with(total, indices...);
      total = static_cast<T>(op(total, own));
    });
    return total;
  }

  template <class Body>
  static auto once(Members /*members*/, Body& body) {
    return body();
  }
};

// Teams may also have `shared_scratch_limit(device)`, beyond which their scratch is spilled.
template <class B>
struct TeamsIn : std::type_identity<PlainTeams> {};
template <class B>
  requires requires { typename B::Teams; }
struct TeamsIn<B> : std::type_identity<typename B::Teams> {};
template <class B>
using TeamsOf = typename TeamsIn<B>::type;

}  // namespace weft::detail
