#include <cstring>
#include <weft/algorithms/distributed/host/move_rows.hpp>
#include <weft/algorithms/layer/task.hpp>

namespace weft::detail::mpi {

namespace {

// A Bytes of 0 stands for any. Across the fastest axis a row is a few elements, which a call would dwarf.
template <std::size_t Bytes>
void copy_rows(const Move& move, std::byte* to, const std::byte* from) {
  const std::size_t bytes = Bytes == 0 ? static_cast<std::size_t>(move.row_bytes) : Bytes;
  const Index to_stride = move.to.row_stride, from_stride = move.from.row_stride, rows = move.rows;
  for (Index row = 0; row < rows; ++row) std::memcpy(to + row * to_stride, from + row * from_stride, bytes);
}

auto copier_for(Index row_bytes) {
  switch (row_bytes) {
    case 4:
      return copy_rows<4>;
    case 8:
      return copy_rows<8>;
    case 12:
      return copy_rows<12>;
    case 16:
      return copy_rows<16>;
    case 24:
      return copy_rows<24>;
    case 32:
      return copy_rows<32>;
    default:
      return copy_rows<0>;
  }
}

struct Work {
  const Move* moves;
  std::byte* const* slots;

  static void run(const void* context, Index first, Index last) {
    const auto& [moves, slots] = *static_cast<const Work*>(context);
    for (const Move* move = moves + first; move != moves + last; ++move) {
      const auto copy = copier_for(move->row_bytes);
      for (Index plane = 0; plane < move->planes; ++plane) {
        copy(*move, slots[move->to.slot] + move->to.offset + plane * move->to.plane_stride,
             slots[move->from.slot] + move->from.offset + plane * move->from.plane_stride);
      }
    }
  }
};

}  // namespace

void move_rows(const char* operation, const std::vector<Move>& moves, const Slots& slots) {
  const Work work{moves.data(), slots.data};
  const Index count = std::ssize(moves), bytes = bytes_in(moves);
  Task::run(host(), operation, bytes, 0, [&](Task& task, int /*nothing*/) {
    task.share(count, 0.25F * static_cast<float>(bytes) / static_cast<float>(count), Work::run, &work);
  });
}

}  // namespace weft::detail::mpi
