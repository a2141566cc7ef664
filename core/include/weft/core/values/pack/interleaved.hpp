// Moves neighbouring elements of K numbers each, such as a run of Vec, between memory and K packs. Whole
// registers are loaded or stored, and shuffled.
#pragma once

#include "lanes.hpp"

namespace weft::detail::packs {

template <class T>
struct [[gnu::packed, gnu::may_alias]] Loose {
  T value;
};

template <class T>
WEFT_INLINE T read_at(const char* address) {
  return reinterpret_cast<const Loose<T>*>(address)->value;
}
template <class T>
WEFT_INLINE void write_at(char* address, const T& value) {
  reinterpret_cast<Loose<T>*>(address)->value = value;
}

#if __has_builtin(__builtin_shufflevector) && !defined(__CUDACC__)
inline constexpr bool can_shuffle = true;
#define WEFT_DETAIL_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
inline constexpr bool can_shuffle = false;
#define WEFT_DETAIL_SHUFFLE(a, b, ...) a
#endif

// Where, in K registers of L lanes laid end to end, a lane of the `Target`-th result is found.
template <bool Interleaves, int K, int L, int Target, int At>
inline constexpr int source_of =
    Interleaves ? (Target * L + At) % K * L + (Target * L + At) / K : At * K + Target;

// Adds to `so_far` the lanes that the registers from `Next` on hold.
template <bool Interleaves, int Target, int Next, class Vector, std::size_t Count, int... At>
WEFT_INLINE Vector collect(const Vector& so_far, const Vector (&registers)[Count],
                           std::integer_sequence<int, At...> lanes) {
  constexpr int parts = static_cast<int>(Count), length = sizeof...(At);
  if constexpr (Next == parts) {
    return so_far;
  } else {
#define WEFT_DETAIL_SOURCE source_of<Interleaves, parts, length, Target, At>
    const Vector more =
        WEFT_DETAIL_SHUFFLE(so_far, registers[Next],
                            (WEFT_DETAIL_SOURCE / length == Next  ? length + WEFT_DETAIL_SOURCE % length
                             : WEFT_DETAIL_SOURCE / length > Next ? -1
                             : Next == 1                          ? WEFT_DETAIL_SOURCE
                                                                  : At)...);
#undef WEFT_DETAIL_SOURCE
    return collect<Interleaves, Target, Next + 1>(more, registers, lanes);
  }
}
#undef WEFT_DETAIL_SHUFFLE

template <int Part, class T, int L, int... Parts>
WEFT_INLINE Lanes<T, L> read_interleaved(const char* first, std::integer_sequence<int, Parts...> parts) {
  if constexpr (Lanes<T, L>::split) {
    return {read_interleaved<Part, T, L / 2>(first, parts),
            read_interleaved<Part, T, L / 2>(first + sizeof...(Parts) * sizeof(T) * L / 2, parts)};
  } else {
    using Vector = typename Lanes<T, L>::Vector;
    const Vector registers[] = {read_at<Vector>(first + Parts * sizeof(Vector))...};
    return {collect<false, Part, 1>(registers[0], registers, std::make_integer_sequence<int, L>{})};
  }
}

template <int... Parts, class T, int L, class... Rest>
WEFT_INLINE void write_interleaved(char* first, std::integer_sequence<int, Parts...> parts,
                                   const Lanes<T, L>& head, const Rest&... rest) {
  if constexpr (Lanes<T, L>::split) {
    write_interleaved(first, parts, head.low, rest.low...);
    write_interleaved(first + sizeof...(Parts) * sizeof(T) * L / 2, parts, head.high, rest.high...);
  } else {
    using Vector = typename Lanes<T, L>::Vector;
    const Vector registers[] = {head.vector, rest.vector...};
    (write_at(first + Parts * sizeof(Vector),
              collect<true, Parts, 1>(registers[0], registers, std::make_integer_sequence<int, L>{})),
     ...);
  }
}

}  // namespace weft::detail::packs
