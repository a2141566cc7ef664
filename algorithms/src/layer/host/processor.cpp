// What the compiled loops need to know about the processor.
#include <unistd.h>

#include <weft/algorithms/layer/host/streaming.hpp>

#include "vectors.hpp"

namespace weft::detail {

cpu::VectorLevel& cpu::vector_level() {
  static VectorLevel level = [] {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512vbmi2")) return VectorLevel::avx512_bytes;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) return VectorLevel::avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
      return VectorLevel::avx2;
#endif
    return VectorLevel::plain;
  }();
  return level;
}

bool outgrows_cache(Index bytes) {
  static const Index cache = [] {
#ifdef _SC_LEVEL3_CACHE_SIZE
    if (const Index reported = sysconf(_SC_LEVEL3_CACHE_SIZE); reported > 0) return reported;
#endif
    return Index{32} << 20;
  }();
  // The input passes through the same cache, and so does other cores' work.
  return bytes > cache / 4;
}

}  // namespace weft::detail
