// What the two stand-ins for <weft/core.hpp> share. With one of them on the include path, and the macro
// `weft` naming another namespace, a file of kernels is compiled for a peer.
#pragma once

#include <cstddef>

#define WEFT_KERNEL [=]
#define WEFT_FUNCTION inline

namespace weft {

using Index = std::ptrdiff_t;

struct Bound {
  Bound(Index from) : value(from) {}
  Index value;
};

template <int Rank>
struct Range {
  Range(const Bound (&from)[Rank], const Bound (&to)[Rank]) {
    for (int axis = 0; axis < Rank; ++axis) first[axis] = from[axis].value, last[axis] = to[axis].value;
  }
  template <class... Counts>
  explicit Range(Counts... counts) : first{}, last{counts...} {}

  Index begin(int axis) const { return first[axis]; }
  Index end(int axis) const { return last[axis]; }

  Index first[Rank], last[Rank];
};

template <int Rank>
Range(const Bound (&)[Rank], const Bound (&)[Rank]) -> Range<Rank>;
template <class... Counts>
Range(Counts...) -> Range<sizeof...(Counts)>;

inline Range<1> as_range(Index count) { return Range<1>(count); }
template <int Rank>
Range<Rank> as_range(const Range<Rank>& range) {
  return range;
}

// A peer's loops count in the type of the kernel's first parameter.
template <class Result, class Kernel, class First, class... Rest>
First first_parameter(Result (Kernel::*)(First, Rest...) const);
template <class Kernel>
using CounterOf = decltype(first_parameter(&Kernel::operator()));

// Neither peer has the like, so the launches run one by one.
struct Reach {
  Index distance;
};
template <class Function>
void chain(Reach /*reach*/, const Function& function) {
  function();
}

inline constexpr struct Plus {
} plus;

}  // namespace weft
