// What the compilers need to be told to vectorise the CPU's loops well.
#pragma once

#include <type_traits>
#include <weft/core/macros.hpp>

// Only at -O3 does g++ unroll a kernel's own loops early enough to vectorise the loop around it.
#if defined(WEFT_DETAIL_LOOPS_AT_O3) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define WEFT_LOOP_PASSES "O3", "no-thread-jumps", "simd-cost-model=dynamic", "no-gcse-after-reload"
#else
#define WEFT_LOOP_PASSES "no-thread-jumps", "simd-cost-model=dynamic", "no-gcse-after-reload"
#endif

// Before a function that holds a loop around a user's kernel. Left to thread jumps through a run of `?:`, g++
// multiplies the paths that it must then merge again. And `omp simd` is not to vectorise at a loss. The last
// pass that is left out takes a twentieth of the time to compile a long kernel, and finds nothing.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER) || __GNUC__ < 12
#define WEFT_KERNEL_LOOP [[gnu::flatten]]
#else
#define WEFT_KERNEL_LOOP [[gnu::flatten, gnu::optimize(WEFT_LOOP_PASSES)]]
#endif

// The same where inner loops are often a few instructions, which should lie in one line: in packs and
// columns.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER) || __GNUC__ < 12
#define WEFT_ALIGNED_LOOP [[gnu::flatten]]
#else
#define WEFT_ALIGNED_LOOP [[gnu::flatten, gnu::optimize(WEFT_LOOP_PASSES, "align-loops=32")]]
#endif

// WEFT_ON_THE_WAY for host code.
#ifdef __clang__
#define WEFT_LAMBDA_IN_LOOP __attribute__((always_inline, flatten))
#else
#define WEFT_LAMBDA_IN_LOOP
#endif
#define WEFT_IN_LOOP WEFT_LAMBDA_IN_LOOP inline

// Left alone, clang unrolls a loop with a small constant count and then vectorises the one around it, with
// gathers. WEFT_ACROSS_LANES, in place of WEFT_INDEPENDENT, keeps the inner loop; its width is a power of
// two. WEFT_AROUND_LANES, on the outer loop, keeps that one as it is.
// WEFT_ALONG_ROW keeps clang from taking four vectors a step, which leaves up to 31 items of each row scalar.
#if defined(__clang__) && !defined(WEFT_DEVICE_PASS)
#define WEFT_DETAIL_PRAGMA(text) _Pragma(#text)
#define WEFT_ACROSS_LANES(width) WEFT_DETAIL_PRAGMA(clang loop vectorize_width(width) unroll(disable))
#define WEFT_AROUND_LANES _Pragma("clang loop vectorize(disable) unroll(disable)")
#define WEFT_ALONG_ROW(vectors) WEFT_DETAIL_PRAGMA(clang loop vectorize(enable) interleave_count(vectors))
#else
#if defined(WEFT_DETAIL_OPENMP_SIMD) && !defined(WEFT_GPU_COMPILER)
// Only under this pragma does g++ turn more than four branches into one choice between vectors. The loop
// needs an Escape.
#define WEFT_ALONG_ROW(vectors) _Pragma("omp simd")
#else
#define WEFT_ALONG_ROW(vectors) WEFT_INDEPENDENT
#endif
#define WEFT_ACROSS_LANES(width) WEFT_ALONG_ROW(1)
#define WEFT_AROUND_LANES
#endif

// WEFT_AS_VECTORS stands before a loop of so few steps that it is to become a few vectors, and no loop.
// WEFT_ACROSS_VECTORS is WEFT_ACROSS_LANES for separate vectors. Clang would pack the masks of one wide
// vector into bytes, and unpack them for every choice.
#if defined(__clang__) && !defined(WEFT_DEVICE_PASS)
#define WEFT_AS_VECTORS(width) WEFT_ACROSS_LANES(width)
#define WEFT_ACROSS_VECTORS(width, vectors) \
  WEFT_DETAIL_PRAGMA(clang loop vectorize_width(width) interleave_count(vectors) unroll(disable))
