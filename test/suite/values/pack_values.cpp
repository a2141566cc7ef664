// Each kernel here is one source for numbers and for packs, and must give both the same bits.
#include <cmath>
#include <limits>

#include "../pack_support.hpp"

using support::check_as_plain;
using support::Like;
using weft::Array;
using weft::Index;
using weft::Pack;
using weft::PackIndex;

namespace {

constexpr Index n = 83;

template <class T>
Array<T> spread(std::uint64_t seed, T low, T high, std::vector<T> first = {}) {
  std::vector<T> values = support::random_values<T>(n, seed, low, high);
  std::copy(first.begin(), first.end(), values.begin());
  return weft::from_host(values);
}

template <class T>
Array<T> with_edges(std::uint64_t seed) {
  constexpr T nan = std::numeric_limits<T>::quiet_NaN(), huge = std::numeric_limits<T>::infinity();
  return seed % 2 == 0 ? spread<T>(seed, -3, 3, {nan, 1, 0, -T{0}, huge, -huge, nan, T(2.5)})
                       : spread<T>(seed, -3, 3, {1, nan, -T{0}, 0, huge, 2, nan, T(2.5)});
}

template <class A, class B>
struct IntegerOperators {
  Array<A> a;
  Array<B> b;
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<std::int64_t, 2>& out) const {
    const auto x = a(i);
    const auto y = b(i);
    out(0, i) = weft::cast<std::int64_t>((x + y) / 2 - x * y % 7);
    out(1, i) = weft::cast<std::int64_t>(x / (y | 1) + x % (y | 1));
    out(2, i) = weft::cast<std::int64_t>(((x & y) ^ ~x) + (x >> 2) + ((y & 7) << (x & 3)));
    out(3, i) = (x < 1) + 2 * (x == a(0)) + 4 * !y + 8 * (x && y > 3) + 16 * (x >= a(1) || y != 5);
    out(4, i) = weft::cast<std::int64_t>(weft::max(x, a(2)) - weft::abs(x));
    out(5, i) =
        weft::cast<std::int8_t>(x) + weft::cast<std::uint16_t>(y) + weft::cast<int>(weft::cast<float>(x) / 4);
    Like<A, I> counter = x;
    ++counter;
    counter >>= 1;
    out(6, i) = weft::cast<std::int64_t>(counter--);
  }
};

struct Mixtures {
  Array<double> real = with_edges<double>(2), other = with_edges<double>(3);
  Array<float> plain = spread<float>(4, -100, 100, {2.7F, -2.7F});
  Array<int> whole = spread<int>(5, -9, 9);
  Array<std::uint8_t> bytes = spread<std::uint8_t>(6, 0, 255);
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<double, 2>& out) const {
    const auto x = real(i), y = other(i);
    out(0, i) = weft::min(x, y);
    out(1, i) = weft::max(x, y);
    out(2, i) = weft::max(x, 0);
    out(3, i) = weft::min(x, 1.5);
    out(4, i) = weft::cast<int>(plain(i));
    out(5, i) = weft::select(x < y, whole(i), bytes(i));
    out(6, i) = weft::select((bytes(i) > 99 && x > 0) || !(plain(i) < 5), plain(i), 0.1);
    out(7, i) = 0.5 * whole(i) + plain(i) / 3 - bytes(i);
    out(8, i) = weft::cast<float>(i + (Index{1} << 40)) + weft::cast<double>(i - 7) +
                weft::cast<std::int8_t>(i + 100);
    out(9, i) = -x / y;
    out(10, i) = weft::isnan(x) + 2 * weft::isinf(y) + 4 * weft::signbit(plain(i)) +
                 8 * weft::isunordered(x, y) + 16 * weft::isnormal(x) +
                 32 * weft::select(x > 0, y > 0, whole(i) > 0);
  }
};

template <class T>
struct Functions {
  Array<T> a = with_edges<T>(2), b = with_edges<T>(3);
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<T, 2>& out) const {
    const Like<T, I> x = a(i), y = b(i);
    out(0, i) = weft::sin(x);
    out(1, i) = weft::exp(x);
    out(2, i) = weft::log(x);
    out(3, i) = weft::pow(x, y);
    out(4, i) = weft::atan2(T(2), x);
    out(5, i) = weft::sqrt(x);
    out(6, i) = weft::round(x);
    out(7, i) = weft::fma(x, y, T(3));
    out(8, i) = weft::clamp(x, -1, y);
    out(9, i) = weft::fmod(x, y);
    Like<T, I> integral;
    out(10, i) = weft::modf(x, &integral);
    Like<int, I> exponent;
    out(11, i) = weft::frexp(weft::select(weft::isfinite(x), integral, 1), &exponent);
    out(12, i) = weft::ldexp(y, exponent);
  }
};

