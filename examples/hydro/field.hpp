// All that differs between one process and many ranks. The box's cells have the indices from 0 either way.
#pragma once

#ifdef HYDRO_ON_RANKS
#include <weft/distributed.hpp>
#else
#include <weft/core.hpp>
#endif

namespace hydro {

/// The rows and columns of cells beyond each wall, and around each rank's part.
constexpr int ghosts = 2;

#ifdef HYDRO_ON_RANKS

using Field = weft::DistributedGrid<double, 2>;
inline Field make_field(const char* label, int ny, int nx) {
  return Field(MPI_COMM_WORLD, label, weft::Halo{ghosts}, ny, nx);
}
inline weft::Range<2> my_part(const Field& field, const weft::Range<2>& cells) {
  return weft::indices(field, cells);
}
inline auto everywhere(const Field& field, const weft::Range<2>& cells) {
  return weft::all_ranks(field, cells);
}
using weft::exchange_halos;

#else

using Field = weft::OffsetArray<double, 2>;
inline Field make_field(const char* label, int ny, int nx) {
  return weft::with_origin(weft::Array<double, 2>(label, ny + 2 * ghosts, nx + 2 * ghosts), -ghosts, -ghosts);
}
inline weft::Range<2> my_part(const Field& /*field*/, const weft::Range<2>& cells) { return cells; }
inline weft::Range<2> everywhere(const Field& /*field*/, const weft::Range<2>& cells) { return cells; }
inline void exchange_halos(const auto&... /*fields*/) {}

#endif

}  // namespace hydro
