// expect: with the T of its Options<T>
#include <weft/ode.hpp>

int main() {
  using V = weft::Vec<double, 2>;
  weft::ode::solve(
      weft::host(), [](V u, double, double) { return u; }, V{}, 1.0, weft::ode::Options<float>{});
}