#else
#define WEFT_ACROSS_VECTORS(width, vectors) WEFT_ALONG_ROW(1)
#define WEFT_AS_VECTORS(width) WEFT_UNROLL_AS_VECTORS
#endif

// Before a loop, with an Escape, whose last few items are too few to matter. g++ compiles the kernel once
// more for them, in narrower vectors, unless it is still looking for a `simdlen`. No vector has this one.
#if !defined(WEFT_DETAIL_OPENMP_SIMD) || defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_IN_ONE_WIDTH(otherwise) otherwise
#elif defined(WEFT_DETAIL_WITHOUT_EPILOGUES)  // WEFT_EXPLAIN says so with a flag
#define WEFT_IN_ONE_WIDTH(otherwise) _Pragma("omp simd")
#else
#define WEFT_IN_ONE_WIDTH(otherwise) _Pragma("omp simd simdlen(512)")
#endif

// Before a loop whose items lie a row apart. It seldom vectorises, and then counting is much of its cost.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_DOWN_COLUMN WEFT_INDEPENDENT
#else
#define WEFT_DOWN_COLUMN \
  WEFT_INDEPENDENT       \
  _Pragma("GCC unroll 2")
#endif

// WEFT_AROUND_LANES for a loop whose every step is several vectors of several members.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_DOWN_ROWS WEFT_AROUND_LANES
#else
#define WEFT_DOWN_ROWS _Pragma("GCC unroll 1")
#endif

// WEFT_ONE_ROW_A_STEP, in the body of a loop around lanes, keeps g++ from joining two steps into one, after
// which it holds the lanes in memory.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_ONE_ROW_A_STEP
#else
#define WEFT_ONE_ROW_A_STEP asm volatile("" :)
#endif

namespace weft::detail::cpu {

#if defined(__x86_64__) && !defined(__AVX512DQ__)
inline constexpr bool converts_wide_integers = false;
#else
inline constexpr bool converts_wide_integers = true;
#endif

// Whether each call of a kernel in a loop becomes a copy of all that the kernel calls.
#ifdef __clang__
inline constexpr bool flattens_deeply = false;
#else
inline constexpr bool flattens_deeply = true;
#endif

// Whether a row's loop should count in the kernel's own index. From a count that starts at 0, clang builds
// the vector for `double(j)` lane by lane.
#ifdef __clang__
inline constexpr bool counts_by_index = true;
#else
inline constexpr bool counts_by_index = false;
#endif

// Whether a multiply in one function may fuse with an add in another.
#if defined(__FP_FAST_FMA) && !defined(__clang__)
inline constexpr bool fuses_across_calls = true;
#else
inline constexpr bool fuses_across_calls = false;
#endif

// Makes g++ take up to 32 items of a loop in one step, as several vectors whose chains of arithmetic overlap.
// It sizes a step by the loop's narrowest type, so each item adds a byte to a checksum that nothing uses.
// Clang takes the width from WEFT_ACROSS_LANES, and with AVX-512 such a step would use narrower vectors.
template <int Count>
class WideSteps {
#if defined(__AVX2__) && !defined(__AVX512F__) && !defined(__clang__) && !defined(WEFT_GPU_COMPILER)
  static constexpr bool wanted = Count % 32 == 0;
#else
  static constexpr bool wanted = false;
#endif

 public:
  [[gnu::always_inline]] void mark([[maybe_unused]] int item) {
    if constexpr (wanted) marks_ ^= static_cast<unsigned char>(item);
  }
  [[gnu::always_inline]] void end() const {
    if constexpr (wanted) asm volatile("" : : "g"(marks_));
  }

 private:
  unsigned char marks_ = 0;
};

}  // namespace weft::detail::cpu
