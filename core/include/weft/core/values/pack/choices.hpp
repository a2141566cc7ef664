// What stands in for `static_cast`, `?:` and `if` in code that serves numbers and packs alike.
#pragma once

#include "../complex.hpp"
#include "../vec.hpp"
#include "operators.hpp"

namespace weft {
namespace detail::packs {

// What holds a T for each of N items. With N = 0 that is T.
template <class T, int N>
struct Packing {
  using type = std::conditional_t<N == 0 || PackLike<T>, T, Pack<T, N>>;
};
template <int N>
struct Packing<bool, N> {
  using type = std::conditional_t<N == 0, bool, Mask<std::int8_t, N>>;
};
template <class T, int K, int N>
struct Packing<Vec<T, K>, N> {
  using type = Vec<typename Packing<T, N>::type, K>;
};
template <class T, int N>
struct Packing<Complex<T>, N> {
  using type = Complex<typename Packing<T, N>::type>;
};
template <class T, int N>
using Packed = typename Packing<T, N>::type;

// Declared only: what one item of a value is.
template <class T>
  requires PackLike<T> || Number<T>
Lane<T> item_in(const T&);
template <class T>
Complex<Lane<T>> item_in(const Complex<T>&);
template <class T, int K>
auto item_in(const Vec<T, K>& vec) -> Vec<decltype(item_in(vec[0])), K>;
template <class T>
using ItemOf = decltype(packs::item_in(std::declval<const T&>()));

template <class T>
inline constexpr int parts_in = 0;
template <class T, int K>
inline constexpr int parts_in<Vec<T, K>> = K;
template <class T>
inline constexpr bool is_vec = parts_in<T> != 0;

// Whether T is a number, or a Vec or a Complex of numbers, or the like of packs.
template <class T>
concept Value = requires { typename ItemOf<T>; };

template <class To, class From>
WEFT_INLINE To converted_to(const From& value) {
  if constexpr (is_vec<To>) {
    To result;
    WEFT_UNROLL
    for (int k = 0; k < parts_in<To>; ++k) result[k] = converted_to<typename To::value_type>(value[k]);
    return result;
  } else if constexpr (std::is_same_v<Lane<To>, bool> && PackLike<From>) {
    return To(bits_as<typename To::weft_compared_type, width_of<To>>(value));
  } else if constexpr (std::is_same_v<Lane<To>, bool>) {
    return static_cast<bool>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class A, class B>
struct CommonItem : std::common_type<A, B> {};
template <class A, class B, int K>
struct CommonItem<Vec<A, K>, Vec<B, K>> {
  using type = Vec<typename CommonItem<A, B>::type, K>;
};
template <class A, class B>
struct CommonItem<Complex<A>, Complex<B>> {
  using type = Complex<std::common_type_t<A, B>>;
};

template <class Condition, class T>
WEFT_INLINE T choose(const Condition& condition, const T& a, const T& b) {
  if constexpr (is_vec<T>) {
    T result;
    WEFT_UNROLL
    for (int k = 0; k < parts_in<T>; ++k) result[k] = choose(condition, a[k], b[k]);
    return result;
  } else if constexpr (is_complex<T>) {
    return {choose(condition, a.real(), b.real()), choose(condition, a.imag(), b.imag())};
  } else if constexpr (!PackLike<T>) {
    if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
      return weft::select<T>(static_cast<bool>(condition), a, b);
    } else {
      return condition ? a : b;
    }
  } else if constexpr (!PackLike<Condition>) {
    return condition ? a : b;
  } else {
    using Element = typename decltype(a.weft_lanes)::Element;
    return T(blend(bits_as<Element, width_of<T>>(condition), a.weft_lanes, b.weft_lanes));
  }
}

}  // namespace detail::packs

/// `static_cast<T>` of a number, or of each lane of a pack, a mask or a PackIndex. T may itself be a pack.
template <class T, detail::packs::Value From>
WEFT_INLINE auto cast(From value) {
  using namespace detail::packs;
  if constexpr (is_vec<ItemOf<From>> && !is_vec<T>) {
    return weft::cast<Vec<T, ItemOf<From>::size()>>(value);
  } else {
    return converted_to<Packed<T, detail::width_of<From>>>(value);
  }
}

/// In each lane, `condition ? a : b` in the common type of `a` and `b`, which are both evaluated.
template <class Condition, detail::packs::Value A, detail::packs::Value B>
  requires detail::AnyPacked<Condition, A, B> || (!std::is_same_v<A, B>) || (!detail::Arithmetic<A>) ||
           (sizeof(A) != 4 && sizeof(A) != 8)
WEFT_INLINE auto select(Condition condition, A a, B b) {
  using namespace detail::packs;
  if constexpr (are_truths<A, B> && detail::AnyPacked<Condition, A, B>) {
    return (condition && a) || (!condition && b);
  } else {
    using Result = Packed<typename CommonItem<ItemOf<A>, ItemOf<B>>::type, width_among<Condition, A, B>>;
    return choose(condition, converted_to<Result>(a), converted_to<Result>(b));
  }
}

/// Whether a mask is true in some lane. A GPU's thread sees only its own, so this may only skip work that
/// changes no result.
template <class Condition>
  requires detail::PackLike<Condition> || detail::Arithmetic<Condition>
WEFT_INLINE bool any_of(const Condition& condition) {
  if constexpr (detail::PackLike<Condition>) {
    using namespace detail::packs;
    return any_lane(bits_as<decltype(mask_element<Condition>()), detail::width_of<Condition>>(condition));
  } else {
    return static_cast<bool>(condition);
  }
}

/// Whether a mask is true in every lane. The same limit holds as for `any_of`.
template <class Condition>
  requires detail::PackLike<Condition> || detail::Arithmetic<Condition>
WEFT_INLINE bool all_of(const Condition& condition) {
  return !weft::any_of(!condition);
}

}  // namespace weft
