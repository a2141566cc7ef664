// The `main` of a program whose rows run on several ranks.
#pragma once

#include <weft/distributed.hpp>

#include "harness/bench.hpp"

inline int run_on_ranks(int argc, char** argv) {
  const weft::MpiScope mpi(argc, argv);
  const auto slowest = [](double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
  };
  return bench::run(argc, argv, {.slowest = slowest, .prints = mpi.rank() == 0});
}
