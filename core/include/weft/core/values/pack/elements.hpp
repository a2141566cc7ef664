// `a(…)` with packs among its indices.
#pragma once

#include <weft/core/contract/access_hooks.hpp>

#include "places.hpp"

namespace weft::detail::packs {

template <class T>
constexpr std::size_t number_size() {
  if constexpr (std::is_arithmetic_v<T>) {
    return sizeof(T);
  } else {
    return number_size<typename T::value_type>();
  }
}

// The values of an array's elements, which remember where they came from. Assigning to the result of `a(…)`
// itself stores there. Once it has a name it is a value like any other, and a template may make more of its
// type.
template <class T, int N, class Place>
class Elements : public Packed<T, N> {
  using Values = Packed<T, N>;

 public:
  static constexpr int weft_pack_width = N;

  WEFT_INLINE Elements(const Place& place, std::size_t offset, const Values& loaded)
      : Values(loaded), place_(place), offset_(offset) {
#ifdef WEFT_DETAIL_CHECKS_VEC
    load_begins(&values(), sizeof(Values), number_size<T>(), weft_element(LaneNumber<0>{}));
#endif
  }

  Elements() = default;
  template <Value From>
    requires(!std::is_same_v<From, Elements>) && (is_vec<T> == is_vec<ItemOf<From>>)
  WEFT_INLINE Elements(From values) : Values(converted_to<Values>(values)), place_{} {}
  template <class... Parts>
    requires(sizeof...(Parts) > 1) && (Value<Parts> && ...)
  WEFT_INLINE Elements(const Parts&... parts) : Values{parts...}, place_{} {}
  Elements(const Elements&) = default;
  Elements& operator=(const Elements&) & = default;
#ifdef WEFT_DETAIL_CHECKS_VEC
  ~Elements() { load_ends(&values()); }
#else
  ~Elements() = default;
#endif

  // NOLINTBEGIN(misc-unconventional-assign-operator): a store yields the value, as a temporary has no other
  template <Value From>
  WEFT_INLINE Values operator=(From values) && {
    const auto stored = converted_to<Values>(values);
    write_elements<T, N>(place_, stored, offset_);
    return stored;
  }
  WEFT_INLINE Values operator=(const Values& stored) && {
    write_elements<T, N>(place_, stored, offset_);
    return stored;
  }
  // NOLINTEND(misc-unconventional-assign-operator)

#define WEFT_DETAIL_UPDATE(op)                                     \
  template <Value From>                                            \
  WEFT_INLINE Values operator op##=(From operand)&& {              \
    return static_cast<Elements&&>(*this) = (values() op operand); \
  }
  WEFT_DETAIL_UPDATE(+)
  WEFT_DETAIL_UPDATE(-)
  WEFT_DETAIL_UPDATE(*)
  WEFT_DETAIL_UPDATE(/)
  WEFT_DETAIL_UPDATE(%)
  WEFT_DETAIL_UPDATE(&)
  WEFT_DETAIL_UPDATE(|)
  WEFT_DETAIL_UPDATE(^)
  WEFT_DETAIL_UPDATE(<<)
  WEFT_DETAIL_UPDATE(>>)
#undef WEFT_DETAIL_UPDATE

  WEFT_INLINE Values operator++() && { return static_cast<Elements&&>(*this) += 1; }
  WEFT_INLINE Values operator--() && { return static_cast<Elements&&>(*this) -= 1; }
  WEFT_INLINE Values operator++(int) && {
    ++static_cast<Elements&&>(*this);
    return values();
  }
  WEFT_INLINE Values operator--(int) && {
    --static_cast<Elements&&>(*this);
    return values();
  }

  // `a(i)[k] = v` and `a(i).real(v)` store one part.
  template <Integer K>
  WEFT_INLINE auto operator[](K k) && {
    using Part = typename T::value_type;
    return Elements<Part, N, Place>(place_, offset_ + static_cast<std::size_t>(k) * sizeof(Part),
                                    values()[static_cast<Index>(k)]);
  }
  template <Integer K>
  WEFT_INLINE auto& operator[](K k) & {
    return Values::operator[](static_cast<Index>(k));
  }
  template <Integer K>
  WEFT_INLINE const auto& operator[](K k) const& {
    return Values::operator[](static_cast<Index>(k));
  }
#define WEFT_DETAIL_COMPLEX_PART(name, k)                                                   \
  WEFT_INLINE auto name() const& { return Values::name(); }                                 \
  template <Value From>                                                                     \
  WEFT_INLINE void name(From part)& {                                                       \
    Values::name(part);                                                                     \
  }                                                                                         \
  template <Value From>                                                                     \
  WEFT_INLINE void name(From part)&& {                                                      \
    write_elements<typename T::value_type, N>(place_, part, offset_ + (k) * sizeof(T) / 2); \
  }
  WEFT_DETAIL_COMPLEX_PART(real, 0)
  WEFT_DETAIL_COMPLEX_PART(imag, 1)
#undef WEFT_DETAIL_COMPLEX_PART

  template <class At>
  WEFT_INLINE T* weft_element(At lane) const {
    return reinterpret_cast<T*>(place_.address(lane) + offset_);
  }

 private:
  WEFT_INLINE const Values& values() const { return *this; }

  Place place_;
  std::size_t offset_ = 0;
};

// A Single under the name of the place that it would be with several lanes. Templates then deduce the same
// on every back end.
template <class Kind>
struct SingleOf : Single {};

