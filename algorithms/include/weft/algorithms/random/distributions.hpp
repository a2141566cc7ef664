// How random words become values. A distribution turns `words` 32-bit words into `values` values, always
// that many and without a branch, so that a value's position fixes its bits and loops over it vectorise.
#pragma once

#include <cstdint>
#include <weft/core/values/math.hpp>

namespace weft::detail {

__extension__ using Unsigned128 = unsigned __int128;

WEFT_INLINE std::uint64_t join_words(const std::uint32_t* words) {
  return words[0] | std::uint64_t{words[1]} << 32;
}

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

// [0, 1) for float and double, and every value of an integer type.
template <class T>
struct Uniform {
  static_assert(is_real<T> || std::is_integral_v<T>, "Uniform random numbers are float, double or integers.");
  static constexpr int words = sizeof(T) == 8 ? 2 : 1, values = 1;

  WEFT_INLINE void operator()(const std::uint32_t* bits, T* out) const {
    if constexpr (std::is_same_v<T, float>) {
      *out = static_cast<float>(static_cast<std::int32_t>(bits[0] >> 8)) * 0x1p-24f;
    } else if constexpr (std::is_same_v<T, double>) {
      // In two exact parts, since AVX2 cannot convert 64-bit integers.
      const std::uint64_t top = join_words(bits) >> 11;
      *out = static_cast<std::int32_t>(top >> 26) * 0x1p-27 +
             static_cast<std::int32_t>(top & 0x3FFFFFF) * 0x1p-53;
    } else if constexpr (std::is_same_v<T, bool>) {
      *out = bits[0] >> 31 != 0;
    } else if constexpr (words == 2) {
      *out = static_cast<T>(join_words(bits));
    } else {
      *out = static_cast<T>(bits[0]);
    }
  }
};

// [low, high). An integer takes twice its width in bits, which makes the bias too small to need rejection.
template <class T>
struct UniformBetween {
  static_assert(!std::is_same_v<T, bool>, "A range of random numbers has float, double or integer ends.");
  static constexpr int words = Uniform<T>::words * (is_real<T> ? 1 : 2), values = 1;
  T low, high;

  WEFT_INLINE void operator()(const std::uint32_t* bits, T* out) const {
    if constexpr (is_real<T>) {
      T fraction;
      Uniform<T>{}(bits, &fraction);
      const T value = weft::lerp(low, high, fraction);
      *out = ((value >= low) & (value < high)) ? value : low;  // rounding can reach `high`
    } else {
      const auto start = static_cast<std::uint64_t>(low), width = static_cast<std::uint64_t>(high) - start;
      if constexpr (words == 2) {
        const std::uint64_t narrow = static_cast<std::uint32_t>(width);
        *out = static_cast<T>(start + ((bits[1] * narrow + (bits[0] * narrow >> 32)) >> 32));
      } else {
        const Unsigned128 wide = width;
        const Unsigned128 scaled = join_words(bits + 2) * wide + (join_words(bits) * wide >> 64);
        *out = static_cast<T>(start + static_cast<std::uint64_t>(scaled >> 64));
      }
    }
  }
};

// The Box-Muller transform. The angle is drawn within a quarter turn, where a short series serves, and two
// spare bits choose the quarter.
template <class T>
struct NormalPair {
  static_assert(is_real<T>, "Normal random numbers are float or double.");
  static constexpr int words = 2 * Uniform<T>::words, values = 2;
  T mean = 0, deviation = 1;

  WEFT_INLINE void operator()(const std::uint32_t* bits, T* out) const {
    const std::uint32_t* const angle_bits = bits + words / 2;
    T fraction;
    Uniform<T>{}(angle_bits, &fraction);
    const T angle = (fraction - T(0.5)) * T(1.5707963267948966), square = angle * angle;
    T sine = 1, cosine = 1;
    WEFT_UNROLL
    for (int term = sizeof(T); term > 0; --term) {
      sine = 1 - sine * (square * (1 / T(2 * term * (2 * term + 1))));
      cosine = 1 - cosine * (square * (1 / T(2 * term * (2 * term - 1))));
    }
    sine *= angle;
    const T length = deviation * weft::sqrt(-2 * weft::log(above_zero(bits)));
    const T radius = (angle_bits[0] & 1) != 0 ? -length : length;
    const bool turned = (angle_bits[0] & 2) != 0;
    out[0] = mean + radius * (turned ? sine : cosine);
    out[1] = mean + radius * (turned ? cosine : sine);
  }

 private:
  // In (0, 1], and finest near 0, which gives the tails.
  WEFT_INLINE static T above_zero(const std::uint32_t* bits) {
    if constexpr (std::is_same_v<T, float>) {
      return (static_cast<float>(static_cast<std::int32_t>(bits[0] >> 1)) + 0.5f) * 0x1p-31f;
    } else {
      T fraction;
      Uniform<T>{}(bits, &fraction);
      return fraction + 0x1p-53;
    }
  }
};

}  // namespace weft::detail
