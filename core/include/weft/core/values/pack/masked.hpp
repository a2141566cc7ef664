// Loads and stores that only some lanes make.
#pragma once

#include "elements.hpp"

namespace weft {
namespace detail::packs {

template <class T>
inline constexpr T nothing{};

template <int L>
WEFT_INLINE Lanes<Index, L> addresses_of(const SpacedElements<L>& line) {
  using Numbers = Pack<Index, L>;
  return (Numbers(lane_numbers<Index, L>(line.count)) * line.stride + reinterpret_cast<Index>(line.first))
      .weft_lanes;
}
template <class I, int L>
WEFT_INLINE Lanes<Index, L> addresses_of(const Scattered<I, L>& place) {
  return (Pack<I, L>(place.indices) * place.stride + reinterpret_cast<Index>(place.base)).weft_lanes;
}

template <int L>
struct Addressed {
  Lanes<Index, L> addresses;

  template <int At>
  WEFT_INLINE char* address(LaneNumber<At> /*lane*/) const {
    return reinterpret_cast<char*>(lane<At>(addresses));  // NOLINT(performance-no-int-to-ptr)
  }
};

// A place of several lanes with elements of type E, of which a mask leaves some out.
template <class E, int L, class Place, class Condition>
struct Guarded {
  const Place& place;
  const Condition& condition;

  template <class T>
  WEFT_INLINE Lanes<T, L> read(std::size_t offset) const {
    if constexpr (std::is_same_v<Place, SpacedElements<L>> && can_mask<T, L>) {
      if (place.is_run_of(sizeof(T)))
        return read_run(place.first + offset, bits_as<T, L>(condition), broadcast<T, L>(0));
    }
    // The other lanes read a zero, which is cheaper than a branch for each.
    const Addressed<L> chosen{blend(bits_as<Index, L>(condition), addresses_of(place),
                                    broadcast<Index, L>(reinterpret_cast<Index>(&nothing<E>)))};
    return read_one_by_one<T, L>(chosen, offset);
  }

  template <class T>
  WEFT_INLINE void write(std::size_t offset, const Lanes<T, L>& stored) const {
    const Mask<T, L> mask(bits_as<T, L>(condition));
    if constexpr (std::is_same_v<Place, SpacedElements<L>> && can_mask<T, L>) {
      if (place.adjacent && place.stride == sizeof(T))
        return write_run(place.first + offset,
                         (mask && Mask<T, L>(place.template real_lanes<T>())).weft_lanes, stored);
    }
    visit_lanes<L>([&](auto at) WEFT_DETAIL_PART {
      if (lane<decltype(at)::value>(mask.weft_lanes) != 0)
        write_at(place.address(at) + offset, lane<decltype(at)::value>(stored));
    });
  }
};

template <class T>
concept Truth = std::is_same_v<Lane<T>, bool>;

template <class A>
concept Indexable = requires(const A& array) { array.strides(); };

template <int At, class First, class... Rest>
WEFT_INLINE const auto& argument(const First& first, const Rest&... rest) {
  if constexpr (At == 0) {
    return first;
  } else {
    return argument<At - 1>(rest...);
  }
}

// The place that the first arguments name, one for each axis.
template <int N, class A, int... Axes, class... Arguments>
WEFT_INLINE auto place_of_leading(const A& array, std::integer_sequence<int, Axes...> axes,
                                  const Arguments&... arguments) {
  static_assert(ValidElement<typename A::value_type>::value &&
                ValidIndices<A::rank, std::remove_cvref_t<decltype(argument<Axes>(arguments...))>...>::value);
  return place_in<N>(array, axes, argument<Axes>(arguments...)...);
}

template <int N, class A, class... Arguments>
WEFT_INLINE auto place_of_leading(const A& array, const Arguments&... arguments) {
  return place_of_leading<N>(array, std::make_integer_sequence<int, A::rank>{}, arguments...);
}

// Code with no pack in it is treated as one lane.
template <class... T>
inline constexpr int width_or_one = AnyPacked<T...> ? width_among<T...> : 1;

}  // namespace detail::packs

/// `a(indices...)` in the lanes where the mask is true, and zero in the others, whose indices may be
/// anything. It takes a plain `bool` and plain indices too.
template <detail::packs::Truth Condition, detail::packs::Indexable A, class... Indices>
WEFT_INLINE auto load(Condition mask, const A& a, Indices... indices) {
  using namespace detail::packs;
  using T = typename A::value_type;
  static_assert(sizeof...(Indices) == A::rank, "weft::load takes a mask, an array and one index per axis.");
  constexpr int width = width_among<Condition, Indices...>;
  if constexpr (width == 0) {
    return mask ? T(a(indices...)) : T{};
  } else if constexpr (lanes_in<width> == 1) {
    return weft::any_of(mask) ? read_elements<T, width>(place_of_leading<width>(a, indices...))
                              : converted_to<Packed<T, width>>(T{});
  } else {
    const auto place = place_of_leading<width>(a, indices...);
    return read_elements<T, width>(
        Guarded<T, width, std::remove_const_t<decltype(place)>, Condition>{place, mask});
  }
}

/// `weft::store(mask, a, indices..., value)` is `a(indices...) = value` in the lanes where the mask is true.
template <detail::packs::Truth Condition, detail::packs::Indexable A, class... Arguments>
WEFT_INLINE void store(Condition mask, const A& a, Arguments... arguments) {
  using namespace detail::packs;
  using T = typename A::value_type;
  static_assert(sizeof...(Arguments) == A::rank + 1 && !std::is_const_v<typename A::element_type>,
                "weft::store takes a mask, a writable array, one index per axis and a value.");
  constexpr int width = width_or_one<Condition, Arguments...>;
  const auto values = converted_to<Packed<T, width>>(argument<A::rank>(arguments...));
  if constexpr (lanes_in<width> == 1) {
    if constexpr (detail::AccessHooks<A>::present) detail::AccessHooks<A>::lanes_may_idle();
    if (weft::any_of(mask)) write_elements<T, width>(place_of_leading<width>(a, arguments...), values);
  } else {
    const auto place = place_of_leading<width>(a, arguments...);
    write_elements<T, width>(Guarded<T, width, std::remove_const_t<decltype(place)>, Condition>{place, mask},
                             values);
  }
}

}  // namespace weft