template <int At, class I>
WEFT_INLINE Index index_in_lane(const I& index) {
  if constexpr (PackLike<I>) {
    return lane<At>(lanes_as<Index, width_of<I>>(index));
  } else {
    return static_cast<Index>(index);
  }
}

template <class I>
concept PackOfIndices = PackLike<I> && !is_pack_index<I>;

// The part of an index that is one number for all lanes.
template <class I>
WEFT_INLINE Index shared_part(const I& index) {
  if constexpr (is_pack_index<I>) {
    return index.weft_first;
  } else if constexpr (PackLike<I>) {
    return 0;
  } else {
    return static_cast<Index>(index);
  }
}

template <int Rank, class... Indices>
struct ValidIndices {
  static constexpr bool value = sizeof...(Indices) == Rank && (Integer<Lane<Indices>> && ...);
  static_assert(value,
                "A weft::Array takes one index per axis: an integer, a PackIndex or a Pack of integers.");
};

// Where the lanes' elements lie. With one lane, that is the plain `a(…)`, and a back end that checks accesses
// sees one use of the element.
template <int N, class A, int... Axes, class... Indices>
WEFT_INLINE auto place_in(const A& array, std::integer_sequence<int, Axes...> /*axes*/,
                          const Indices&... indices) {
  constexpr int lanes = lanes_in<N>;
  constexpr Index size = sizeof(typename A::value_type);
  constexpr int varying = (0 + ... + int{PackLike<Indices>});
  constexpr bool on_a_line = !(PackOfIndices<Indices> || ...);
  constexpr bool narrow =
      varying == 1 && ((PackOfIndices<Indices> && std::is_same_v<Common<Indices, int>, int>) || ...);
  [[maybe_unused]] constexpr bool along_unit_axis =
      varying == 1 && ((PackLike<Indices> && Axes == unit_axis<typename A::layout, A::rank>) || ...);
  using Offset = std::conditional_t<narrow, int, Index>;
  if constexpr (lanes == 1 || !(SameWidth<N, width_of<Indices>>::value && ...)) {
    if constexpr (AccessHooks<A>::present) AccessHooks<A>::lanes_may_idle();
    auto& element = const_cast<typename A::value_type&>(array(index_in_lane<0>(indices)...));
    return SingleOf<std::conditional_t<on_a_line, void, Offset>>{{reinterpret_cast<char*>(&element)}};
  } else {
    char* const data = reinterpret_cast<char*>(const_cast<typename A::value_type*>(array.data()));
    if constexpr (on_a_line) {
      int count = lanes;
      const auto note = [&](const auto& index) WEFT_DETAIL_PART {
        if constexpr (is_pack_index<std::remove_cvref_t<decltype(index)>>) count = index.weft_count;
      };
      (note(indices), ...);
      return SpacedElements<lanes>{data + array.offset(shared_part(indices)...) * size,
                                   (... + (PackLike<Indices> ? array.stride(Axes) : 0)) * size, count,
                                   along_unit_axis};
    } else {
      Scattered<Offset, lanes> place{data + array.offset(Index{0 * Axes}...) * size, size,
                                     broadcast<Offset, lanes>(0), along_unit_axis};
      const auto add = [&](const auto& index, Index stride) WEFT_DETAIL_PART {
        if constexpr (!PackLike<std::remove_cvref_t<decltype(index)>>) {
          place.base += static_cast<Index>(index) * stride * size;
        } else if constexpr (varying == 1) {
          place.indices = lanes_as<Offset, N>(index);
          place.stride *= stride;
        } else {
          place.indices = (Pack<Index, N>(place.indices) + Pack<Index, N>(index) * stride).weft_lanes;
        }
      };
      (add(indices, array.stride(Axes)), ...);
      return place;
    }
  }
}

template <class T>
struct ValidElement {
  static_assert(
      is_packable<T>,
      "Packs index arrays of numbers, of Vec and of Complex. Give each member of a struct an array of "
      "its own, or use weft::for_each.");
  static constexpr bool value = is_packable<T>;
};

template <class A, class... Indices>
WEFT_INLINE decltype(auto) weft_elements(const A& array, const Indices&... indices) {
  using T = typename A::value_type;
  constexpr int width = width_among<Indices...>;
  if constexpr (!ValidElement<T>::value) {
    return T{};
  } else if constexpr (!ValidIndices<A::rank, Indices...>::value) {
    return Elements<T, width, Single>();
  } else {
    const auto place = place_in<width>(array, std::make_integer_sequence<int, A::rank>{}, indices...);
    if constexpr (std::is_const_v<typename A::element_type>) {
      using ReadOnly = const Packed<T, width>;
      return ReadOnly(read_whole_elements<T, width>(place));
    } else {
      // The compiler drops the load where nothing uses it.
      return Elements<T, width, std::remove_const_t<decltype(place)>>(place, 0,
                                                                      read_whole_elements<T, width>(place));
    }
  }
}

}  // namespace weft::detail::packs

template <class T, int K, int N, class Place>
struct std::tuple_size<weft::detail::packs::Elements<weft::Vec<T, K>, N, Place>>
    : std::tuple_size<weft::Vec<T, K>> {};

template <std::size_t I, class T, int K, int N, class Place>
struct std::tuple_element<I, weft::detail::packs::Elements<weft::Vec<T, K>, N, Place>> {
  using type = weft::detail::packs::Packed<T, N>;
};
