// Philox for many counters at once. A block's four words lie in the low halves of one 64-bit lane of four
// vectors, where the widening multiply takes them, and the high halves hold whatever falls there.
#include <weft/algorithms/random/host/philox_run.hpp>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

// g++ 12 takes the undefined operand inside its own AVX-512 intrinsics for a mistake.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

namespace weft::detail {

namespace {

#ifdef __SSE2__

#if defined(__AVX512F__)
constexpr int lanes = 8;
#define WEFT_X86(name) _mm512_##name
using Register = __m512i;
#elif defined(__AVX2__)
constexpr int lanes = 4;
#define WEFT_X86(name) _mm256_##name
using Register = __m256i;
#else
constexpr int lanes = 2;
#define WEFT_X86(name) _mm_##name
using Register = __m128i;
#endif

// Independent vectors in flight, to hide the multiply's latency, as far as the registers go.
constexpr int chains = lanes == 8 ? 4 : 2;
static_assert(philox_batch % (lanes * chains) == 0);

using Lanes [[gnu::vector_size(8 * lanes)]] = std::uint64_t;

[[gnu::always_inline]] inline Lanes times_low_halves(Lanes a, std::uint64_t factor) {
  return Lanes(WEFT_X86(mul_epu32)(Register(a), Register(Lanes{} + factor)));
}

[[gnu::always_inline]] inline Lanes swap_halves(Lanes a) {
#ifdef __AVX512F__
  return Lanes(_mm512_shuffle_epi32(Register(a), _MM_PERM_CDAB));
#else
  return Lanes(WEFT_X86(shuffle_epi32)(Register(a), 0xB1));
#endif
}

[[gnu::always_inline]] inline void store(Register bits, std::uint32_t* to) {
  __builtin_memcpy(to, &bits, sizeof bits);
}

[[gnu::always_inline]] inline void store(Register bits, float* to) {
  __builtin_prefetch(to + 512, 1);  // stores alone would stall the rounds at each new cache line
  WEFT_X86(storeu_ps)(to, WEFT_X86(cvtepi32_ps)(WEFT_X86(srli_epi32)(bits, 8)) * 0x1p-24f);
}

template <class T>
void generate(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks, T* out) {
  constexpr std::uint64_t low_half = 0xFFFFFFFF;
  const Vec<std::uint32_t, 4> start = counter;
  const Vec<std::uint32_t, 2> first_key = key;
  // Interleaving takes the even lanes and then the odd ones, so the blocks are dealt out to suit.
  Lanes numbers;
  for (unsigned lane = 0; lane < lanes; ++lane) numbers[lane] = start[0] + lane / 2 + lane % 2 * (lanes / 2);

  for (int done = 0; done < blocks; done += lanes * chains) {
    Lanes a[chains], b[chains], c[chains], d[chains];
    WEFT_UNROLL
    for (int chain = 0; chain < chains; ++chain, numbers += lanes) {
      a[chain] = numbers;
      b[chain] = Lanes{} + start[1];
      c[chain] = Lanes{} + start[2];
      d[chain] = Lanes{} + start[3];
    }
    WEFT_UNROLL
    for (std::uint32_t number = 0; number < philox_rounds; ++number) {
      const std::uint64_t key_0 = first_key[0] + number * philox_key_step_0;
      const std::uint64_t key_1 = first_key[1] + number * philox_key_step_1;
      // The last round leaves two finished words in each lane of `a` and of `c`.
      const std::uint64_t kept = number + 1 < philox_rounds ? ~std::uint64_t{0} : low_half;
      WEFT_UNROLL
      for (int chain = 0; chain < chains; ++chain) {
        const Lanes first = times_low_halves(a[chain], philox_multiplier_0);
        const Lanes second = times_low_halves(c[chain], philox_multiplier_1);
        a[chain] = swap_halves(second) ^ (b[chain] & kept) ^ key_0;
        c[chain] = swap_halves(first) ^ (d[chain] & kept) ^ key_1;
        b[chain] = second;
        d[chain] = first;
      }
    }
    WEFT_UNROLL
    for (int chain = 0; chain < chains; ++chain, out += 4 * lanes) {
      const Register even = WEFT_X86(unpacklo_epi64)(Register(a[chain]), Register(c[chain]));
      const Register odd = WEFT_X86(unpackhi_epi64)(Register(a[chain]), Register(c[chain]));
      store(even, out);
      store(odd, out + 2 * lanes);
    }
  }
}

#undef WEFT_X86

#else

template <class T>
void generate(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks, T* out) {
  const Vec<std::uint32_t, 4> start = counter;
  const Vec<std::uint32_t, 2> own_key = key;
  for (int block = 0; block < blocks; ++block) {
    const auto bits =
        philox({start[0] + static_cast<std::uint32_t>(block), start[1], start[2], start[3]}, own_key);
    for (const std::uint32_t word : bits) {
      *out++ = std::is_same_v<T, float> ? static_cast<T>(static_cast<float>(word >> 8) * 0x1p-24f)
                                        : static_cast<T>(word);
    }
  }
}

#endif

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
