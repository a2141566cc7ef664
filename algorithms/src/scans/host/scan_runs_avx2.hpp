// The sums of scan_runs.cpp with AVX2. Each half of a vector serves its own runs, so a transposition needs no
// shuffle between the halves, and takes the runs a piece of 16 bytes at a time.
#pragma once

#include <immintrin.h>

#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"

namespace weft::detail::cpu::avx2 {

#define WEFT_AVX2 [[gnu::target("avx2"), gnu::always_inline]] inline

WEFT_AVX2 __m256 load(const float* low, const float* high) { return _mm256_loadu2_m128(high, low); }
WEFT_AVX2 __m256d load(const double* low, const double* high) { return _mm256_loadu2_m128d(high, low); }
WEFT_AVX2 void store(float* low, float* high, __m256 values) { _mm256_storeu2_m128(high, low, values); }
WEFT_AVX2 void store(double* low, double* high, __m256d values) { _mm256_storeu2_m128d(high, low, values); }

WEFT_AVX2 __m256 zip(__m256 a, __m256 b, int half) {
  return half == 0 ? _mm256_unpacklo_ps(a, b) : _mm256_unpackhi_ps(a, b);
}
WEFT_AVX2 __m256d zip(__m256d a, __m256d b, int half) {
  return half == 0 ? _mm256_unpacklo_pd(a, b) : _mm256_unpackhi_pd(a, b);
}

// Some neighbouring elements of as many runs as a vector has lanes. Element k of each is in column k.
template <class T>
struct Piece {
  using Vector = decltype(load(static_cast<const T*>(nullptr), nullptr));
  static constexpr int width = 16 / sizeof(T), lanes = 2 * width, run = vector_run<T>, size = lanes * run;
  Vector columns[4];

  // Where the piece with the elements from `first` on starts. The last one overlaps the one before.
  static constexpr int start_of(int first) { return first + width <= run ? first : run - width; }

  WEFT_AVX2 explicit Piece(const T* from) {
#pragma GCC unroll 4
    for (int k = 0; k < width; ++k) columns[k] = load(from + k * run, from + (k + width) * run);
    transpose();
  }

  WEFT_AVX2 void write(T* to) {
    transpose();
#pragma GCC unroll 4
    for (int k = 0; k < width; ++k) store(to + k * run, to + (k + width) * run, columns[k]);
  }

  WEFT_AVX2 void transpose() {
#pragma GCC unroll 2
    for (int round = 1; round < width; round *= 2) {
      Vector zipped[4];
#pragma GCC unroll 4
      for (int k = 0; k < width; ++k) zipped[k] = zip(columns[k / 2], columns[k / 2 + width / 2], k % 2);
#pragma GCC unroll 4
      for (int k = 0; k < width; ++k) columns[k] = zipped[k];
    }
  }
};

template <class T>
[[gnu::target("avx2")]] void sum_blocks(const T* in, int runs, T* sums) {
  using P = Piece<T>;
  for (int done = 0; done < runs; done += P::lanes, in += P::size) {
    typename P::Vector sum{};
#pragma GCC unroll 8
    for (int first = 0; first < P::run; first += P::width) {
      const P piece(in + P::start_of(first));
#pragma GCC unroll 4
      for (int k = first - P::start_of(first); k < P::width; ++k)
        sum = first + k == 0 ? piece.columns[k] : sum + piece.columns[k];
    }
    store(sums + done, sums + done + P::width, sum);
  }
}

template <class T>
[[gnu::target("avx2")]] void scan_blocks(const T* in, int runs, const T* starts, T* out, bool exclusive,
                                         const void* upcoming) {
  using P = Piece<T>;
  static_assert(P::run % P::width == P::width - 1, "The last piece repeats one column.");
  constexpr Index bytes = P::size * Index{sizeof(T)};
  const auto* ahead = static_cast<const std::byte*>(upcoming != nullptr ? upcoming : in);
  for (int done = 0; done < runs; done += P::lanes, in += P::size, out += P::size, ahead += bytes) {
    for (Index line = 0; line < bytes; line += line_bytes) {
      fetch_line(ahead + line);
      claimed(out + 4 * P::size + line / Index{sizeof(T)});
    }
    auto running = load(starts + done, starts + done + P::width);
    auto result = running;
#pragma GCC unroll 8
    for (int first = 0; first < P::run; first += P::width) {
      P piece(in + P::start_of(first));
#pragma GCC unroll 4
      for (int k = 0; k < P::width; ++k) {
        if (P::start_of(first) + k >= first) {
          const auto before = running;
          running += piece.columns[k];
          result = exclusive ? before : running;
        }
        piece.columns[k] = result;
      }
      piece.write(out + P::start_of(first));
    }
  }
}

// The same through a buffer, from which whole lines go straight to memory.
template <class T>
void stream_blocks(const T* in, int runs, const T* starts, T* out, bool exclusive, const void* upcoming) {
  constexpr int batch = 16, length = batch * vector_run<T>;
  constexpr Index bytes = length * Index{sizeof(T)};
  // A batch lands after the part of a line that the one before left.
  alignas(line_bytes) T buffer[length + line_bytes / sizeof(T)];
  auto* const lines = reinterpret_cast<std::byte*>(buffer);
  auto* to = reinterpret_cast<std::byte*>(out);
  const Index head = bytes_to_next_line(to), left = (line_bytes - head) % line_bytes;
  const auto* ahead = static_cast<const T*>(upcoming != nullptr ? upcoming : in);
  for (int done = 0; done < runs; done += batch, in += length, ahead += length, to += bytes) {
    scan_blocks(in, batch, starts + done, buffer + left / Index{sizeof(T)}, exclusive, ahead);
    const Index skipped = done == 0 && left > 0 ? line_bytes : 0;
    if (skipped > 0) copy_bytes(to, lines + left, head);
    stream_lines(to - left + skipped, lines + skipped, (bytes - skipped) / line_bytes);
    copy_bytes(lines, lines + bytes, line_bytes);
  }
  if (runs > 0) copy_bytes(to - left, lines, left);
  finish_streaming();
}

#undef WEFT_AVX2

}  // namespace weft::detail::cpu::avx2
