#include <weft/core.hpp>

// Fills an array that stays alive, and returns how many such arrays the pool has.
extern "C" int keep_array() {
  constexpr weft::Index size = 1 << 22;
  static const auto* const kept = new weft::Array<char>(size);
  weft::for_each(weft::host(), size, [](weft::Index i) { (*kept)(i) = 1; });
  return static_cast<int>(weft::memory_info(weft::host()).live / size);
}
