// The types in which the elements of a Vec meet a scalar, or those of another Vec. One rule serves numbers,
// packs and the rows of a Vec of Vecs.
#pragma once

#include <type_traits>

#include "math.hpp"
#include "pack/traits.hpp"

namespace weft::detail {

// The number at the bottom of an element, and the element with another number in its place.
template <class T>
struct NumberIn {};
template <Arithmetic T>
struct NumberIn<T> {
  using type = T;
  template <class U, int Width>
  using With = std::conditional_t<Width == 0, U, Pack<U, Width>>;
};
template <class T, int N>
struct NumberIn<Pack<T, N>> : NumberIn<T> {};
template <class T, int K>
  requires requires { typename NumberIn<T>::type; }
struct NumberIn<Vec<T, K>> {
  using type = typename NumberIn<T>::type;
  template <class U, int Width>
  using With = Vec<typename NumberIn<T>::template With<U, Width>, K>;
};

template <class T>
concept OfIntegers = std::is_integral_v<typename NumberIn<T>::type>;
template <class T>
concept OfFloats = std::is_floating_point_v<typename NumberIn<T>::type>;

template <class T, class Number, int Width = width_of<T>>
using WithNumber = typename NumberIn<T>::template With<Number, Width>;

template <class S, class T>
concept ScalarFor = Arithmetic<S> || std::is_same_v<S, T> || (PackLike<S> && AnyPacked<T>);

// An element is cast to `Element`, and a scalar to `Scalar`. What they give is cast to `Result`.
template <class T, class S>
struct WithScalar {
  using Element = const T&;
  using Scalar = T;
  using Result = T;
};
template <OfIntegers T, class S>
  requires(!std::is_same_v<T, S>) && Arithmetic<packs::Lane<T>, packs::Lane<S>>
struct WithScalar<T, S> {
  using Element = WithNumber<T, std::common_type_t<packs::Lane<T>, packs::Lane<S>>>;
  using Scalar = Element;
  using Result = std::conditional_t<std::is_floating_point_v<packs::Lane<S>>, Element, T>;
};
template <class T, int K, class S>
  requires(!std::is_same_v<Vec<T, K>, S>)
struct WithScalar<Vec<T, K>, S> {
  using Element = const Vec<T, K>&;
  using Scalar = S;
  using Result = Vec<typename WithScalar<T, S>::Result, K>;
};

// Elements of two types that differ only in their numbers, or in being packs.
template <class A, class B>
concept Mixable = !std::is_same_v<A, B> && std::is_same_v<WithNumber<A, int, 0>, WithNumber<B, int, 0>>;

// Their common type. Floats that all lanes share take the type of the packs, as a scalar does.
template <class A, class B>
using CommonElement = std::conditional_t<
    OfFloats<A> && OfFloats<B> && AnyPacked<A> != AnyPacked<B>, std::conditional_t<AnyPacked<A>, A, B>,
    WithNumber<A, std::common_type_t<typename NumberIn<A>::type, typename NumberIn<B>::type>,
               AnyPacked<A> ? width_of<A> : width_of<B>>>;

template <class To, class T, int N>
WEFT_INLINE constexpr To elements_as(const Vec<T, N>& from) {
  To result{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) result[i] = static_cast<typename To::value_type>(from[i]);
  return result;
}

// A sum of squares outside these bounds may have overflowed or lost digits. The step brings its terms back.
template <class T>
struct SquareLimits {
  static constexpr T least = T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900),
                     most = T(sizeof(T) == 4 ? 0x1p120 : 0x1p1000);
  static constexpr T step = T(sizeof(T) == 4 ? 0x1p90 : 0x1p600);
};

}  // namespace weft::detail
