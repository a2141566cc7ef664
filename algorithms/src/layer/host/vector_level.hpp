// Which vector instructions the compiled loops use. For the library's own source files and their tests.
#pragma once

namespace weft::detail::cpu {

enum class VectorLevel { plain, avx2, avx512 };

// Starts as the best that this processor has. Tests lower it to reach the other versions.
VectorLevel& vector_level();

// Runs a loop that the compiler can vectorise, with AVX2 even if the library is built for older processors.
#if defined(__x86_64__) && !defined(__AVX2__)
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(Loop loop) {
  loop();
}

template <class Loop>
void vectorised(Loop loop) {
  vector_level() >= VectorLevel::avx2 ? with_avx2(loop) : loop();
}
#else
template <class Loop>
void vectorised(Loop loop) {
  loop();
}
#endif

}  // namespace weft::detail::cpu
