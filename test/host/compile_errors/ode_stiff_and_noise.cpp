// expect: one ode::Stiff or one ode::Noise
#include <weft/ode.hpp>

int main() {
  const auto same = [](double u, double, double) { return u; };
  weft::ode::solve(weft::host(), same, 1.0, 1.0, {.dt = 0.1}, weft::ode::Stiff{}, weft::ode::Noise{same, 1});
}