// A function that was written for numbers.
template <class T>
WEFT_FUNCTION T minmod(T a, T b) {
  T least = weft::select(weft::abs(a) < weft::abs(b), a, b);
  least *= 2;
  return weft::select(a * b > 0, least, 0);
}

// Small whole numbers, so that it does not matter which products are fused.
struct Compounds {
  using Triple = weft::Vec<float, 3>;
  using Complex = weft::Complex<float>;
  Array<int> a = spread<int>(1, -9, 9), b = spread<int>(2, 1, 9);
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<float, 2>& out) const {
    using Real = Like<float, I>;
    const Real x = weft::cast<float>(a(i)), y = weft::cast<float>(b(i));
    const Triple shared{1, 2, 3};
    weft::Vec<Real, 3> v{x, y, 4};
    v += shared * x - (shared - v) / 2;
    v = weft::select(x > 0, weft::max(v, 1), weft::cross(v, shared));
    out(0, i) = weft::dot(v, shared) + (v == shared) + minmod(x, y) + weft::cast<float>(minmod(a(i), b(i)));
    out(1, i) = weft::norm(v);
    weft::Complex<Real> z(x, y);
    z = z * z + Complex(1, 2) - 3 * weft::conj(z) * y;
    z += x;
    out(2, i) = weft::select(z == z, z, -z).real() + weft::norm(z);
    out(3, i) = (z / Complex(0, 2)).imag();
    out(4, i) = weft::abs(z);
    out(5, i) = weft::exp(weft::Complex<Real>(0, y)).real();
  }
};

}  // namespace

TEST_CASE("integers of every size compute in packs as the language does") {
  const auto check = [](auto low, auto high, auto other_low, auto other_high) {
    using Kernel = IntegerOperators<decltype(low), decltype(other_low)>;
    check_as_plain<16, std::int64_t>(7, n, Kernel{spread(1, low, high), spread(2, other_low, other_high)});
  };
  check(std::int8_t{-128}, std::int8_t{127}, std::uint8_t{0}, std::uint8_t{255});
  check(std::uint16_t{0}, std::uint16_t{65535}, -3000, 3000);
  check(0U, 4000000000U, 0U, 70000U);
  check(-(std::int64_t{1} << 32), std::int64_t{1} << 32, short{-300}, short{300});
}

TEST_CASE_IF("types mix in one pack kernel and NaN and zeros go as in a plain one", support::strict_math,
             "strict math") {
  check_as_plain<2, double>(11, n, Mixtures{});
  check_as_plain<16, double>(11, n, Mixtures{});
}

TEST_CASE_IF("math gives each lane the scalar function's bits", support::strict_math, "strict math") {
  check_as_plain<weft::pack_size<float>, float>(13, n, Functions<float>{});
  check_as_plain<4, double>(13, n, Functions<double>{});
}

TEST_CASE_IF("Vec and Complex and function templates take packs", support::strict_math, "strict math") {
  check_as_plain<8, float>(6, n, Compounds{});
}

TEST_CASE("a division that select does not choose cannot trap") {
  constexpr int least = std::numeric_limits<int>::min();
  const auto a = weft::from_host(std::vector{7, -7, 7, least, 9}),
             b = weft::from_host(std::vector{2, 2, 0, -1, 0});
  const Array<Index, 2> out(3, 5);
  const int zero = weft::to_vector(b)[2];
  weft::for_packs<4>(
      5, WEFT_KERNEL(PackIndex<4> i) {
        const auto safe = b(i) > 0;
        out(0, i) = weft::select(safe, a(i) / b(i), -1);
        out(1, i) = weft::select(safe, weft::cast<Index>(a(i)) % b(i), -9);
        out(2, i) = weft::select(zero != 0, a(i) / zero, 5);
      });
  CHECK(weft::to_vector(out) == std::vector<Index>{3, -3, -1, -1, -1, 1, -1, -9, -9, -9, 5, 5, 5, 5, 5});
}

TEST_CASE("any_of and all_of take plain truth values, and a mask is no bool") {
  static_assert(!std::is_convertible_v<weft::Mask<float, 4>, bool>);
  CHECK(weft::any_of(true));
  CHECK(!weft::all_of(false));
  CHECK(weft::cast<int>(-2.7) == -2);
  CHECK(weft::select(false, 1, 2.5) == 2.5);
}
