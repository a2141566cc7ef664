// Arrays and grids that are split over MPI ranks. Every call that takes one is collective, unless it says
// otherwise: all ranks make it, in the same order. Ranks that disagree throw, and an error on one rank is
// thrown on those that wait for it. This is the only header that needs MPI; link the program with
// MPI::MPI_CXX.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/distributed/arrays/gather.hpp>
#include <weft/algorithms/distributed/files.hpp>
#include <weft/algorithms/distributed/fills.hpp>
#include <weft/algorithms/distributed/grids/add_halos.hpp>
#include <weft/algorithms/distributed/grids/whole_grid.hpp>
#include <weft/algorithms/distributed/ranks/startup.hpp>
#include <weft/algorithms/distributed/reductions.hpp>
#include <weft/weft.hpp>

namespace weft {

// The algorithms' own forms with a place first see only what was declared before them. An argument in braces
// gets the type `Braced`.
#define WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(name, Braced)                               \
  template <detail::PlaceLike Where, class Object, class Value = Braced, class... Rest> \
    requires detail::mpi::GridOrArray<std::remove_cvref_t<Object>>                      \
  auto name(const Where& where, Object&& object, Value&& value, Rest&&... rest) {       \
    const QueueScope scope(detail::queue_at(where));                                    \
    return weft::name(object, value, rest...);                                          \
  }
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(fill, typename std::remove_cvref_t<Object>::value_type)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(assign, void)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(copy, void)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(iota, void)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(fill_uniform, Seed)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(fill_normal, Seed)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(gather, void)
WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST(scatter_add, void)
#undef WEFT_DETAIL_DISTRIBUTED_PLACE_FIRST

template <detail::PlaceLike Where, class Object>
  requires detail::mpi::GridOrArray<std::remove_cvref_t<Object>>
void iota(const Where& where, Object&& object) {
  weft::iota(where, object, typename std::remove_cvref_t<Object>::value_type{0});
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
