// Philox for many counters at once. A block's four words lie in the low halves of one 64-bit lane of four
// vectors, where the widening multiply takes them, and the high halves hold whatever falls there.
#include <weft/algorithms/random/host/philox_run.hpp>

#include "../../layer/host/vectors.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace weft::detail {

namespace {

using namespace cpu;

template <int Bytes>
using LongWords = Vector<std::uint64_t, Bytes>;

// Compilers do not find the widening multiply, without which the rounds take twice as long or more.
inline void multiply_low_halves(LongWords<16>& a, std::uint32_t factor) {
#if defined(__x86_64__)
  a = LongWords<16>(_mm_mul_epu32(__m128i(a), _mm_set1_epi64x(factor)));
#elif defined(__aarch64__)
  a = LongWords<16>(vmull_n_u32(vmovn_u64(uint64x2_t(a)), factor));
#else
  a = (a & 0xFFFFFFFF) * factor;
#endif
}

#ifdef __x86_64__
WEFT_AVX2 inline void multiply_low_halves(LongWords<32>& a, std::uint32_t factor) {
  a = LongWords<32>(_mm256_mul_epu32(__m256i(a), _mm256_set1_epi64x(factor)));
}
WEFT_AVX512 inline void multiply_low_halves(LongWords<64>& a, std::uint32_t factor) {
  a = LongWords<64>(_mm512_maskz_mul_epu32(0xFF, __m512i(a), _mm512_set1_epi64(factor)));
}
#endif

template <class V>
WEFT_IN_VECTORS inline V swap_halves(const V& a) {
  const auto halves = Vector<std::uint32_t, sizeof(V)>(a);
  return V(pick(halves, halves, [](int k) { return k ^ 1; }));
}

template <class V>
WEFT_IN_VECTORS inline void store(const V& bits, std::uint32_t* to) {
  store_vector(to, bits);
}

template <class V>
WEFT_IN_VECTORS inline void store(const V& bits, float* to) {
  __builtin_prefetch(to + 512, 1);  // stores alone would stall the rounds at each new cache line
  const auto top_bits = Vector<int, sizeof(V)>(Vector<std::uint32_t, sizeof(V)>(bits) >> 8);
  store_vector(to, __builtin_convertvector(top_bits, Vector<float, sizeof(V)>) * 0x1p-24F);
}

template <class V, class T>
WEFT_IN_VECTORS inline void generate_in(Vec<std::uint32_t, 4> start, Vec<std::uint32_t, 2> key, int blocks,
                                        T* out) {
  constexpr int lanes = lanes_of<V>;
  // Independent vectors in flight, to hide the multiply's latency, as far as the registers go.
  constexpr int sets = lanes == 8 ? 4 : 2;
  static_assert(philox_batch % (lanes * sets) == 0);
  // Interleaving takes the even lanes and then the odd ones, so the blocks are dealt out to suit.
  V numbers{};
  for (unsigned lane = 0; lane < lanes; ++lane) numbers[lane] = start[0] + lane / 2 + lane % 2 * (lanes / 2);

  for (int done = 0; done < blocks; done += lanes * sets) {
    V a[sets], b[sets], c[sets], d[sets];
    WEFT_UNROLL
    for (int set = 0; set < sets; ++set, numbers += lanes) {
      a[set] = numbers;
      b[set] = in_all_lanes<V>(start[1]);
      c[set] = in_all_lanes<V>(start[2]);
      d[set] = in_all_lanes<V>(start[3]);
    }
    WEFT_UNROLL
    for (std::uint32_t number = 0; number < philox_rounds; ++number) {
      const V key_0 = in_all_lanes<V>(key[0] + number * philox_key_step_0);
      const V key_1 = in_all_lanes<V>(key[1] + number * philox_key_step_1);
      // The last round leaves two finished words in each lane of `a` and of `c`.
      const V kept = number + 1 < philox_rounds ? ~V{} : V{} + 0xFFFFFFFF;
      WEFT_UNROLL
      for (int set = 0; set < sets; ++set) {
        V first = a[set], second = c[set];
        multiply_low_halves(first, philox_multiplier_0);
        multiply_low_halves(second, philox_multiplier_1);
        a[set] = swap_halves(second) ^ (b[set] & kept) ^ key_0;
        c[set] = swap_halves(first) ^ (d[set] & kept) ^ key_1;
        b[set] = second;
        d[set] = first;
      }
    }
    WEFT_UNROLL
    for (int set = 0; set < sets; ++set, out += 4 * lanes) {
      store(zip<0>(a[set], c[set]), out);
      store(zip<1>(a[set], c[set]), out + 2 * lanes);
    }
  }
}

template <class T>
void generate(Vec<std::uint32_t, 4> counter, Vec<std::uint32_t, 2> key, int blocks, T* out) {
  with_vectors<64>([=](auto width) WEFT_IN_VECTORS {
    generate_in<LongWords<decltype(width)::value>>(counter, key, blocks, out);
  });
}

}  // namespace

void philox_run(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks,
                std::uint32_t* words) {
  generate(counter, key, blocks, words);
}

void philox_run(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks,
                float* fractions) {
  generate(counter, key, blocks, fractions);
}

}  // namespace weft::detail
