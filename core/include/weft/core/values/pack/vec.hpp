// What a Vec of packs needs beyond the operators of any Vec: to mix with a Vec of numbers, which all lanes
// share.
#pragma once

#include "math.hpp"

namespace weft {
namespace detail::packs {

// One has packs for elements, and the other has not. The operators of any Vec serve those that are real.
template <class A, class B>
concept Unlike = AnyPacked<A> != AnyPacked<B> && !Mixable<A, B>;

template <class A, class B, int K>
using VecOfPacks = Vec<std::conditional_t<AnyPacked<A>, A, B>, K>;

#define WEFT_DETAIL_VEC(op)                                                              \
  template <class A, class B, int K>                                                     \
    requires Unlike<A, B>                                                                \
  WEFT_INLINE VecOfPacks<A, B, K> operator op(const Vec<A, K>& a, const Vec<B, K>& b) {  \
    return converted_to<VecOfPacks<A, B, K>>(a) op converted_to<VecOfPacks<A, B, K>>(b); \
  }                                                                                      \
  template <class A, class B, int K>                                                     \
    requires AnyPacked<A> && Unlike<A, B>                                                \
  WEFT_INLINE Vec<A, K>& operator op##=(Vec<A, K>& a, const Vec<B, K>& b) {              \
    return a = a op b;                                                                   \
  }                                                                                      \
  template <class A, int K, PackLike B>                                                  \
    requires(!AnyPacked<A>)                                                              \
  WEFT_INLINE auto operator op(const Vec<A, K>& a, const B& b) {                         \
    return converted_to<Packed<Vec<A, K>, width_of<B>>>(a) op b;                         \
  }                                                                                      \
  template <PackLike A, class B, int K>                                                  \
    requires(!AnyPacked<B>)                                                              \
  WEFT_INLINE auto operator op(const A& a, const Vec<B, K>& b) {                         \
    return a op converted_to<Packed<Vec<B, K>, width_of<A>>>(b);                         \
  }
WEFT_DETAIL_VEC(+)
WEFT_DETAIL_VEC(-)
WEFT_DETAIL_VEC(*)
WEFT_DETAIL_VEC(/)
#undef WEFT_DETAIL_VEC

template <class A, class B, int K>
  requires AnyPacked<A, B>
WEFT_INLINE auto operator==(const Vec<A, K>& a, const Vec<B, K>& b) {
  auto equal = a[0] == b[0];
  WEFT_UNROLL
  for (int k = 1; k < K; ++k) equal &= a[k] == b[k];
  return equal;
}
template <class A, class B, int K>
  requires AnyPacked<A, B>
WEFT_INLINE auto operator!=(const Vec<A, K>& a, const Vec<B, K>& b) {
  return !(a == b);
}

template <class T>
WEFT_INLINE const auto& part_of(const T& value, [[maybe_unused]] int k) {
  if constexpr (is_vec<ItemOf<T>>) {
    return value[k];
  } else {
    return value;
  }
}

template <bool Greatest, class A, class B>
  requires is_vec<ItemOf<A>> || is_vec<ItemOf<B>>
WEFT_INLINE auto weft_extreme(std::bool_constant<Greatest> which, const A& a, const B& b) {
  std::remove_cvref_t<decltype(a + b)> result;
  using Part = typename decltype(result)::value_type;
  WEFT_UNROLL
  for (int k = 0; k < parts_in<decltype(result)>; ++k) {
    if constexpr (PackLike<Part> && OfFloats<Part>) {
      result[k] = weft_extreme(which, Part(part_of(a, k)), Part(part_of(b, k)));
    } else {
      result[k] = static_cast<Part>(weft_extreme(which, part_of(a, k), part_of(b, k)));
    }
  }
  return result;
}

}  // namespace detail::packs

template <class A, class B, int K>
  requires detail::packs::Unlike<A, B>
WEFT_INLINE auto dot(const Vec<A, K>& a, const Vec<B, K>& b) {
  using Both = detail::packs::VecOfPacks<A, B, K>;
  return weft::dot(weft::cast<Both>(a), weft::cast<Both>(b));
}

template <class A, class B>
  requires detail::packs::Unlike<A, B>
WEFT_INLINE auto cross(const Vec<A, 3>& a, const Vec<B, 3>& b) {
  using Both = detail::packs::VecOfPacks<A, B, 3>;
  return weft::cross(weft::cast<Both>(a), weft::cast<Both>(b));
}

template <class T, int N, int K>
WEFT_INLINE auto norm(const Vec<Pack<T, N>, K>& a) {
  using Real = detail::Promoted<T>;
  constexpr Real step = detail::SquareLimits<Real>::step;
  auto real = weft::cast<Real>(a);
  const auto square = weft::dot(real, real);
  const auto is_large = square > detail::SquareLimits<Real>::most;
  const auto is_small = square < detail::SquareLimits<Real>::least;
  if (!weft::any_of(is_large || is_small)) [[likely]]
    return weft::sqrt(square);
  const auto back = weft::select(is_large, step, weft::select(is_small, 1 / step, Real{1}));
  real /= back;
  return weft::sqrt(weft::select(is_large || is_small, weft::dot(real, real), square)) * back;
}

}  // namespace weft
