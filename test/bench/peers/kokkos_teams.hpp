// Kokkos's nested parallelism, in the form that is fastest on its OpenMP back end.
#pragma once

#include <weft/core.hpp>

#include "peers/kokkos.hpp"

#ifdef BENCH_HAS_KOKKOS
template <class T, int N>
struct Kokkos::reduction_identity<weft::Vec<T, N>> {
  static constexpr weft::Vec<T, N> sum() { return {}; }
};

namespace bench {

using KokkosTeam = Kokkos::TeamPolicy<>::member_type;

/// Calls `row(team, i)` for each i below a count. A team takes many rows, since starting one costs more than
/// a short row.
template <class Row>
void for_rows_in_teams(int count, const Row& row) {
  constexpr int each = 64;
  Kokkos::parallel_for(Kokkos::TeamPolicy<>((count + each - 1) / each, 1), [=](const KokkosTeam& team) {
    const int first = team.league_rank() * each;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, Kokkos::min(first + each, count)),
                         [&](int i) { row(team, i); });
  });
}

}  // namespace bench
#endif
