// Seeded reductions of values from 1 to 1024 bytes, and histograms. A failure names its seed.
#include <weft/algorithms/indexed/histogram.hpp>
#include <weft/algorithms/quantiles/quantile.hpp>
#include <weft/algorithms/reductions/reductions.hpp>

#include "properties.hpp"

namespace {

using properties::array_over;
using properties::Bytes;
using properties::Draws;
using properties::Element;
using weft::Index;

// A row, a leaf and a block of the tree, and where the host shares out larger units.
const std::vector<Index> tree_thresholds{0, 32, 512, 1024, 4096, 8192, 16384, 128 * 512};

// Adds the first bytes, and takes the others from the greater of the two.
struct AddFirstBytes {
  template <class T>
  T operator()(const T& a, const T& b) const {
    T result = std::memcmp(a.bytes + 1, b.bytes + 1, sizeof(T) - 1) < 0 ? b : a;
    result.bytes[0] = static_cast<unsigned char>(a.bytes[0] + b.bytes[0]);
    return result;
  }
};

TEST_CASE_TEMPLATE("reduction properties: reduce of structs", T, Element<1>, Element<12>, Element<100>,
                   Element<1024>) {
  std::vector<Index> thresholds = tree_thresholds;
  if (sizeof(T) == 12) thresholds.push_back(Index{1024} * 512);
  properties::near_each(thresholds, sizeof(T), 9, [](Draws& draws, Index length) {
    Bytes bytes = draws.elements(draws.shape(), length, sizeof(T));
    const weft::Array<T> values = array_over<T>(bytes);
    const T initial{{3}};
    T expected = initial;
    for (Index i = 0; i < length; ++i) expected = AddFirstBytes{}(expected, values.data()[i]);
    const T found =
        weft::reduce(weft::host(), length, initial, AddFirstBytes{}, [=](Index i) { return values(i); });
    CHECK(support::same_bits(found, expected));
  });
}

// Whole numbers that use up to 16 bits of T, so that every order of adding them as doubles is exact.
template <class T>
std::vector<T> numbers_of(Draws& draws, Index length) {
  constexpr double width = sizeof(T) == 1 ? 256 : 65536, least = std::is_signed_v<T> ? -width / 2 : 0;
  std::vector<T> numbers(static_cast<std::size_t>(length));
  T* next = numbers.data();
  for (const double fraction : draws.fractions(draws.shape(), length))
    *next++ = static_cast<T>(least + static_cast<int>(width * fraction));
  return numbers;
}

TEST_CASE_TEMPLATE("reduction properties: sum, minimum and argmax", T, std::int8_t, double) {
  properties::near_each(tree_thresholds, sizeof(T), 10, [](Draws& draws, Index length) {
    std::vector<T> numbers = numbers_of<T>(draws, length + 1);
    const T *const first = numbers.data(), *const last = first + numbers.size();
    double total = 0;
    for (const T* at = first; at != last; ++at) total += *at;
    const weft::Array<T> values = weft::wrap(numbers);
    CHECK(static_cast<double>(weft::sum(values)) == total);
    CHECK(weft::minimum(values) == *std::min_element(first, last));
    CHECK(weft::argmax(values) == std::max_element(first, last) - first);
  });
}

TEST_CASE("reduction properties: sums along either axis") {
  properties::for_seeds(24, 11, [](Draws& draws, long number) {
    Index extents[] = {draws.near(draws.one_of({3, 16, 64})), draws.near(draws.one_of({3, 32, 512, 1024}))};
    if (number % 2 == 0) std::swap(extents[0], extents[1]);
    const int axis = number / 2 % 2 == 0 ? 0 : 1;
    std::vector<int> numbers = numbers_of<int>(draws, extents[0] * extents[1]);
    std::vector<Index> expected(static_cast<std::size_t>(extents[1 - axis]));
    for (Index k = 0; k < std::ssize(numbers); ++k)
      expected.data()[axis == 0 ? k % extents[1] : k / extents[1]] += numbers.data()[k];
    const auto matrix = weft::wrap(weft::host(), numbers.data(), extents[0], extents[1]);
    CHECK(weft::to_vector(weft::sum(matrix, weft::Axis{axis})) == expected);
  });
}

// At a position of so many halves, so that both neighbours show in the result.
void check_quantile(std::vector<double> numbers, Index columns, Index halves) {
  const Index length = std::ssize(numbers) / columns;
  const double q = length == 1 ? 0 : static_cast<double>(halves) / static_cast<double>(2 * (length - 1));
  const std::vector<double> found = weft::to_vector(
      weft::quantile(weft::wrap(weft::host(), numbers.data(), length, columns), q, weft::Axis{0}));
  for (Index column = 0; column < columns; ++column) {
    std::vector<double> line(static_cast<std::size_t>(length));
    for (Index k = 0; k < length; ++k) line.data()[k] = numbers.data()[k * columns + column];
    double* const low = line.data() + halves / 2;
    std::nth_element(line.data(), low, line.data() + length);
    const double high = halves % 2 == 0 ? *low : *std::min_element(low + 1, line.data() + length);
    CHECK(std::abs(found.data()[column] - (*low + high) / 2) < 1e-4);
  }
}

TEST_CASE("quantile properties: short and long lines, at any place") {
  constexpr Index long_line = weft::detail::tuning::host_quantile_long_line;
  properties::for_seeds(60, 13, [](Draws& draws, long /*number*/) {
    const Index length = 1 + draws.near(draws.one_of({0, 3, 512, long_line, long_line, 4 * long_line}));
    const Index columns = length > 2000 ? draws.one_of({1, 1, 2}) : 1 + draws.below(70),
                last = 2 * (length - 1);
    CAPTURE(length);
    check_quantile(numbers_of<double>(draws, length * columns), columns,
                   draws.one_of({0, last, draws.below(last + 1), draws.below(last + 1), last / 5, last / 2}));
  });
}

TEST_CASE("quantile properties: a sample that misleads") {
  constexpr Index length = 65536, samples = 256;
  properties::for_seeds(4, 14, [](Draws& draws, long number) {
    std::vector<double> numbers = numbers_of<double>(draws, length);
    for (Index k = 0; k < samples; ++k)
      numbers.data()[weft::detail::quantiles::sample_place(k, length / samples)] =
          number % 2 == 0 ? 1e6 : -1e6;
    check_quantile(numbers, 1, length - 1);
  });
}

TEST_CASE_TEMPLATE("histogram properties: any count of bins and any ends", T, std::uint8_t, int, double) {
  constexpr Index part = weft::detail::tuning::host_histogram_least_part;
  properties::for_seeds(20, 12 + sizeof(T), [](Draws& draws, long /*number*/) {
    // A batch, a round of the vector count and a thread's part; a line, and the limits of the kinds of table.
    const Index length = draws.near(draws.one_of({0, 256, 512, 2048, part, 2 * part, 5 * part}));
    const Index bins = std::max<Index>(draws.near(draws.one_of({1, 16, 64, 256, 2048, 8192})), 1);
    const Index range = draws.below(2) == 0 ? bins << draws.below(9) : 1 + draws.below(70000);
    const Index low = draws.below(100) - (sizeof(T) == 1 ? 50 : range / 2);
    CAPTURE(length);
    CAPTURE(bins);
    std::vector<T> numbers = numbers_of<T>(draws, length);
    std::vector<Index> expected(static_cast<std::size_t>(bins));
    for (const T number : numbers) {
      const Index offset = static_cast<Index>(number) - low;
      if (offset >= 0 && offset < range) ++expected.data()[offset * bins / range];
    }
    support::at_every_vector_level([&] {
      CHECK(weft::to_vector(weft::histogram(weft::wrap(numbers), bins, low, low + range)) == expected);
    });
  });
}

}  // namespace
