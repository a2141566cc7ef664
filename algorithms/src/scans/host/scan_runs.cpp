// Sums of floats in runs. Each run is added from left to right, so a vector holds one element of many runs: a
// block of runs is transposed on the way in, and back on the way out.
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vector_level.hpp"

#ifdef __x86_64__

#include <immintrin.h>

#include "scan_runs_avx2.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

#define WEFT_WIDE [[gnu::target("avx512f"), gnu::always_inline]] inline

WEFT_WIDE __m512 load(const float* from, int count) {
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1 << count) - 1), from);
}
WEFT_WIDE __m512d load(const double* from, int count) {
  return _mm512_maskz_loadu_pd(static_cast<__mmask8>((1 << count) - 1), from);
}
WEFT_WIDE void store(float* to, __m512 values, int count) {
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1 << count) - 1), values);
}
WEFT_WIDE void store(double* to, __m512d values, int count) {
  _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1 << count) - 1), values);
}

// Interleaves the first or the second halves of two vectors.
WEFT_WIDE __m512 zip(__m512 a, __m512 b, int half) {
  const __m512i lanes = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  return _mm512_permutex2var_ps(a, _mm512_add_epi32(lanes, _mm512_set1_epi32(8 * half)), b);
}
WEFT_WIDE __m512d zip(__m512d a, __m512d b, int half) {
  const __m512i lanes = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
  return _mm512_permutex2var_pd(a, _mm512_add_epi64(lanes, _mm512_set1_epi64(4 * half)), b);
}

// As many runs as a vector has lanes. Element k of each is in column k.
template <class T>
struct Block {
  using Vector = decltype(load(static_cast<const T*>(nullptr), 0));
  static constexpr int lanes = 64 / sizeof(T), run = vector_run<T>, size = lanes * run;
  static constexpr Index bytes = size * Index{sizeof(T)};
  Vector columns[16];

  WEFT_WIDE static void transpose(Vector* rows) {
#pragma GCC unroll 4
    for (int round = 0; round < (lanes == 16 ? 4 : 3); ++round) {
      Vector zipped[lanes];
#pragma GCC unroll 16
      for (int k = 0; k < lanes; ++k) zipped[k] = zip(rows[k / 2], rows[k / 2 + lanes / 2], k % 2);
#pragma GCC unroll 16
      for (int k = 0; k < lanes; ++k) rows[k] = zipped[k];
    }
  }

  WEFT_WIDE static int width(int first) { return run - first < lanes ? run - first : lanes; }

  WEFT_WIDE explicit Block(const T* from) {
#pragma GCC unroll 2
    for (int first = 0; first < run; first += lanes) {
#pragma GCC unroll 16
      for (int k = 0; k < lanes; ++k) columns[first + k] = load(from + k * run + first, width(first));
      transpose(columns + first);
    }
  }

  WEFT_WIDE void write(T* to) {
#pragma GCC unroll 2
    for (int first = 0; first < run; first += lanes) {
      transpose(columns + first);
#pragma GCC unroll 16
      for (int k = 0; k < lanes; ++k) store(to + k * run + first, columns[first + k], width(first));
    }
  }
};

template <class T>
[[gnu::target("avx512f")]] void sum_blocks(const T* in, int runs, T* sums) {
  using B = Block<T>;
  for (int first = 0; first < runs; first += B::lanes, in += B::size) {
    const B block(in);
    auto sum = block.columns[0];
#pragma GCC unroll 16
    for (int k = 1; k < B::run; ++k) sum += block.columns[k];
    store(sums + first, sum, B::lanes);
  }
}

template <class T>
[[gnu::target("avx512f")]] void scan_blocks(const T* in, int runs, const T* starts, T* out, bool exclusive,
                                            const void* upcoming) {
  using B = Block<T>;
  const Quarters ahead(upcoming != nullptr ? upcoming : in, runs / B::lanes * B::bytes);
  Index done = 0;
  for (int first = 0; first < runs; first += B::lanes, in += B::size, out += B::size) {
    B block(in);
    auto running = load(starts + first, B::lanes);
#pragma GCC unroll 16
    for (int k = 0; k < B::run; ++k, done += line_bytes) {
      ahead.fetch(done);
      claimed(out + 2 * B::size + k * B::lanes);
      const auto before = running;
      running += block.columns[k];
      block.columns[k] = exclusive ? before : running;
    }
    block.write(out);
  }
}

#undef WEFT_WIDE

}  // namespace

template <class T>
bool sum_runs(const T* in, int runs, T* sums) {
  if (vector_level() == VectorLevel::plain) return false;
  (vector_level() == VectorLevel::avx512 ? sum_blocks<T> : avx2::sum_blocks<T>)(in, runs, sums);
  return true;
}

template <class T>
bool scan_runs(const T* in, int runs, const T* starts, T* out, bool exclusive, Streaming streaming) {
  if (vector_level() == VectorLevel::plain) return false;
  if (vector_level() == VectorLevel::avx512) {
    scan_blocks(in, runs, starts, out, exclusive, streaming.ahead);
  } else if (streaming.past_cache && in != out) {  // in place, the lines are in the cache already
    avx2::stream_blocks(in, runs, starts, out, exclusive, streaming.ahead);
  } else {
    avx2::scan_blocks(in, runs, starts, out, exclusive, streaming.ahead);
  }
  return true;
}

}  // namespace weft::detail

#else

template <class T>
bool weft::detail::sum_runs(const T*, int, T*) {
  return false;
}

template <class T>
bool weft::detail::scan_runs(const T*, int, const T*, T*, bool, Streaming) {
  return false;
}

#endif

namespace weft::detail {
template bool sum_runs(const float*, int, float*);
template bool sum_runs(const double*, int, double*);
template bool scan_runs(const float*, int, const float*, float*, bool, Streaming);
template bool scan_runs(const double*, int, const double*, double*, bool, Streaming);
}  // namespace weft::detail
