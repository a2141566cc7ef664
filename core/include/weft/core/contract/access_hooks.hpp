// An optional part of the back-end contract: being told of every access to an array or a tile.
#pragma once

namespace weft::detail {

// A back end that checks accesses specialises this for every element type, with `present` true and these:
//
//   bool lets_pass(Reference array)                whether an index within bounds needs no `element`
//   T& element(Reference array, T* if_inside, int rank, const Index* indices, const Index* extents,
//              const Index* origin)                the origin may be null
//   void bad_slice(Reference array, int rank, const Index* extents, const Index* origin, int axis,
//                  StepSpan part, bool single)
//   const T& missing_from_list(Index index, Index size)            a stand-in, for an ArrayList of T
//   void data_taken(Reference array)
//   void made_uninitialized(Reference array, T* data, Index count)
//
//   void tile_begins(T* data, Index count, int line)          void tile_ends(T* data)
//   void scratch_taken(T* data, Index count)
//   T& tile_element(T* data, int rank, const Index* indices, const Index* extents)
//   void storage_used(void* storage, std::size_t bytes)            for memory that phases may change
//
//   void lane_step(bool begins)                    around each step of `for_lanes`
//   void lanes_may_idle()                          before an access by packs, or a masked store
//   void check_operator(const T* values, Index count, Op& op, bool must_commute)        of neighbouring
//   values void check_order(Index first, Index stride, int count, const Compare& comes_before)
//                                                  of up to 16 elements, which it compares by their indices
//
// It is a template of its own, not a member of Backend, as back ends themselves are written with tiles.
template <class T>
struct AccessHooks {
  static constexpr bool present = false;
};

}  // namespace weft::detail
