// How a pack lies in registers. Compilers keep a vector that is wider than a register in memory and compare
// its lanes one by one, so a wide pack is two halves, down to what a register holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <weft/core/contract/backend.hpp>

#include "traits.hpp"
#include "vector.hpp"

// After the parameters of a lambda that is part of an operation on packs.
#define WEFT_DETAIL_PART __attribute__((always_inline))

namespace weft::detail::packs {

inline constexpr std::size_t register_bytes = WEFT_DETAIL_VECTOR_BYTES;

// How many of a pack's N items one thread computes at once.
#ifdef WEFT_COMPILES_DEVICE_CODE
template <int N>
inline constexpr int lanes_in = 1;
#else
template <int N>
inline constexpr int lanes_in = HasPacks<HostBackend> ? N : 1;
#endif

template <std::size_t Bytes>
using Signed = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <class T, int L, bool Split = (sizeof(T) * L > register_bytes)>
struct WEFT_DETAIL_PACK_ABI Lanes {
  using Element = T;
  using Vector = typename VectorOf<T, L>::type;
  static constexpr int count = L;
  static constexpr bool split = false;
  Vector vector;
};

template <class T, int L>
struct Lanes<T, L, true> {
  using Element = T;
  using Half = Lanes<T, L / 2>;
  static constexpr int count = L;
  static constexpr bool split = true;
  Half low, high;
};

template <int At, class T, int L>
WEFT_INLINE T lane(const Lanes<T, L>& x) {
  if constexpr (L == 1) {
    return x.vector;
  } else if constexpr (!Lanes<T, L>::split) {
    return x.vector[At];
  } else if constexpr (At < L / 2) {
    return lane<At>(x.low);
  } else {
    return lane<At - L / 2>(x.high);
  }
}

// Applies `f` to the registers of lanes whose elements have one size.
template <class Result, class F, class... Operands>
WEFT_INLINE Result each_register(const F& f, const Operands&... operands) {
  if constexpr (Result::split) {
    using Half = typename Result::Half;
    return {each_register<Half>(f, operands.low...), each_register<Half>(f, operands.high...)};
  } else if constexpr (Result::count == 1) {
    return {static_cast<typename Result::Element>(f(operands.vector...))};
  } else {
    return {__builtin_bit_cast(typename Result::Vector, f(operands.vector...))};
  }
}

// The same bits as lanes of another type of that size.
template <class Result, class T, int L>
WEFT_INLINE Result reinterpret(const Lanes<T, L>& x) {
  if constexpr (Result::split) {
    return {reinterpret<typename Result::Half>(x.low), reinterpret<typename Result::Half>(x.high)};
  } else {
    return {__builtin_bit_cast(typename Result::Vector, x.vector)};
  }
}

template <int At>
using LaneNumber = std::integral_constant<int, At>;

template <class Result, int First, class F, int... At>
WEFT_INLINE Result build_register(const F& f, std::integer_sequence<int, At...> /*lanes*/) {
  return {typename Result::Vector{static_cast<typename Result::Element>(f(LaneNumber<First + At>{}))...}};
}

// The lanes f(LaneNumber<0>), f(LaneNumber<1>) and so on. Compilers turn this into a broadcast, a conversion
// or a shuffle where it is one, and better than they do their own built-in functions.
template <class Result, int First = 0, class F>
WEFT_INLINE Result build(const F& f) {
  if constexpr (Result::split) {
    using Half = typename Result::Half;
    return {build<Half, First>(f), build<Half, First + Half::count>(f)};
  } else {
    return build_register<Result, First>(f, std::make_integer_sequence<int, Result::count>{});
  }
}

template <class F, int... At>
WEFT_INLINE void visit_lanes(const F& f, std::integer_sequence<int, At...> /*lanes*/) {
  (f(LaneNumber<At>{}), ...);
}

// Calls f(LaneNumber<0>), f(LaneNumber<1>) and so on.
template <int L, class F>
WEFT_INLINE void visit_lanes(const F& f) {
  visit_lanes(f, std::make_integer_sequence<int, L>{});
}

template <class T, int... At>
WEFT_INLINE auto repeated(T value, std::integer_sequence<int, At...> /*lanes*/) {
  return typename VectorOf<T, sizeof...(At)>::type{(void(At), value)...};
}

template <class T, int L>
WEFT_INLINE Lanes<T, L> broadcast(T value) {
  if constexpr (Lanes<T, L>::split) {
    const Lanes<T, L / 2> half = broadcast<T, L / 2>(value);
    return {half, half};
  } else {
    return {repeated(value, std::make_integer_sequence<int, L>{})};
  }
}

template <class To, int First, class Vector, int... At>
WEFT_INLINE auto converted(const Vector& x, std::integer_sequence<int, At...> /*lanes*/) {
  return typename VectorOf<To, sizeof...(At)>::type{static_cast<To>(x[First + At])...};
}

#if defined(__AVX2__) && !defined(__AVX512F__) && !defined(__clang__) && !defined(__CUDACC__) && \
    __GNUC__ >= 12
template <class Vector>
using ElementOfVector = std::remove_cvref_t<decltype(std::declval<Vector>()[0])>;

// g++ would narrow integers to bytes and shorts two at a time.
template <class To, int First, class Vector, int... At>
  requires(std::is_integral_v<ElementOfVector<Vector>> && std::is_integral_v<To> && sizeof(To) <= 2 &&
           sizeof(ElementOfVector<Vector>) >= 4 && sizeof...(At) > 1)
WEFT_INLINE auto converted(const Vector& x, std::integer_sequence<int, At...> /*lanes*/) {
  const auto parts = __builtin_bit_cast(typename VectorOf<To, sizeof x / sizeof(To)>::type, x);
  return __builtin_shufflevector(parts, parts, ((First + At) * int{sizeof x[0] / sizeof(To)})...);
}
#endif

// L lanes from `First` on, each converted as by `static_cast`.
template <class To, int L, int First, class From, int All>
WEFT_INLINE Lanes<To, L> convert_part(const Lanes<From, All>& x) {
  if constexpr (All == 1) {
    return {static_cast<To>(x.vector)};
  } else if constexpr (Lanes<To, L>::split) {
    return {convert_part<To, L / 2, First>(x), convert_part<To, L / 2, First + L / 2>(x)};
  } else if constexpr (!Lanes<From, All>::split) {
    return {converted<To, First>(x.vector, std::make_integer_sequence<int, L>{})};
  } else if constexpr (L < All) {
    return convert_part<To, L, First % (All / 2)>(First < All / 2 ? x.low : x.high);
  } else {
    return joined(convert_part<To, L / 2, 0>(x.low), convert_part<To, L / 2, 0>(x.high),
                  std::make_integer_sequence<int, L>{});
  }
}

template <class T, int L, int... At>
WEFT_INLINE Lanes<T, 2 * L> joined(const Lanes<T, L>& low, const Lanes<T, L>& high,
                                   std::integer_sequence<int, At...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector) && !defined(__CUDACC__)
  return {__builtin_shufflevector(low.vector, high.vector, At...)};
#else
  return {typename Lanes<T, 2 * L>::Vector{(At < L ? low : high).vector[At % L]...}};
#endif
}

template <class To, class From, int L>
WEFT_INLINE Lanes<To, L> convert(const Lanes<From, L>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (L > 1 && std::is_floating_point_v<To> != std::is_floating_point_v<From> &&
                       (sizeof(To) < 4 || sizeof(From) < 4)) {
    return convert<To>(convert<std::int32_t>(x));  // no instruction goes straight between the two
  } else {
    return convert_part<To, L, 0>(x);
  }
}

}  // namespace weft::detail::packs
