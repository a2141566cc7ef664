// Varying what must not change a result on the host: the number of threads and the vector instructions.
#pragma once

#include <weft/core.hpp>

#include "../../../algorithms/src/layer/host/vectors.hpp"

// Null where the host has no OpenMP.
extern "C" [[gnu::weak]] void omp_set_num_threads(int);

namespace support {

/// While it lives, arrays go to the host, which uses so many threads even if it has fewer cores.
class OnHost {
 public:
  explicit OnHost(int threads) { set(threads); }
  ~OnHost() { set(outer_); }
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;

 private:
  static void set(int threads) {
    if (omp_set_num_threads != nullptr) omp_set_num_threads(threads);
  }
  weft::DeviceScope device_{weft::host()};
  int outer_ = weft::host_thread_count();
};

/// Runs `test` with each set of vector instructions that this processor has.
template <class Test>
void at_every_vector_level(const Test& test) {
  using weft::detail::cpu::VectorLevel;
  struct Restore {
    VectorLevel best = weft::detail::cpu::vector_level();
    ~Restore() { weft::detail::cpu::vector_level() = best; }
  } const restore;
  for (const VectorLevel level :
       {VectorLevel::plain, VectorLevel::avx2, VectorLevel::avx512, VectorLevel::avx512_bytes}) {
    if (level > restore.best) break;
    weft::detail::cpu::vector_level() = level;
    test();
  }
}

/// The most bytes that `work` holds at once from the host's pool.
template <class Work>
double scratch_taken_by(const Work& work) {
  weft::trim_cache(weft::host());
  // Brings the pool up to its peak so far, so that any more shows as a new one.
  const weft::Array<char> ballast(
      weft::host(), weft::uninitialized,
      weft::pool_statistics(weft::host()).peak - weft::memory_info(weft::host()).live);
  const std::size_t before = weft::pool_statistics(weft::host()).peak;
  work();
  return static_cast<double>(weft::pool_statistics(weft::host()).peak - before);
}

}  // namespace support
