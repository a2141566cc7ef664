// Which bytes an exchange of halos moves, and in which messages. Nothing here needs MPI.
#pragma once

#include <vector>
#include <weft/algorithms/distributed/grids/split.hpp>
#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail::mpi {

// How many fields one exchange takes. Their addresses are a kernel's parameters.
inline constexpr int most_fields = 32;

// A copy of a box of planes, rows and bytes.
struct Move {
  struct End {
    Index slot;  // a field's number, or `most_fields` for the buffer
    Index offset, plane_stride, row_stride;
  };
  End to, from;
  Index planes, rows, row_bytes;
  Index start;  // the bytes of the moves before it
};

// The memory of an exchange's fields, and then that of its buffer.
struct Slots {
  Hold memory[most_fields + 1];
  std::byte* data[most_fields + 1];
};

struct HaloRoutes {
  struct Message {
    int peer;
    Index offset, bytes;  // in the buffer
  };

  explicit HaloRoutes(const std::vector<Part>& fields);

  // Before the messages: into the buffer, and between the ends of a periodic axis that has one rank.
  std::vector<Move> packing;
  std::vector<Move> unpacking;
  std::vector<Message> sends, receives;    // one for each neighbour
  Index sent_bytes = 0, buffer_bytes = 0;  // what is received follows what is sent
  Index word = 8;                          // divides every offset and length
};

inline Index bytes_in(const std::vector<Move>& moves) {
  return moves.empty()
             ? 0
             : moves.back().start + moves.back().planes * moves.back().rows * moves.back().row_bytes;
}

}  // namespace weft::detail::mpi
