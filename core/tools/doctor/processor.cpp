// Which instructions the processor has.
#include <cstdio>
#include <cstdlib>
#include <weft/core/checkup.hpp>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace weft::detail {

std::string processor_vectors() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return "AVX-512";
  if (__builtin_cpu_supports("avx2")) return "AVX2";
  if (__builtin_cpu_supports("avx")) return "AVX";
  return "SSE2";
#elif defined(__aarch64__)
#ifdef HWCAP_SVE
  if ((getauxval(AT_HWCAP) & HWCAP_SVE) != 0) return "SVE";
#endif
  return "NEON";
#else
  return {};
#endif
}

#ifdef __x86_64__
// It calls no inline function, since the linker may have kept the copy of a file with newer instructions.
void require_instructions(X86Level level, const char* arch) noexcept {
  __builtin_cpu_init();
  const char* lacking = nullptr;
  if (level >= X86Level::avx512_vbmi2 && !__builtin_cpu_supports("avx512vbmi2")) lacking = "AVX-512 VBMI2";
  if (level >= X86Level::avx512 && !__builtin_cpu_supports("avx512vl")) lacking = "AVX-512";
  if (level >= X86Level::avx2 &&
      !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")))
    lacking = "AVX2, FMA or BMI2";
  if (level >= X86Level::avx && !__builtin_cpu_supports("avx")) lacking = "AVX";
  if (level >= X86Level::sse42 && !__builtin_cpu_supports("sse4.2")) lacking = "SSE4.2";
  if (lacking == nullptr) return;
  std::fprintf(stderr,
               "weft: this program was compiled with -march=%s, and this processor lacks %s. Configure with "
               "-DWEFT_ARCH=none for any processor, or with -DWEFT_ARCH=native on this one.\n",
               arch, lacking);
  std::_Exit(1);
}
#endif

}  // namespace weft::detail
