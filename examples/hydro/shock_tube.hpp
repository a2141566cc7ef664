// The exact solution of Sod's shock tube.
#pragma once

#include <cmath>

#include "hydro.hpp"

namespace hydro {

/// Gas of density and pressure 1 meets gas of density 0.125 and pressure 0.1. A fan runs into the first, a
/// shock into the second, and between them a contact moves with the gas.
class ShockTube {
 public:
  ShockTube() {
    // The pressure in the middle is that at which both waves leave the gas at one speed.
    double low = thin_pressure, high = 1;
    for (int round = 0; round < 60; ++round) {
      pressure_ = (low + high) / 2;
      (behind_shock(pressure_) < behind_fan(pressure_) ? low : high) = pressure_;
    }
  }

  /// The density at the place that has moved from the first boundary at this speed.
  double density(double speed) const {
    const double contact = behind_fan(pressure_), ratio = pressure_ / thin_pressure;
    const double shocked = thin_density * (ratio + mu) / (mu * ratio + 1);
    if (speed > contact * shocked / (shocked - thin_density)) return thin_density;
    if (speed > contact) return shocked;
    const double in_fan = std::pow(std::fmax(1 - mu - mu * speed / sound_, 0), 2 / (adiabatic - 1));
    return std::fmax(std::fmin(in_fan, 1), std::pow(pressure_, 1 / adiabatic));
  }

 private:
  static constexpr double thin_density = 0.125, thin_pressure = 0.1;
  static constexpr double mu = (adiabatic - 1) / (adiabatic + 1);

  double behind_fan(double pressure) const {
    return 2 * sound_ / (adiabatic - 1) * (1 - std::pow(pressure, (adiabatic - 1) / (2 * adiabatic)));
  }
  static double behind_shock(double pressure) {
    return (pressure - thin_pressure) *
           std::sqrt((1 - mu) / (thin_density * (pressure + mu * thin_pressure)));
  }

  double sound_ = std::sqrt(adiabatic);
  double pressure_ = 0;
};

}  // namespace hydro
