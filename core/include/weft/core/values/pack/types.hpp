// Pack, Mask and PackIndex, and the conversions among them.
//
// In the last pack of a row, the lanes past the range's end are copies of the last real lane. A PackIndex
// starts so, and every operation keeps it so. They therefore use the same memory, raise the same traps and
// leave loops together with that lane.
#pragma once

#include <weft/core/array/layout.hpp>

#include "../math.hpp"
#include "instructions.hpp"

namespace weft {

/// A good N for packs whose main type is T.
template <class T>
inline constexpr int pack_size =
    static_cast<int>((backend_has_devices ? 32 : detail::packs::register_bytes) / sizeof(T));

namespace detail::packs {

template <class T>
concept Number = std::is_arithmetic_v<T> || Integer<T>;

// What an operator of packs takes: numbers, and at least one pack, mask or index.
template <class... T>
concept Combinable = ((PackLike<T> || Number<T>) && ...) && (PackLike<T> || ...);

template <int... Widths>
constexpr int common_width() {
  int width = 0;
  ((width = width == 0 ? Widths : width), ...);
  return width;
}

template <int A, int B>
struct SameWidth {
  static_assert(A == B || A == 0 || B == 0,
                "These packs have different widths. Give every Pack and PackIndex of a kernel the same N.");
  static constexpr bool value = A == B || A == 0 || B == 0;
};

template <class... T>
inline constexpr int width_among = common_width<width_of<T>...>();

template <int N>
struct ValidWidth {
  static_assert(N >= 1 && N <= 64 && (N & (N - 1)) == 0, "The N of a pack is a power of two from 1 to 64.");
  static constexpr int lanes = N >= 1 && N <= 64 && (N & (N - 1)) == 0 ? lanes_in<N> : 1;
};

template <class T, int N>
using LanesOf = Lanes<T, ValidWidth<N>::lanes>;
template <class T, int N>
using BitsOf = LanesOf<Signed<sizeof(T)>, N>;

template <class To, int N, class From>
WEFT_INLINE LanesOf<To, N> lanes_as(const From& value);
template <class T, int N, class From>
WEFT_INLINE BitsOf<T, N> bits_as(const From& value);

}  // namespace detail::packs

/// A value of T for each of N neighbouring items. It computes and converts as a T does, and on a GPU it is
/// one T.
template <class T, int N>
class Pack : public detail::packs::Base {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double> ||
                    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8),
                "A weft::Pack holds float, double or an integer of 8 to 64 bits. Truth values are a "
                "weft::Mask, and a Vec or a Complex holds packs.");

 public:
  using value_type = T;
  using weft_lane_type = T;
  static constexpr int weft_pack_width = N;

  Pack() = default;
  /// From a number, which every lane gets, or from any pack, mask or index.
  template <class From>
    requires detail::packs::Combinable<Pack, From> && (!std::is_base_of_v<Pack, From>)
  WEFT_INLINE Pack(From value) : weft_lanes(detail::packs::lanes_as<T, N>(value)) {}
  WEFT_INLINE explicit Pack(const detail::packs::LanesOf<T, N>& lanes) : weft_lanes(lanes) {}

  Pack(const Pack&) = default;
  Pack& operator=(const Pack&) & = default;
  ~Pack() WEFT_DETAIL_NOT_FOR_CAPTURE = default;

  template <detail::Arithmetic To>
  WEFT_INLINE explicit operator To() const {
    static_assert(sizeof(To) == 0,
                  "A weft::Pack holds a value for each lane, and is not one number. Convert it with "
                  "weft::cast<T>(pack), and add up its lanes with weft::reduce_packs.");
    return To{};
  }

  detail::packs::LanesOf<T, N> weft_lanes;
};

/// A truth value for each of N items, as comparing packs of T gives. Masks of all T combine and convert.
template <class T, int N>
class Mask : public detail::packs::Base {
 public:
  using value_type = bool;
  using weft_lane_type = bool;
  using weft_compared_type = T;
  static constexpr int weft_pack_width = N;

  Mask() = default;
  template <class From>
    requires std::is_same_v<detail::packs::Lane<From>, bool> && (!std::is_base_of_v<Mask, From>)
  WEFT_INLINE Mask(From value) : weft_lanes(detail::packs::bits_as<T, N>(value)) {}
  WEFT_INLINE explicit Mask(const detail::packs::BitsOf<T, N>& lanes) : weft_lanes(lanes) {}

  Mask(const Mask&) = default;
  Mask& operator=(const Mask&) & = default;
  ~Mask() WEFT_DETAIL_NOT_FOR_CAPTURE = default;

  template <std::same_as<bool> To>
  WEFT_INLINE explicit operator To() const {
    static_assert(sizeof(To) == 0,
                  "A mask holds a truth value for each lane, so if, while and ?: cannot test it. Choose with "
                  "weft::select(mask, a, b), or test weft::any_of(mask) or weft::all_of(mask).");
    return false;
  }

  detail::packs::BitsOf<T, N> weft_lanes;  // -1 or 0
};

/// The indices of N neighbouring items. Adding or subtracting an integer gives another, and in all other
/// arithmetic it is a `Pack<Index, N>`.
template <int N>
class PackIndex : public detail::packs::Base {
 public:
  using value_type = Index;
  using weft_lane_type = Index;
  static constexpr int weft_pack_width = N;

