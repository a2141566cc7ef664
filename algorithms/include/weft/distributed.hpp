// Arrays and grids that are split over MPI ranks. Every call that takes one is collective, unless it says
// otherwise: all ranks make it, in the same order. An error on one rank is thrown on all, with nothing
// changed. This is the only header that needs MPI; link the program with MPI::MPI_CXX.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/distributed/arrays/array.hpp>
#include <weft/algorithms/distributed/arrays/gather.hpp>
#include <weft/algorithms/distributed/arrays/reductions.hpp>
#include <weft/algorithms/distributed/grids/all_ranks.hpp>
#include <weft/algorithms/distributed/grids/halos.hpp>
#include <weft/algorithms/distributed/grids/whole_grid.hpp>
#include <weft/algorithms/distributed/ranks/startup.hpp>
#include <weft/weft.hpp>

namespace weft {

namespace detail::mpi {
template <class T>
inline constexpr bool is_distributed = is_grid<T>;
template <class T, int Rank>
inline constexpr bool is_distributed<DistributedArray<T, Rank>> = true;
}  // namespace detail::mpi

// The algorithms' own forms with a place first see only what was declared before them.
#define WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(name)                                \
  template <detail::PlaceLike Where, class Distributed, class... Arguments>      \
    requires detail::mpi::is_distributed<std::remove_cvref_t<Distributed>>       \
  auto name(const Where& where, Distributed&& array, Arguments&&... arguments) { \
    const QueueScope scope(detail::queue_at(where));                             \
    return weft::name(array, arguments...);                                      \
  }
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(fill)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(copy)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(gather)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(scatter_add)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(sum)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(minimum)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(maximum)
#undef WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
