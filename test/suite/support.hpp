// What the suite's files share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>
#include <weft/core.hpp>

#include "../conditional.hpp"

namespace support {

/// False under -ffast-math, which voids what arithmetic does with NaN, infinities and zeros, and the last
/// bits.
#ifdef __FAST_MATH__
inline constexpr bool strict_math = false;
#else
inline constexpr bool strict_math = true;
#endif

/// The message of the `Expected` that `action` throws, or words that no message has.
template <class Expected = weft::Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// For CHECK, which then shows the whole text on a failure.
struct Containing {
  std::string text;
  std::string part;
  explicit operator bool() const { return text.find(part) != std::string::npos; }
};
inline doctest::String toString(
    const Containing& check) {  // NOLINT(readability-identifier-naming): doctest's
  return std::string("'").append(check.part).append("' in: ").append(check.text).c_str();
}
inline Containing contains(const std::string& text, const std::string& part) { return {text, part}; }

/// SplitMix64: the same numbers with every standard library, and no <random> to compile.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : state_(seed) {}
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
  }
  /// From `low` up to, but not including, `high`.
  template <class T>
  T between(T low, T high) {
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t width = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
      return static_cast<T>(static_cast<std::uint64_t>(low) + bits() % width);
    } else {
      return low + (high - low) * static_cast<T>(bits() >> 41) / T{1 << 23};
    }
  }

 private:
  std::uint64_t state_;
};

template <class T>
std::vector<T> random_values(weft::Index count, std::uint64_t seed, T low, T high) {
  Generator generator(seed);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) value = generator.between(low, high);
  return values;
}

/// first, first + 1, ...
template <class T>
std::vector<T> counting(weft::Index count, T first = 0) {
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) value = first++;
  return values;
}

template <class T>
bool same_bits(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

/// Whether the current device is other than the host.
inline bool on_device() { return !weft::current_device().is_host(); }

/// For sums of numbers up to 1 that are taken in one order. Only -ffast-math may change their last bits.
template <class T>
bool same_sum(T a, T b) {
  return strict_math ? same_bits(a, b) : weft::abs(a - b) < T(1e-3);
}
template <class T>
bool same_sum(const std::vector<T>& a, const std::vector<T>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](T x, T y) { return same_sum(x, y); });
}

}  // namespace support
