// What the rest of core knows of packs.
#pragma once

#include <cstddef>
#include <type_traits>
#include <weft/core/macros.hpp>

#include "registers.hpp"

namespace weft {

template <class T, int N>
class WEFT_DETAIL_PACK_ABI Pack;
template <class T, int N>
class WEFT_DETAIL_PACK_ABI Mask;
template <int N>
class WEFT_DETAIL_PACK_ABI PackIndex;
template <class T, int N>
struct Vec;
template <class T>
class Complex;

namespace detail {

// The N of a Pack, a Mask or a PackIndex, or of the parts of a Vec or a Complex. Otherwise 0.
template <class T>
inline constexpr int width_of = 0;
template <class T>
  requires requires { T::weft_pack_width; }
inline constexpr int width_of<T> = T::weft_pack_width;
template <class T, int K>
inline constexpr int width_of<Vec<T, K>> = width_of<T>;
template <class T>
inline constexpr int width_of<Complex<T>> = width_of<T>;

template <class... T>
concept AnyPacked = ((width_of<T> != 0) || ...);

// Holds one number in each lane.
template <class T>
concept PackLike = requires { typename T::weft_lane_type; };

template <class T>
inline constexpr bool is_pack_index = false;
template <int N>
inline constexpr bool is_pack_index<PackIndex<N>> = true;

// The checked back end follows the value of each `a(i)` with packs, to see whether a change of it is lost.
enum class PackEvent : unsigned char { read, assigned, updating };
#ifdef WEFT_DETAIL_CHECKS_VEC
void note_pack(PackEvent event, const void* pack) noexcept;
void load_begins(const void* value, std::size_t size, std::size_t part_size, const void* element);
void load_ends(const void* value) noexcept;
#else
WEFT_INLINE void note_pack(PackEvent /*event*/, const void* /*pack*/) {}
#endif

// Argument-dependent lookup finds the operators of packs here, and other types never meet them.
namespace packs {
struct Base {
#ifdef WEFT_DETAIL_CHECKS_VEC
  Base() = default;
  Base(const Base& other) noexcept { note_pack(PackEvent::read, &other); }
  Base& operator=(const Base& other) noexcept {  // NOLINT(bugprone-unhandled-self-assignment)
    note_pack(PackEvent::read, &other);
    note_pack(PackEvent::assigned, this);
    return *this;
  }
  ~Base() = default;
#endif
};

template <class T>
struct LaneOf {
  using type = T;
};
template <PackLike T>
struct LaneOf<T> {
  using type = typename T::weft_lane_type;
};
template <class T>
using Lane = typename LaneOf<T>::type;
}  // namespace packs

}  // namespace detail
}  // namespace weft
