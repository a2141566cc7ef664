// How the file that includes this is being compiled. The doctor and the profile learn it of each file with
// kernels, and a program that is too new for its processor stops before it starts.
#pragma once

#include <weft/core/macros.hpp>

// A macro's value as text, or its own name if it is not defined.
#define WEFT_DETAIL_TEXT_OF_TOKENS(tokens) #tokens
#define WEFT_DETAIL_TEXT_OF(macro) WEFT_DETAIL_TEXT_OF_TOKENS(macro)

namespace weft::detail {

// From the slowest on.
enum class Optimising : unsigned char { not_at_all, for_size, without_kernel_flags, fully };
enum class VectorSet : unsigned char { sse2, avx, avx2, avx512, neon, sve, unknown };

struct FileBuild {
  Optimising optimising;
  VectorSet vectors;
};

// These are not inline, so each file has its own.
#if !defined(__OPTIMIZE__)
constexpr Optimising file_optimising = Optimising::not_at_all;
#elif defined(__OPTIMIZE_SIZE__)
constexpr Optimising file_optimising = Optimising::for_size;
#elif !defined(__NO_MATH_ERRNO__)
constexpr Optimising file_optimising = Optimising::without_kernel_flags;
#else
constexpr Optimising file_optimising = Optimising::fully;
#endif

#if defined(__AVX512F__)
constexpr VectorSet file_vectors = VectorSet::avx512;
#elif defined(__AVX2__)
constexpr VectorSet file_vectors = VectorSet::avx2;
#elif defined(__AVX__)
constexpr VectorSet file_vectors = VectorSet::avx;
#elif defined(__SSE2__)
constexpr VectorSet file_vectors = VectorSet::sse2;
#elif defined(__ARM_FEATURE_SVE)
constexpr VectorSet file_vectors = VectorSet::sve;
#elif defined(__ARM_NEON)
constexpr VectorSet file_vectors = VectorSet::neon;
#else
constexpr VectorSet file_vectors = VectorSet::unknown;
#endif

bool note_kernel_file(Optimising optimising, VectorSet vectors, const char* file) noexcept;

// Set before main, by one of the files that were compiled in this way.
template <Optimising How, VectorSet Vectors>
inline const bool kernel_file_noted = note_kernel_file(How, Vectors, __BASE_FILE__);

// In a template: notes each file that instantiates it, at no cost when it runs.
#ifdef WEFT_DETAIL_LIBRARY
#define WEFT_DETAIL_NOTE_FILE_OF(Type)
#else
#define WEFT_DETAIL_NOTE_FILE_OF(Type) \
  static_cast<void>(&kernel_file_noted<(sizeof(Type) != 0 ? file_optimising : Optimising{}), file_vectors>)
#endif

// Each level of x86-64 has the instructions of those before it.
enum class X86Level : unsigned char { base, sse42, avx, avx2, avx512, avx512_vbmi2 };

// Ends the program, with a message, if the processor lacks the level.
void require_instructions(X86Level level, const char* arch) noexcept;

// It runs before the file's other code, and is too simple to hold any of those instructions itself.
#if defined(WEFT_DETAIL_ARCH) && defined(__x86_64__)
[[gnu::constructor(101)]] static void check_processor() {
#if defined(__AVX512VBMI2__)
  constexpr X86Level level = X86Level::avx512_vbmi2;
#elif defined(__AVX512VL__)
  constexpr X86Level level = X86Level::avx512;
#elif defined(__AVX2__)
  constexpr X86Level level = X86Level::avx2;
#elif defined(__AVX__)
  constexpr X86Level level = X86Level::avx;
#elif defined(__SSE4_2__)
  constexpr X86Level level = X86Level::sse42;
#else
  constexpr X86Level level = X86Level::base;
#endif
  require_instructions(level, WEFT_DETAIL_TEXT_OF(WEFT_DETAIL_ARCH));
}
#endif

}  // namespace weft::detail
