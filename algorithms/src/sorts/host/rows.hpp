// Bitonic sorting networks on rows of 32 cells, of 16 or 32 bits, with AVX-512.
#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <bit>
#include <cstdint>
#include <utility>

#include "../../layer/host/vectors.hpp"

#define WEFT_NETWORK WEFT_AVX512 [[gnu::always_inline]] inline

namespace weft::detail::cpu {

inline constexpr std::uint32_t row_cells = 32;

template <class Cell>
struct Lanes {
  static constexpr bool narrow = sizeof(Cell) == 2;
  static constexpr int count = 64 / sizeof(Cell);
  using Vector = typename VectorOf<Cell, count>::type;

  WEFT_NETWORK static __m512i min(__m512i a, __m512i b) {
    return narrow ? _mm512_min_epu16(a, b) : _mm512_maskz_min_epu32(0xffff, a, b);
  }
  WEFT_NETWORK static __m512i max(__m512i a, __m512i b) {
    return narrow ? _mm512_max_epu16(a, b) : _mm512_maskz_max_epu32(0xffff, a, b);
  }

  // Gives lane k the value of lane k ^ Pattern.
  template <int Pattern>
  WEFT_NETWORK static __m512i partners(__m512i values) {
    if constexpr (narrow && Pattern == 1) {
      // As bytes, since the rotation that a compiler would pick competes with the comparisons for a port.
      return _mm512_shuffle_epi8(values, _mm512_set4_epi32(0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302));
    } else {
      return shuffled<Pattern>(reinterpret_cast<Vector>(values), std::make_integer_sequence<int, count>{});
    }
  }

  // For each pattern in turn, puts each lane and its partner in order.
  template <int Pattern, int... Rest>
  WEFT_NETWORK static __m512i exchange(__m512i values) {
    constexpr unsigned bit = std::bit_floor(unsigned{Pattern});
    const __m512i other = partners<Pattern>(values), lesser = min(values, other);
    if constexpr (narrow && bit == 1) {
      values = _mm512_mask_max_epu16(lesser, 0xaaaaaaaa, values, other);
    } else {
      // The greater is the three-way exclusive or, which more ports can compute than a maximum.
      constexpr unsigned word_bit = narrow ? bit / 2 : bit;
      constexpr auto upper = static_cast<__mmask16>(0xffff / ((1U << word_bit) + 1) << word_bit);
      values = _mm512_mask_ternarylogic_epi32(lesser, upper, values, other, 0x96);
    }
    if constexpr (sizeof...(Rest) > 0) values = exchange<Rest...>(values);
    return values;
  }

  WEFT_NETWORK static __m512i sort_sixteens(__m512i values) {
    return exchange<1, 3, 1, 7, 2, 1, 15, 4, 2, 1>(values);
  }

 private:
  template <int Pattern, int... Lane>
  WEFT_NETWORK static __m512i shuffled(Vector values, std::integer_sequence<int, Lane...> /*lanes*/) {
    return reinterpret_cast<__m512i>(__builtin_shufflevector(values, values, (Lane ^ Pattern)...));
  }
};

// `sorted` fills the cells that are not present with the greatest value. `merge` leaves the lesser half of
// two sorted rows in the first and the greater in the second. `half` gives 16 cells as 32-bit lanes.
template <class Cell>
struct Row;

template <>
struct Row<std::uint16_t> {
  using L = Lanes<std::uint16_t>;
  __m512i cells;

  WEFT_NETWORK static Row sorted(const std::uint16_t* from, std::uint32_t present) {
    return {L::exchange<31, 8, 4, 2, 1>(
        L::sort_sixteens(_mm512_mask_loadu_epi16(_mm512_set1_epi16(-1), present, from)))};
  }

  WEFT_NETWORK static void merge(Row& a, Row& b) {
    const __m512i reversed = L::partners<31>(b.cells);
    b.cells = L::exchange<16, 8, 4, 2, 1>(L::max(a.cells, reversed));
    a.cells = L::exchange<16, 8, 4, 2, 1>(L::min(a.cells, reversed));
  }

  template <int Half>
  WEFT_NETWORK __m512i half() const {
    return _mm512_maskz_cvtepu16_epi32(0xffff, _mm512_maskz_extracti64x4_epi64(0xf, cells, Half));
  }
};

template <>
struct Row<std::uint32_t> {
  using L = Lanes<std::uint32_t>;
  __m512i first, second;

  WEFT_NETWORK static Row sorted(const std::uint32_t* from, std::uint32_t present) {
    const __m512i greatest = _mm512_set1_epi32(-1);
    const __m512i a = _mm512_mask_loadu_epi32(greatest, static_cast<__mmask16>(present), from);
    const __m512i b = _mm512_mask_loadu_epi32(greatest, static_cast<__mmask16>(present >> 16), from + 16);
    return from_bitonic(L::sort_sixteens(a), L::partners<15>(L::sort_sixteens(b)));
  }

  WEFT_NETWORK static void merge(Row& a, Row& b) {
    const __m512i front = L::partners<15>(b.second), back = L::partners<15>(b.first);
    b = from_bitonic(L::max(a.first, front), L::max(a.second, back));
    a = from_bitonic(L::min(a.first, front), L::min(a.second, back));
  }

  template <int Half>
  WEFT_NETWORK __m512i half() const {
    return Half == 0 ? first : second;
  }

  WEFT_NETWORK static Row from_bitonic(__m512i a, __m512i b) {
    return {L::exchange<8, 4, 2, 1>(L::min(a, b)), L::exchange<8, 4, 2, 1>(L::max(a, b))};
  }
};

}  // namespace weft::detail::cpu

#endif
