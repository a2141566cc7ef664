// Launches that leave a reduction's result in an array of one element.
#pragma once

#include <weft/core/array/array.hpp>
#include <weft/core/launch/items/for_each.hpp>
#include <weft/core/launch/reductions/result_type.hpp>

namespace weft::detail {

// A larger value stays out of a GPU kernel's parameters, and a stack holds no row of them.
inline constexpr std::size_t large_value_bytes = 2048;

template <class T>
struct WriteValue {
  Array<T> target;
  T value;
  WEFT_INLINE void operator()(Index /*i*/) const { target(0) = value; }
};

// A number of a result in the type of its output. One that is out of an integer's range is a fault.
struct NarrowMember {
  template <class To, class From>
  WEFT_INLINE static To as(const From& value) {
    if constexpr (!std::is_same_v<To, From> && std::is_integral_v<To> && std::is_arithmetic_v<From>) {
      const bool fits = WEFT_ASSERT(is_in_range<To>(value),
                                    "a result is out of the range of the output's element type; give an "
                                    "output of a wider type");
      return fits ? static_cast<To>(value) : To{};
    } else {
      return static_cast<To>(value);
    }
  }
};

template <class Target, class T>
struct ConvertResult {
  Target target;
  Array<const T> value;
  WEFT_INLINE void operator()(Index /*i*/) const {
    target(0) = converted<typename Target::value_type, NarrowMember>(value(0));
  }
};

template <class Where, class T>
void write_value(const Where& where, const Label& label, const Array<T>& target, const T& value) {
  if constexpr (sizeof(T) <= large_value_bytes || !may_use_device<Where>) {
    const WriteValue<T> write{target, value};
    launch_items(plan_of(where, label, 1), write);
  } else {
    const Array<T> staged(pinned, uninitialized, "a reduction's value", 1);
    write_value(host(), label, staged, value);
    const ConvertResult<Array<T>, T> write{target, staged};
    launch_items(plan_of(where, label, 1), write);
  }
}

}  // namespace weft::detail
