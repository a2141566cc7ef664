// Counts the numbers from 0 to 255 without a store for each. They are sorted into quarters by their top two
// bits. The other six turn a number into one bit of a 64-bit word, and carry-save adders sum such words bit
// by bit, eight words to a vector. Only one carry in 64 ever reaches an ordinary counter.
#pragma once

#include <immintrin.h>

#include <cstdint>
#include <cstring>
#include <weft/algorithms/indexed/host/tally.hpp>
#include <weft/core/macros.hpp>

#include "../../layer/host/vectors.hpp"

// g++ 12 takes the undefined operand inside its own AVX-512 intrinsics for a mistake.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

namespace weft::detail::cpu {

class ByteTally {
 public:
  // Adds `(value - origin) >> shift` where that is below 256, for whole batches of values. Returns the
  // first value that it left.
  WEFT_AVX512_BYTES const std::uint32_t* add(const std::uint32_t* values, const std::uint32_t* end,
                                             std::uint32_t origin, int shift) {
    const __m512i origins = _mm512_set1_epi32(static_cast<int>(origin)), shifts = _mm512_set1_epi32(shift);
    // One stream of reads leaves the prefetchers idle, so a batch takes 32 values from each of eight.
    static_assert(Tally::batch == 8 * 32);
    const Index stride = (end - values) / Tally::batch * 32;
    for (Index done = 0; done < stride; done += 32) {
      Index filled[4] = {quarters_[0].filled, quarters_[1].filled, quarters_[2].filled, quarters_[3].filled};
      WEFT_UNROLL
      for (int stream = 0; stream < 8; stream += 2) {
        const std::uint32_t *const one = values + stream * stride + done, *const other = one + stride;
        const __m512i first = numbers_at(one, origins, shifts);
        const __m512i second = numbers_at(other, origins, shifts);
        const __m512i bytes = _mm512_packus_epi16(first, second);
        const __m512i excess = _mm512_packs_epi16(_mm512_srli_epi16(first, 8), _mm512_srli_epi16(second, 8));
        const __mmask64 wanted = _mm512_testn_epi8_mask(excess, excess);
        const __mmask64 upper = _mm512_movepi8_mask(bytes),
                        odd = _mm512_movepi8_mask(_mm512_add_epi8(bytes, bytes));
        const __mmask64 halves[] = {_kandn_mask64(upper, wanted), _kand_mask64(upper, wanted)};
        WEFT_UNROLL
        for (int k = 0; k < 4; ++k) {
          const __mmask64 members =
              k % 2 == 0 ? _kandn_mask64(odd, halves[k / 2]) : _kand_mask64(odd, halves[k / 2]);
          _mm512_storeu_si512(quarters_[k].waiting + filled[k],
                              _mm512_mask_compress_epi8(bytes, members, bytes));
          filled[k] += __builtin_popcountll(members);
        }
      }
      WEFT_UNROLL
      for (int k = 0; k < 4; ++k) {
        quarters_[k].filled = filled[k];
        if (filled[k] >= round) quarters_[k].count_round();
      }
    }
    return values + 8 * stride;
  }

  void add_counts_to(std::uint32_t* counts, Index cells) {
    for (Index first = 0; first < cells; first += 64) {
      const std::uint32_t* const own = quarters_[first / 64].finish();
      for (Index k = 0; k < 64 && first + k < cells; ++k) counts[first + k] += own[k];
    }
  }

 private:
  static constexpr int ahead = 256;  // values, for prefetching
  static constexpr int depth = 6;
  static constexpr int round = 8 << depth;  // the numbers that make one vector of carries

  // 32 of them. Packing keeps what is negative negative, and what is too large too large.
  WEFT_AVX512_BYTES [[gnu::always_inline]] static __m512i numbers_at(const std::uint32_t* at, __m512i origins,
                                                                     __m512i shifts) {
    __builtin_prefetch(at + ahead, 0, 2);
    __builtin_prefetch(at + ahead + 16, 0, 2);
    return _mm512_packs_epi32(
        _mm512_srlv_epi32(_mm512_sub_epi32(_mm512_loadu_si512(at), origins), shifts),
        _mm512_srlv_epi32(_mm512_sub_epi32(_mm512_loadu_si512(at + 16), origins), shifts));
  }

  struct alignas(64) Quarter {
    __m512i planes[depth];  // plane p holds bit p of each word's 64 counts
    std::uint32_t counts[64];
    std::uint8_t waiting[round + Tally::batch + 64];
    Index filled;

    // Adds 2^Level vectors of words, from number `first` on, to the planes below Level. Returns the carries.
    template <int Level>
    WEFT_AVX512_BYTES [[gnu::always_inline]] __m512i carries(__m512i* sums, int first) const {
      if constexpr (Level == 0) {
        // A rotation reads only the low six bits of each word, so loads a byte apart serve for all 64 bytes.
        return _mm512_rolv_epi64(_mm512_set1_epi64(1),
                                 _mm512_loadu_si512(waiting + first / 8 * 64 + first % 8));
      } else {
        const __m512i a = carries<Level - 1>(sums, first),
                      b = carries<Level - 1>(sums, first + (1 << (Level - 1)));
        __m512i& sum = sums[Level - 1];
        sum = _mm512_ternarylogic_epi64(sum, a, b, 0x96);
        // The majority of the three inputs, from the new sum, so that no operand has to be copied.
        return _mm512_ternarylogic_epi64(a, b, sum, 0xD4);
      }
    }

    WEFT_AVX512_BYTES void add_bits(__m512i words, int weight) {
      alignas(64) std::uint64_t masks[8];
      _mm512_store_si512(masks, words);
      __m512i set = _mm512_setzero_si512();
      for (const std::uint64_t mask : masks) set = _mm512_mask_add_epi8(set, mask, set, _mm512_set1_epi8(1));
      alignas(64) std::uint8_t found[64];
      _mm512_store_si512(found, set);
      for (int k = 0; k < 64; k += 16) {
        const __m512i wide =
            _mm512_cvtepu8_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(found + k)));
        const __m512i amount = _mm512_sllv_epi32(wide, _mm512_set1_epi32(weight));
        _mm512_storeu_si512(counts + k, _mm512_add_epi32(_mm512_loadu_si512(counts + k), amount));
      }
    }

    WEFT_AVX512_BYTES [[gnu::noinline]] void count_round() {
      __m512i sums[depth];
      WEFT_UNROLL
      for (int plane = 0; plane < depth; ++plane) sums[plane] = planes[plane];
      add_bits(carries<depth>(sums, 0), depth);
      WEFT_UNROLL
      for (int plane = 0; plane < depth; ++plane) planes[plane] = sums[plane];
      WEFT_UNROLL
      for (int at = 0; at < Tally::batch; at += 64)
        _mm512_storeu_si512(waiting + at, _mm512_loadu_si512(waiting + round + at));
      filled -= round;
    }

    WEFT_AVX512_BYTES const std::uint32_t* finish() {
      for (int plane = 0; plane < depth; ++plane) add_bits(planes[plane], plane);
      for (Index k = 0; k < filled; ++k) ++counts[waiting[k] % 64];
      return counts;
    }
  };

  Quarter quarters_[4];
};

}  // namespace weft::detail::cpu
