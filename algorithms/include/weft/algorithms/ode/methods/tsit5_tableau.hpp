// The coefficients of Tsit5, the Runge-Kutta 5(4) pair of Ch. Tsitouras, and of its interpolant.
#pragma once

#include <weft/core/macros.hpp>

namespace weft::detail::tsit5 {

inline constexpr int stages = 7;

// These are functions because device code cannot index a constant at namespace scope.

/// Where in the step a stage lies.
WEFT_INLINE constexpr double node(int stage) {
  constexpr double c[stages] = {0, 0.161, 0.327, 0.9, 0.9800255409045097, 1, 1};
  return c[stage];
}

/// The weight of an earlier stage's slope. The last stage is taken at the fifth-order result, and so is the
/// next step's first.
WEFT_INLINE constexpr double weight(int stage, int earlier) {
  constexpr double a[stages][stages] = {
      {},
      {0.161},
      {-0.008480655492356989, 0.335480655492357},
      {2.8971530571054935, -6.359448489975075, 4.3622954328695815},
      {5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525},
      {5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383},
      {0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081,
       2.324710524099774}};
  return a[stage][earlier];
}

/// A slope's weight in the fifth-order result, less that in the fourth-order one.
WEFT_INLINE constexpr double error_weight(int stage) {
  constexpr double e[stages] = {-0.00178001105222577714, -0.0008164344596567469, 0.007880878010261995,
                                -0.1447110071732629,     0.5823571654525552,     -0.45808210592918697,
                                0.015151515151515152};
  return e[stage];
}

/// A slope's weight at a fraction of the step is a polynomial. This is the coefficient of a power, 1 to 4.
WEFT_INLINE constexpr double dense_weight(int stage, int power) {
  constexpr double r[stages][4] = {{1, -2.763706197274826, 2.9132554618219126, -1.0530884977290216},
                                   {0, 0.1317, -0.2234, 0.1017},
                                   {0, 3.9302962368947516, -5.941033872131505, 2.490627285651253},
                                   {0, -12.411077166933676, 30.33818863028232, -16.548102889244902},
                                   {0, 37.50931341651104, -88.1789048947664, 47.37952196281928},
                                   {0, -27.896526289197286, 65.09189467479366, -34.87065786149661},
                                   {0, 1.5, -4, 2.5}};
  return r[stage][power - 1];
}

}  // namespace weft::detail::tsit5
