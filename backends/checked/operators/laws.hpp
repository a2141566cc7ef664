// Tries an operator or a comparison on a few of the values that it is given.
#pragma once

#include <new>
#include <weft/core/values/operators.hpp>

namespace weft::detail::checked {

// How two values are compared. In `mixed` ones any word may be a real number.
enum class Numbers : std::uint8_t { signed_integer, unsigned_integer, real, integers, mixed };

struct Operation {
  std::size_t size, alignment;
  Numbers numbers;
  bool must_commute;
  void* op;
  void (*apply)(void* op, void* result, const void* a, const void* b);
  void (*clear_padding)(void* value);
};

// These report a broken law as a fault of the running kernel.
void check_laws(const Operation& operation, const void* values, Index count);
// Of the elements `first`, `first + stride` and so on. Bit j of row i says whether i comes before j.
inline constexpr int most_compared = 16;
void check_strict_weak_order(const std::uint16_t* rows, int count, Index first, Index stride);

template <class Op, class... Known>
inline constexpr bool is_one_of = (std::is_same_v<std::remove_const_t<Op>, Known> || ...);

template <class T>
inline constexpr bool has_no_padding = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                                       std::is_integral_v<T> || std::has_unique_object_representations_v<T>;
template <class T, int N>
inline constexpr bool has_no_padding<Vec<T, N>> = has_no_padding<T>;
template <class T>
inline constexpr bool has_no_padding<Complex<T>> = has_no_padding<T>;

#if __has_builtin(__builtin_clear_padding)
template <class T>
inline constexpr bool has_comparable_bytes = !std::is_same_v<T, long double> && !std::is_empty_v<T>;
template <class T>
void clear_padding(void* value) {
  __builtin_clear_padding(static_cast<T*>(value));
}
#else
template <class T>
inline constexpr bool has_comparable_bytes = has_no_padding<T>;
template <class T>
void clear_padding(void* /*value*/) {}
#endif

template <class T>
constexpr Numbers numbers_in() {
  if (std::is_floating_point_v<T>) return Numbers::real;
  if (std::is_integral_v<T> && sizeof(T) <= 8)
    return std::is_signed_v<T> ? Numbers::signed_integer : Numbers::unsigned_integer;
  return std::has_unique_object_representations_v<T> ? Numbers::integers : Numbers::mixed;
}

template <class T, class Op>
void check_operator(const T* values, Index count, Op& op, bool must_commute) {
  constexpr bool is_known = is_one_of<Op, Plus, Min, Max, LogicalAnd, LogicalOr, BitAnd, BitOr, BitXor> ||
                            (is_one_of<Op, Multiplies> && std::is_arithmetic_v<T>);
  // Equal values may then have different bytes.
  constexpr bool has_many_forms = requires { requires Op::has_many_forms; };
  if constexpr (!is_known && !has_many_forms && has_comparable_bytes<T>) {
    const auto apply = [](void* erased, void* result, const void* a, const void* b) {
      T left = *static_cast<const T*>(a), right = *static_cast<const T*>(b);
      ::new (result) T(static_cast<T>((*static_cast<Op*>(erased))(left, right)));
    };
    check_laws({sizeof(T), alignof(T), numbers_in<T>(), must_commute,
                const_cast<std::remove_const_t<Op>*>(__builtin_addressof(op)), apply, clear_padding<T>},
               values, count);
  }
}

// `comes_before(i, j)` compares the elements at two indices.
template <class Compare>
void check_order(Index first, Index stride, int count, const Compare& comes_before) {
  std::uint16_t rows[most_compared] = {};
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      if (comes_before(first + i * stride, first + j * stride))
        rows[i] |= static_cast<std::uint16_t>(1U << j);
    }
  }
  check_strict_weak_order(rows, count, first, stride);
}

}  // namespace weft::detail::checked
