// What the property tests draw: lengths, shapes of input, thread counts and elements of any size. Cases are
// held as bytes, so that only the call of an algorithm is compiled for each size.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "../../suite/sequence_support.hpp"
#include "host_settings.hpp"

namespace properties {

using weft::Index;
using Bytes = std::vector<unsigned char>;

template <std::size_t Size>
struct Element {
  unsigned char bytes[Size];
};

/// The bytes as an array, which starts and ends where their allocation does, for the address sanitizer.
template <class T>
weft::Array<T> array_over(Bytes& bytes) {
  return weft::wrap(weft::host(), reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T));
}

enum class Shape { uniform, few, constant, rising, falling, skewed, clusters, long_runs, count };

class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed) {}

  Index below(Index count) { return random_.between(Index{0}, count); }
  Index one_of(const std::vector<Index>& choices) { return choices.data()[below(std::ssize(choices))]; }
  int threads() { return static_cast<int>(one_of({1, 2, 2, 3, 7})); }
  Shape shape() { return static_cast<Shape>(below(static_cast<Index>(Shape::count))); }

  /// Mostly within two of a threshold, and else between it and its double.
  Index near(Index threshold) {
    return below(4) == 0 ? threshold + below(threshold + 1) : std::max<Index>(threshold + below(5) - 2, 0);
  }

  /// From 0 up to 1.
  std::vector<double> fractions(Shape shape, Index count) {
    std::vector<double> values(static_cast<std::size_t>(count));
    double last = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::uint64_t bits = random_.bits();
      const double any = static_cast<double>(bits >> 11) * 0x1p-53;
      const double place = static_cast<double>(i) / static_cast<double>(count);
      values[i] = last = shape == Shape::uniform    ? any
                         : shape == Shape::few      ? static_cast<double>(bits % 5) / 5
                         : shape == Shape::constant ? 0.625
                         : shape == Shape::rising   ? place
                         : shape == Shape::falling  ? 0.999 * (1 - place)
                         : shape == Shape::skewed   ? any / static_cast<double>(1ULL << bits % 40)
                         : shape == Shape::clusters ? static_cast<double>(bits % 50) / 50 + any * 1e-7
                         : bits % 3000 == 0         ? any
                                                    : last;
    }
    return values;
  }

  /// Elements whose first bytes have the shape, and whose others differ from their neighbours'.
  Bytes elements(Shape shape, Index count, Index size) {
    Bytes bytes(static_cast<std::size_t>(count * size)), noise(static_cast<std::size_t>(size + 251));
    for (unsigned char& byte : noise) byte = static_cast<unsigned char>(random_.bits());
    unsigned char* element = bytes.data();
    for (const double fraction : fractions(shape, count)) {
      std::memcpy(element, noise.data() + random_.bits() % 251, static_cast<std::size_t>(size));
      element[0] = static_cast<unsigned char>(256 * fraction);
      element += size;
    }
    return bytes;
  }

 private:
  support::Generator random_;
};

/// Calls test(draws) so many times. WEFT_TEST_ROUNDS repeats that with new seeds, for a longer search.
template <class Test>
void for_seeds(int cases, std::uint64_t family, const Test& test) {
  const char* const rounds = std::getenv("WEFT_TEST_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  const long count = cases * (rounds != nullptr ? std::strtol(rounds, nullptr, 10) : 1);
  for (long number = 0; number < count; ++number) {
    const std::uint64_t seed = family << 32 | static_cast<std::uint64_t>(number);
    CAPTURE(seed);
    Draws draws(seed);
    const support::OnHost host(draws.threads());
    test(draws, number);
  }
}

/// Calls test(draws, length) for a length near each threshold in turn, but for those that take too long.
template <class Test>
void near_each(std::vector<Index> thresholds, Index element_size, std::uint64_t family, const Test& test) {
  constexpr Index most_bytes = Index{72} << 20;
  std::erase_if(thresholds, [&](Index length) { return length * element_size > most_bytes; });
  for_seeds(static_cast<int>(thresholds.size()), family << 16 | static_cast<std::uint64_t>(element_size),
            [&](Draws& draws, long number) {
              const Index length = draws.near(thresholds.data()[number % std::ssize(thresholds)]);
              CAPTURE(element_size);
              CAPTURE(length);
              test(draws, length);
            });
}

}  // namespace properties
