#include <cstdio>
#include <weft/core.hpp>

// Fills an array that stays alive, and returns how many such arrays the pool has.
extern "C" int keep_array() {
  constexpr weft::Index size = 1 << 22;
  static const auto* const kept = new weft::Array<char>(size);
  weft::for_each(weft::host(), size, [](weft::Index i) { (*kept)(i) = 1; });
  return static_cast<int>(weft::memory_info(weft::host()).live / size);
}

extern "C" const void* make_array() { return new weft::Array<int>(weft::host(), 1); }

// Prints what a kernel makes of an array that any plugin made.
extern "C" void count_ones(const void* array) {
  const auto& count = *static_cast<const weft::Array<int>*>(array);
  try {
    weft::for_each(1, WEFT_KERNEL(int i) { count(i) += 1; });
    std::printf("counted %d\n", count(0));
  } catch (const weft::Error& error) {
    std::puts(error.what());
  }
}
