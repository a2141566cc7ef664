// The states of several items, stored member by member so that a loop over them becomes vector code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <weft/core/values/complex.hpp>

namespace weft::detail {

// The lanes of one pack: a whole number of vectors on every CPU.
inline constexpr int pack_lanes = 16;

// How many members an aggregate has: the most `{}`s that initialise it. Braces keep an array one member.
template <class T>
consteval int member_count() {
#define WEFT_TRY(count, ...) \
  if constexpr (requires { T{__VA_ARGS__}; }) return count;
#define WEFT_4 \
  {}, {}, {}, {}
  WEFT_TRY(17, WEFT_4, WEFT_4, WEFT_4, WEFT_4, {})
  WEFT_TRY(16, WEFT_4, WEFT_4, WEFT_4, WEFT_4)
  WEFT_TRY(15, WEFT_4, WEFT_4, WEFT_4, {}, {}, {})
  WEFT_TRY(14, WEFT_4, WEFT_4, WEFT_4, {}, {})
  WEFT_TRY(13, WEFT_4, WEFT_4, WEFT_4, {})
  WEFT_TRY(12, WEFT_4, WEFT_4, WEFT_4)
  WEFT_TRY(11, WEFT_4, WEFT_4, {}, {}, {})
  WEFT_TRY(10, WEFT_4, WEFT_4, {}, {})
  WEFT_TRY(9, WEFT_4, WEFT_4, {})
  WEFT_TRY(8, WEFT_4, WEFT_4)
  WEFT_TRY(7, WEFT_4, {}, {}, {})
  WEFT_TRY(6, WEFT_4, {}, {})
  WEFT_TRY(5, WEFT_4, {})
  WEFT_TRY(4, WEFT_4)
  WEFT_TRY(3, {}, {}, {})
  WEFT_TRY(2, {}, {})
  WEFT_TRY(1, {})
#undef WEFT_4
#undef WEFT_TRY
  return 0;
}

template <class Derived>
struct AnyBaseOf {
  template <class Base>
    requires std::is_base_of_v<Base, Derived> && (!std::is_same_v<Base, Derived>)
  operator Base() const;
};

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

// Whether a structured binding can name all of a struct's members.
template <class T>
concept Separable = std::is_class_v<T> && std::is_aggregate_v<T> && !TupleLike<T> &&
                    !requires { T{AnyBaseOf<T>{}}; } && member_count<T>() >= 1 && member_count<T>() <= 16;

// Moves each scalar of a value to or from its column in a pack, and gives the place after the last column.
// All of it inlines to loads or stores at constant offsets.
template <bool Store>
struct ColumnMoves {
  template <class... Members>
  [[gnu::always_inline]] static unsigned char* move_all(unsigned char* column, int lane,
                                                        Members&... members) {
    ((column = move(column, lane, members)), ...);
    return column;
  }

  template <class T>
  [[gnu::always_inline]] static unsigned char* move(unsigned char* column, int lane, T& value) {
    if constexpr (std::is_scalar_v<T>) {
      // A narrow column would make the compiler look for more lanes than a pack has.
      constexpr bool narrow = sizeof(T) < 4 && (std::is_integral_v<T> || std::is_enum_v<T>);
      using Cell [[gnu::may_alias]] = std::conditional_t<narrow, std::int32_t, T>;
      if constexpr (Store) {
        reinterpret_cast<Cell*>(column)[lane] = static_cast<Cell>(value);
      } else {
        value = static_cast<T>(reinterpret_cast<const Cell*>(column)[lane]);
      }
      return column + pack_lanes * sizeof(Cell);
    } else if constexpr (std::is_array_v<T>) {
      return move_elements(column, lane, value, std::make_index_sequence<std::extent_v<T>>{});
    } else if constexpr (is_complex<T>) {
      auto real = value.real(), imag = value.imag();
      column = move_all(column, lane, real, imag);
      value.real(real);
      value.imag(imag);
      return column;
    } else if constexpr (std::is_empty_v<T>) {
      return column;
    } else if constexpr (TupleLike<T> && requires { value[0]; }) {
      // A structured binding would name the elements of a Vec or a std::array, and not its one member.
      return move_elements(column, lane, value, std::make_index_sequence<std::tuple_size<T>::value>{});
    } else if constexpr (Separable<T>) {
      return move_members(column, lane, value);
    } else {
      return move_words(column, lane, value);
    }
  }

 private:
  template <class T, std::size_t... K>
  [[gnu::always_inline]] static unsigned char* move_elements(unsigned char* column, int lane, T& array,
                                                             std::index_sequence<K...> /*all*/) {
    ((column = move(column, lane, array[K])), ...);
    return column;
  }

  template <class T>
  [[gnu::always_inline]] static unsigned char* move_members(unsigned char* column, int lane, T& value) {
#define WEFT_MEMBERS(count, ...)                  \
  if constexpr (member_count<T>() == count) {     \
    auto& [__VA_ARGS__] = value;                  \
    column = move_all(column, lane, __VA_ARGS__); \
  }
    WEFT_MEMBERS(1, a)
    WEFT_MEMBERS(2, a, b)
    WEFT_MEMBERS(3, a, b, c)
    WEFT_MEMBERS(4, a, b, c, d)
    WEFT_MEMBERS(5, a, b, c, d, e)
    WEFT_MEMBERS(6, a, b, c, d, e, f)
    WEFT_MEMBERS(7, a, b, c, d, e, f, g)
    WEFT_MEMBERS(8, a, b, c, d, e, f, g, h)
    WEFT_MEMBERS(9, a, b, c, d, e, f, g, h, i)
    WEFT_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
    WEFT_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
    WEFT_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    WEFT_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    WEFT_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    WEFT_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    WEFT_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef WEFT_MEMBERS
    return column;
  }

  // A type whose members cannot be named travels as words of its alignment.
  template <class T>
  [[gnu::always_inline]] static unsigned char* move_words(unsigned char* column, int lane, T& value) {
    using Word = std::conditional_t<(alignof(T) >= 8), std::uint64_t,
                                    std::conditional_t<alignof(T) == 4, std::uint32_t, unsigned char>>;
    Word words[sizeof(T) / sizeof(Word)];
    if constexpr (Store) __builtin_memcpy(words, &value, sizeof value);
    column = move(column, lane, words);
    if constexpr (!Store) __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
    return column;
  }
};

template <class State>
class LanePack {
 public:
  [[gnu::always_inline]] void load(int lane, State& state) {
    ColumnMoves<false>::move(columns_, lane, state);
  }
  [[gnu::always_inline]] void store(int lane, State& state) {
    ColumnMoves<true>::move(columns_, lane, state);
  }

  // A State to load into.
  [[gnu::always_inline]] static State blank() {
    if constexpr (std::is_default_constructible_v<State>) {
      return State();
    } else {
      const unsigned char zeros[sizeof(State)] = {};
      return __builtin_bit_cast(State, zeros);
    }
  }

 private:
  // Room for a state made of single bytes, each of which is widened.
  alignas(64) unsigned char columns_[4 * pack_lanes * sizeof(State)];
};

}  // namespace weft::detail
