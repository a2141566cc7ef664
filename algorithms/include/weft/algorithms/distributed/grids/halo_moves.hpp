// The portable way to make a list of moves: one launch, with an item for each word.
#pragma once

#include <weft/algorithms/distributed/grids/halo_routes.hpp>
#include <weft/algorithms/layer/versions.hpp>
#include <weft/core/array/transfer.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::mpi {

struct MoveList {
  const char* operation;
  const std::vector<Move>& moves;
  const Array<const Move>& on_device;
  Index word;
};

struct MoveWords {
  Slots slots;
  Array<const Move> moves;
  Index word;

  WEFT_INLINE void operator()(Index item) const {
    const Move* move = moves.data();
    for (Index count = moves.size(); count > 1; count -= count / 2) {
      if (move[count / 2].start <= item * word) move += count / 2;
    }
    const Index byte = item * word - move->start, line = byte / move->row_bytes, plane = line / move->rows;
    std::byte* const to = address(move->to, plane, line - plane * move->rows) + byte % move->row_bytes;
    const std::byte* const from =
        address(move->from, plane, line - plane * move->rows) + byte % move->row_bytes;
    if (word == 8) {
      __builtin_memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), 8);
    } else if (word == 4) {
      __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
    } else {
      *to = *from;
    }
  }

  WEFT_INLINE std::byte* address(const Move::End& end, Index plane, Index row) const {
    return slots.data[end.slot] + end.offset + plane * end.plane_stride + row * end.row_stride;
  }
};

template <std::derived_from<Portable> Version>
void make_moves(Version version, const MoveList& list, const Slots& slots) {
  detail::launch_each(version.device, list.operation, bytes_in(list.moves) / list.word,
                      MoveWords{slots, list.on_device, list.word});
}

}  // namespace weft::detail::mpi
