// pow, min and max take shorter ways when the compiler knows an operand. They must end where the long ones
// do.
#include <cmath>
#include <limits>

#include "../../suite/support.hpp"

namespace {

template <class T>
std::vector<T> awkward() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T size : {T(0), Limits::denorm_min(), Limits::min(), T(0.3), T(1), T(2), T(1e9), Limits::max(),
                       Limits::infinity()})
    values.insert(values.end(), {size, -size});
  return values;
}

template <class T>
T unknown(T value) {
  const volatile T hidden = value;
  return hidden;
}

// Within some roundings, and with the same sign even at zero.
template <class T>
bool agree(T found, T expected, T roundings) {
  if (std::isnan(found) || std::isnan(expected)) return std::isnan(found) && std::isnan(expected);
  const bool near =
      std::isfinite(expected) &&
      std::abs(found - expected) <= roundings * std::numeric_limits<T>::epsilon() * std::abs(expected);
  return std::signbit(found) == std::signbit(expected) && (found == expected || near);
}

template <class T, int Twice, int Sign = 1>
void check_against() {
  constexpr T known = Sign * (T(Twice) / 2);
  for (const T x : awkward<T>()) {
    CAPTURE(x);
    CAPTURE(known);
    CHECK(agree(weft::min(x, known), weft::min(x, unknown(known)), T(0)));
    CHECK(agree(weft::min(known, x), weft::min(x, unknown(known)), T(0)));
    CHECK(agree(weft::max(x, known), weft::max(x, unknown(known)), T(0)));
    CHECK(agree(weft::max(known, x), weft::max(x, unknown(known)), T(0)));
    CHECK(agree(weft::pow(x, known), std::pow(x, unknown(known)), T(4)));
  }
}

template <class T>
void check_all() {
  check_against<T, 0>();
  check_against<T, 0, -1>();
  check_against<T, 2, -1>();
  check_against<T, 1>();
  check_against<T, 2>();
  check_against<T, 4>();
  check_against<T, 6>();
  check_against<T, 8>();
}

}  // namespace

TEST_CASE("a constant operand changes no result of min, max or pow") {
  check_all<float>();
  check_all<double>();
}
