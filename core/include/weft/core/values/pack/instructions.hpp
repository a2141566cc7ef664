// The few operations on a register that the compilers' vector types lack. They use built-in functions, as
// <immintrin.h> would add half a second to every file.
#pragma once

#include "lanes.hpp"

#if defined(__SSE2__) && !defined(WEFT_COMPILES_DEVICE_CODE)
#define WEFT_DETAIL_X86
#endif

namespace weft::detail::packs {

template <class T, class Vector>
WEFT_INLINE auto as_lanes_of(const Vector& vector) {
  return __builtin_bit_cast(typename VectorOf<T, sizeof(Vector) / sizeof(T)>::type, vector);
}

// `Masked<Bytes of a lane, Bytes of a register>` has `load` and `store` where the processor can leave lanes
// out. Both take a mask's register, and `load` a register of what those lanes get.
template <std::size_t LaneBytes, std::size_t Bytes>
struct Masked {
  static constexpr bool exists = false;
};

#if defined(WEFT_DETAIL_X86) && defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
// The compilers do not agree on what these functions' pointers point to.
struct Address {
  void* value;
  template <class T>
  [[gnu::always_inline]] operator T*() const {
    return static_cast<T*>(value);
  }
};

#define WEFT_DETAIL_MASKED(Lane, letter, mode, bits)                                                    \
  template <>                                                                                           \
  struct Masked<sizeof(Lane), (bits) / 8> {                                                             \
    static constexpr bool exists = true;                                                                \
    using Bits = VectorOf<Lane, (bits) / 8 / sizeof(Lane)>::type;                                       \
    [[gnu::always_inline]] static Bits load(const void* from, const Bits& mask,                         \
                                            const Bits& others) noexcept {                              \
      return __builtin_ia32_loaddqu##mode##bits##_mask(Address{const_cast<void*>(from)}, others,        \
                                                       __builtin_ia32_cvt##letter##2mask##bits(mask));  \
    }                                                                                                   \
    [[gnu::always_inline]] static void store(void* to, const Bits& mask, const Bits& values) noexcept { \
      __builtin_ia32_storedqu##mode##bits##_mask(Address{to}, values,                                   \
                                                 __builtin_ia32_cvt##letter##2mask##bits(mask));        \
    }                                                                                                   \
  };
#define WEFT_DETAIL_MASKED_SIZES(bits)   \
  WEFT_DETAIL_MASKED(char, b, qi, bits)  \
  WEFT_DETAIL_MASKED(short, w, hi, bits) \
  WEFT_DETAIL_MASKED(int, d, si, bits)   \
  WEFT_DETAIL_MASKED(long long, q, di, bits)
WEFT_DETAIL_MASKED_SIZES(128)
WEFT_DETAIL_MASKED_SIZES(256)
WEFT_DETAIL_MASKED_SIZES(512)
#undef WEFT_DETAIL_MASKED_SIZES
#elif defined(WEFT_DETAIL_X86) && defined(__AVX2__)
#define WEFT_DETAIL_MASKED(Lane, bytes, name)                                                           \
  template <>                                                                                           \
  struct Masked<sizeof(Lane), bytes> {                                                                  \
    static constexpr bool exists = true;                                                                \
    using Bits = VectorOf<Lane, (bytes) / sizeof(Lane)>::type;                                          \
    [[gnu::always_inline]] static Bits load(const void* from, const Bits& mask,                         \
                                            const Bits& others) noexcept {                              \
      return __builtin_ia32_maskload##name(static_cast<const Bits*>(from), mask) | (others & ~mask);    \
    }                                                                                                   \
    [[gnu::always_inline]] static void store(void* to, const Bits& mask, const Bits& values) noexcept { \
      __builtin_ia32_maskstore##name(static_cast<Bits*>(to), mask, values);                             \
    }                                                                                                   \
  };
WEFT_DETAIL_MASKED(int, 16, d)
WEFT_DETAIL_MASKED(int, 32, d256)
WEFT_DETAIL_MASKED(long long, 16, q)
WEFT_DETAIL_MASKED(long long, 32, q256)
#endif
#undef WEFT_DETAIL_MASKED

// Whether a mask has a lane that is set.
template <class T, int L>
WEFT_INLINE bool any_lane(const Lanes<T, L>& mask) noexcept {
  constexpr std::size_t bytes = sizeof(T) * L;
  if constexpr (Lanes<T, L>::split) {
    const auto either = [](const auto& a, const auto& b) WEFT_DETAIL_PART { return a | b; };
    return any_lane(each_register<Lanes<T, L / 2>>(either, mask.low, mask.high));
  } else if constexpr (bytes <= 8) {
    return __builtin_bit_cast(Signed<bytes>, mask.vector) != 0;
#ifdef WEFT_DETAIL_X86
  } else if constexpr (bytes == 16) {
    return __builtin_ia32_pmovmskb128(as_lanes_of<char>(mask.vector)) != 0;
#ifdef __AVX2__
  } else if constexpr (bytes == 32) {
    return __builtin_ia32_pmovmskb256(as_lanes_of<char>(mask.vector)) != 0;
#endif
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  } else if constexpr (sizeof(T) == 8) {
    return __builtin_ia32_cvtq2mask512(as_lanes_of<long long>(mask.vector)) != 0;
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_ia32_cvtd2mask512(as_lanes_of<int>(mask.vector)) != 0;
  } else if constexpr (bytes == 64) {
    return __builtin_ia32_cvtb2mask512(as_lanes_of<char>(mask.vector)) != 0;
#endif
#endif
  } else {
    const auto halves = as_lanes_of<std::int64_t>(mask.vector);
    return (halves[0] | halves[1]) != 0;
  }
}

// Whether one instruction multiplies the low halves of 64-bit lanes.
#if defined(WEFT_DETAIL_X86) && !defined(WEFT_GPU_COMPILER)
inline constexpr bool multiplies_low_halves = true;
#else
inline constexpr bool multiplies_low_halves = false;
#endif

// The whole products of a register's low halves and a factor. g++ does not find that instruction.
template <class Vector>
WEFT_INLINE Vector low_halves_times(const Vector& x, std::uint32_t factor) noexcept {
#if defined(WEFT_DETAIL_X86) && !defined(WEFT_GPU_COMPILER) && !defined(__clang__)
  const auto a = as_lanes_of<int>(x), b = as_lanes_of<int>(Vector{} + factor);
  if constexpr (sizeof x == 16) return Vector(__builtin_ia32_pmuludq128(a, b));
#ifdef __AVX2__
  if constexpr (sizeof x == 32) return Vector(__builtin_ia32_pmuludq256(a, b));
#endif
#ifdef __AVX512F__
  if constexpr (sizeof x == 64)
    return Vector(__builtin_ia32_pmuludq512_mask(a, b, as_lanes_of<long long>(x), 0xFF));
#endif
#endif
  return (x & 0xFFFFFFFF) * factor;
}

// A kernel is compiled twice, for whole packs and for a row's last one, and both copies must round alike. The
// compiler fuses a product with a sum depending on what else uses it, and of plain accesses it learns more
// than of masked ones: that two loads are one, or that a store is dead. These two functions give back the
// same values, but hide where they come from and where they go.
#if defined(WEFT_DETAIL_X86)
#define WEFT_DETAIL_IN_REGISTER "+v"
#elif defined(__aarch64__) && !defined(WEFT_COMPILES_DEVICE_CODE)
#define WEFT_DETAIL_IN_REGISTER "+w"
#endif

#ifdef __clang__
inline constexpr std::size_t least_in_register = 16;
#else
inline constexpr std::size_t least_in_register = 8;
#endif

template <bool Kept, class T, int L>
WEFT_INLINE Lanes<T, L> hidden(Lanes<T, L> values) {
  if constexpr (Lanes<T, L>::split) {
    return {hidden<Kept>(values.low), hidden<Kept>(values.high)};
  } else {
#ifdef WEFT_DETAIL_IN_REGISTER
    if constexpr (std::is_floating_point_v<T> && L > 1 && sizeof values >= least_in_register) {
      auto vector = values.vector;
      if constexpr (Kept) {
        asm volatile("" : WEFT_DETAIL_IN_REGISTER(vector));
      } else {
        asm("" : WEFT_DETAIL_IN_REGISTER(vector));
      }
      return {vector};
    }
#endif
    return values;
  }
}

// The same for an integer that decides a branch, which neither copy may then drop.
template <class T>
WEFT_INLINE T hidden_number(T value) {
#ifdef WEFT_DETAIL_IN_REGISTER
  asm("" : "+r"(value));
#endif
  return value;
}

template <class T, int L>
WEFT_INLINE Lanes<T, L> as_loaded(const Lanes<T, L>& values) {
#ifdef __clang__
  return values;  // it sees through masked loads as well
#else
  return hidden<false>(values);
#endif
}

template <class T, int L>
WEFT_INLINE Lanes<T, L> as_stored(const Lanes<T, L>& values) {
  return hidden<true>(values);
}

}  // namespace weft::detail::packs

#undef WEFT_DETAIL_IN_REGISTER
#undef WEFT_DETAIL_X86
