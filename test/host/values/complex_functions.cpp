// weft::Complex against std::complex in long double.
#include <doctest/doctest.h>

#include <complex>
#include <limits>
#include <sstream>
#include <weft/core/values/complex.hpp>

namespace {

using Exact = std::complex<long double>;

template <class T>
struct ComplexFunction {
  const char* name;
  weft::Complex<T> (*ours)(weft::Complex<T>);
  Exact (*reference)(Exact);
};

#define COMPLEX_FUNCTION(name)                                                                    \
  ComplexFunction<T> {                                                                            \
    #name, [](weft::Complex<T> z) { return weft::name(z); }, [](Exact z) { return std::name(z); } \
  }

template <class T>
long double error_in_epsilons(weft::Complex<T> got, Exact exact) {
  const long double error = std::abs(Exact(got.real(), got.imag()) - exact);
  return error == 0 ? 0 : error / std::abs(exact) / std::numeric_limits<T>::epsilon();
}

}  // namespace

TEST_CASE_TEMPLATE("complex functions are accurate, on both sides of their cuts", T, float, double) {
  const T parts[] = {0, T(1e-12), T(0.001), T(0.3), T(0.999), 1, T(1.001), T(1.57), 3, 40};
  for (const auto& function :
       {COMPLEX_FUNCTION(exp), COMPLEX_FUNCTION(log), COMPLEX_FUNCTION(log10), COMPLEX_FUNCTION(sqrt),
        COMPLEX_FUNCTION(sin), COMPLEX_FUNCTION(cos), COMPLEX_FUNCTION(tan), COMPLEX_FUNCTION(sinh),
        COMPLEX_FUNCTION(cosh), COMPLEX_FUNCTION(tanh), COMPLEX_FUNCTION(asin), COMPLEX_FUNCTION(acos),
        COMPLEX_FUNCTION(atan), COMPLEX_FUNCTION(asinh), COMPLEX_FUNCTION(acosh), COMPLEX_FUNCTION(atanh)}) {
    for (const T x : parts) {
      for (const T y : parts) {
        for (const weft::Complex<T> z : {weft::Complex<T>{x, y}, {-x, y}, {x, -y}, {-x, -y}}) {
          const Exact exact = function.reference({z.real(), z.imag()});
          if (std::isinf(std::abs(exact)) || error_in_epsilons(function.ours(z), exact) <= 8) continue;
          FAIL_CHECK(doctest::String(function.name), z, " is ", function.ours(z), ", not ", exact);
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("complex division and modulus do not overflow on the way", T, float, double) {
  for (const T size : {std::numeric_limits<T>::max() / 4, std::numeric_limits<T>::min(), T(1)}) {
    const weft::Complex<T> a{3 * size, size}, b{size, -2 * size};
    CHECK(error_in_epsilons(a / b, Exact(0.2L, 1.4L)) < 4);
    CHECK(weft::abs(b) / size == doctest::Approx(std::sqrt(5.0)));
  }
}

TEST_CASE("Complex converts to std::complex, and reads what it prints") {
  const std::complex<double> theirs = weft::Complex<double>(std::complex<float>(1.5f, -2));
  CHECK(theirs == std::complex<double>(1.5, -2));
  static_assert(!std::is_convertible_v<std::complex<double>, weft::Complex<float>>);
  std::stringstream stream;
  stream << weft::Complex<double>(theirs) << " 4 (1;2)";
  weft::Complex<double> a, b, c{9, 9};
  stream >> a >> b;
  CHECK((stream.good() && a == weft::Complex<double>(1.5, -2) && b == weft::Complex<double>(4)));
  CHECK(((stream >> c).fail() && c == weft::Complex<double>(9, 9)));
}
