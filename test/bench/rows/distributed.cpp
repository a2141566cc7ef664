// These rows run under the MPI launcher, in programs/distributed.cpp and programs/grids.cpp.
#include "harness/child.hpp"

namespace {

const auto on_grids = bench::in_child({.program = "grids", .environment = {"OMP_NUM_THREADS=1"}, .ranks = 2});

const bench::Registration rows{
    {"grid/exchange-one", "2 ranks of 512 x 512 doubles, periodic, a halo of 2, through shared memory",
     on_grids},
    {"grid/exchange-eight", "the same for eight fields", on_grids},
    {"grid/exchange-small", "the same for one field of 64 x 64", on_grids},
    {"grid/kernel", "a Jacobi sweep of 200 x 200 doubles on each of 2 ranks", on_grids},
    {"grid/sum", "the sum of 1000 x 1000 doubles on each of 2 ranks", on_grids},
    {"grid/dot", "the dot product of two such grids", on_grids},
    {"mpi/gather", "2 ranks, 10^6 random indices each into 2^24 doubles, over TCP on loopback",
     bench::in_child({.program = "distributed",
                      .environment = {"OMP_NUM_THREADS=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=tcp,self",
                                      "OMPI_MCA_btl_tcp_if_include=lo"},
                      .ranks = 2})},
    {"mpi/kept-plan", "the same with a kept plan, through shared memory",
     bench::in_child({.program = "distributed", .environment = {"OMP_NUM_THREADS=1"}, .ranks = 2})}};

}  // namespace
