// Conversions that refuse a number which its new type cannot hold.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft::detail::expressions {

template <class T, int N>
std::true_type derives_from_vec(const Vec<T, N>*);
std::false_type derives_from_vec(const void*);
template <class T>
inline constexpr bool is_vec = decltype(derives_from_vec(static_cast<const T*>(nullptr)))::value;

// A result in the type of its output. One that is out of an integer's range is a fault.
template <class To>
struct Narrow {
  template <class From>
  WEFT_INLINE To operator()(const From& value) const {
    if constexpr (!std::is_same_v<To, From> && is_vec<To> && is_vec<From>) {
      static_assert(To::size() == From::size(), "The output's weft::Vec has another length than the result.");
      constexpr int length = To::size();
      To result{};
      WEFT_UNROLL
      for (int k = 0; k < length; ++k) result[k] = Narrow<typename To::value_type>{}(value[k]);
      return result;
    } else {
      return NarrowMember::as<To>(value);
    }
  }
};

// A scalar argument as an element of an array. Throws unless integer elements hold the number, or its bits:
// -1 stands for all ones.
template <class T, class Value>
T as_element([[maybe_unused]] const char* operation, [[maybe_unused]] const char* name, const Value& value) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && std::is_arithmetic_v<Value>) {
    const bool fits = std::is_integral_v<Value> ? is_in_range<std::make_signed_t<T>>(value) ||
                                                      is_in_range<std::make_unsigned_t<T>>(value)
                                                : is_in_range<T>(value);
    if (!fits || (!std::is_integral_v<Value> && static_cast<Value>(static_cast<T>(value)) != value))
      reject_element(operation, name, value);
  }
  return static_cast<T>(value);
}

}  // namespace weft::detail::expressions
