// batch: no
// weft after the headers of libraries whose macros have common names.
#include <complex.h>  // NOLINT(modernize-deprecated-headers): it defines I
#include <doctest/doctest.h>
#include <termios.h>

// NOLINTBEGIN(readability-identifier-naming): as X11, curses and older codes spell them
#define Bool int
#define Status int
#define Complex 0
#define Success 0
#define None 0L
#define lines terminal->numbers[2]
#define columns terminal->numbers[0]
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define X 0
#define Y 1
#define Z 2
#define N 100
#define T 0.5
#define Real double
// NOLINTEND(readability-identifier-naming)

#include <weft/doctor.hpp>
#include <weft/io.hpp>
#include <weft/linalg.hpp>
#include <weft/mdspan.hpp>
#include <weft/ode.hpp>
#include <weft/weft.hpp>

TEST_CASE("others' macros are set aside for weft's headers, and then come back") {
  const Status three = max(2, 3) + Complex + Success;
  const int least = (weft::min)(three, 5);  // brackets keep a macro with arguments away
#undef Status
  const weft::ode::Status outcome = weft::ode::Status::ok;
  CHECK(least == 3);
  CHECK(Real{N} * T + X + Y + Z == 53);
  CHECK(std::string(weft::ode::to_string(outcome)) == "ok");
  CHECK(weft::maximum(weft::from_host({1, 4, 2})) == 4);
}
