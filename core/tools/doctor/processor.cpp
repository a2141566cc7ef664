// What the doctor needs to know of the processor.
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

}  // namespace weft::detail
