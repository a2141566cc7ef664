// A program that takes rows, columns and steps, and prints the seconds of so many steps of examples/hydro,
// the most bytes that it held, and the sum of the squared masses.
#pragma once

#include <sys/resource.h>

#include <cstdio>
#include <numeric>
#include <string>

// NOLINTBEGIN(bugprone-suspicious-include): the example's own files, for the back end of each program
#include "../../../examples/hydro/fluxes.cpp"
#include "../../../examples/hydro/gas.cpp"
#include "../../../examples/hydro/start.cpp"
#include "../../../examples/hydro/step.cpp"
// NOLINTEND(bugprone-suspicious-include)
#include "../../../examples/stopwatch.hpp"

inline int time_hydro_steps(char** arguments) {
  const hydro::Flow flow(std::stoi(arguments[1]), std::stoi(arguments[2]));
  hydro::start_blast(flow);
  const example::Stopwatch watch;
  for (int step = std::stoi(arguments[3]); step > 0; --step) hydro::advance(flow, 1);
  weft::wait();
  const double seconds = watch.seconds();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::vector<double> mass = weft::to_vector(flow.now.mass);
  std::printf("%.9g %ld %.9g\n", seconds, usage.ru_maxrss * 1024,
              std::inner_product(mass.begin(), mass.end(), mass.begin(), 0.0));
  return 0;
}