  template <detail::Integer Step>
  WEFT_INLINE PackIndex& operator+=(Step step) {
    weft_first += static_cast<Index>(step);
    return *this;
  }
  template <detail::Integer Step>
  WEFT_INLINE PackIndex& operator-=(Step step) {
    weft_first -= static_cast<Index>(step);
    return *this;
  }
  WEFT_INLINE PackIndex& operator++() { return *this += 1; }
  WEFT_INLINE PackIndex& operator--() { return *this -= 1; }

  template <detail::Arithmetic To>
  WEFT_INLINE explicit operator To() const {
    static_assert(sizeof(To) == 0,
                  "A weft::PackIndex holds an index for each lane, and is not one number. Convert it with "
                  "weft::cast<T>(index).");
    return To{};
  }

  Index weft_first;
  int weft_count;  // of real lanes
};

namespace detail::packs {

// Compares registers, or single numbers, into -1 or 0.
template <class T, int L, class Compare>
WEFT_INLINE Lanes<Signed<sizeof(T)>, L> compare(const Compare& holds, const Lanes<T, L>& a,
                                                const Lanes<T, L>& b) {
  if constexpr (L == 1) {
    return {static_cast<Signed<sizeof(T)>>(holds(a.vector, b.vector) ? -1 : 0)};
  } else {
    return each_register<Lanes<Signed<sizeof(T)>, L>>(holds, a, b);
  }
}

template <class T, int L>
WEFT_INLINE Lanes<T, L> blend(const Lanes<Signed<sizeof(T)>, L>& mask, const Lanes<T, L>& a,
                              const Lanes<T, L>& b) {
  return each_register<Lanes<T, L>>([](const auto& bits, const auto& x, const auto& y)
                                        WEFT_DETAIL_PART { return bits < 0 ? x : y; },
                                    mask, a, b);
}

// 0, 1, 2 and so on, up to the last real lane.
template <class T, int L>
WEFT_INLINE Lanes<T, L> lane_numbers(int count) {
  const auto all = build<Lanes<T, L>>([](auto at) WEFT_DETAIL_PART { return decltype(at)::value; });
  if (L == 1 || count == L) return all;
  return each_register<Lanes<T, L>>([](const auto& a, const auto& b)
                                        WEFT_DETAIL_PART { return a < b ? a : b; },
                                    all, broadcast<T, L>(static_cast<T>(count - 1)));
}

template <class To, int L>
WEFT_INLINE Lanes<To, L> indices_as(Index first, int count) {
  const auto sum = [](const auto& a, const auto& b) WEFT_DETAIL_PART { return a + b; };
  if constexpr (L == 1) {
    return {static_cast<To>(first)};
  } else if constexpr (std::is_integral_v<To>) {
    using Wrapping = std::make_unsigned_t<To>;
    return each_register<Lanes<To, L>>(sum, broadcast<Wrapping, L>(static_cast<Wrapping>(first)),
                                       lane_numbers<Wrapping, L>(count));
  } else {
    // Before AVX-512, vectors cannot convert 64-bit integers.
    if (first >= INT32_MIN && first <= INT32_MAX - L) [[likely]]
      return convert<To>(indices_as<std::int32_t, L>(first, count));
    return convert<To>(indices_as<Index, L>(first, count));
  }
}

template <class To, int N, class From>
WEFT_INLINE LanesOf<To, N> lanes_as(const From& value) {
  constexpr int lanes = ValidWidth<N>::lanes;
  if constexpr (PackLike<From>) note_pack(PackEvent::read, &value);
  if constexpr (!SameWidth<N, width_of<From>>::value) {
    return {};
  } else if constexpr (!PackLike<From>) {
    return broadcast<To, lanes>(static_cast<To>(value));
  } else if constexpr (is_pack_index<From>) {
    return indices_as<To, lanes>(value.weft_first, value.weft_count);
  } else if constexpr (std::is_same_v<Lane<From>, bool>) {
    return blend(bits_as<To, N>(value), broadcast<To, lanes>(1), broadcast<To, lanes>(0));
  } else {
    if constexpr (std::is_integral_v<Lane<From>>) return as_loaded(convert<To>(value.weft_lanes));
    return convert<To>(value.weft_lanes);
  }
}

// Anything as a mask for packs of T: a number is true unless it is zero.
template <class T, int N, class From>
WEFT_INLINE BitsOf<T, N> bits_as(const From& value) {
  using Bits = Signed<sizeof(T)>;
  if constexpr (PackLike<From>) note_pack(PackEvent::read, &value);
  if constexpr (!SameWidth<N, width_of<From>>::value) {
    return {};
  } else if constexpr (!PackLike<From>) {
    return broadcast<Bits, ValidWidth<N>::lanes>(static_cast<Bits>(static_cast<bool>(value) ? -1 : 0));
  } else if constexpr (std::is_same_v<Lane<From>, bool>) {
    return convert<Bits>(value.weft_lanes);
  } else {
    return convert<Bits>(compare([](const auto& a, const auto& b) WEFT_DETAIL_PART { return a != b; },
                                 lanes_as<Lane<From>, N>(value), lanes_as<Lane<From>, N>(0)));
  }
}

}  // namespace detail::packs
}  // namespace weft
