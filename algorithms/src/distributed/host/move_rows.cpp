#include <cstring>
#include <weft/algorithms/distributed/host/move_rows.hpp>
#include <weft/algorithms/layer/task.hpp>

namespace weft::detail::mpi {

namespace {

constexpr Index least_to_share = Index{1} << 17;

struct Ends {
  std::byte* to;
  const std::byte* from;
};

// Makes a move, and with it a second one of the same shape if there is one. A Bytes of 0 stands for any:
// across the fastest axis a row is a few elements, which a call would dwarf.
template <std::size_t Bytes>
void copy_rows(const Move& move, Ends first, const Ends* second) {
  const std::size_t bytes = Bytes == 0 ? static_cast<std::size_t>(move.row_bytes) : Bytes;
  const Move shape = move;
  const Ends other = second != nullptr ? *second : Ends{};
  for (Index plane = 0; plane < shape.planes; ++plane) {
    Index to = plane * shape.to.plane_stride, from = plane * shape.from.plane_stride;
    for (Index row = 0; row < shape.rows; ++row, to += shape.to.row_stride, from += shape.from.row_stride) {
      std::memcpy(first.to + to, first.from + from, bytes);
      if (second != nullptr) std::memcpy(other.to + to, other.from + from, bytes);
    }
  }
}

auto copier_for(Index row_bytes) {
  static constexpr decltype(&copy_rows<0>) by_words[] = {copy_rows<0>,  copy_rows<4>,  copy_rows<8>,
                                                         copy_rows<12>, copy_rows<16>, copy_rows<0>,
                                                         copy_rows<24>, copy_rows<0>,  copy_rows<32>};
  return by_words[row_bytes % 4 == 0 && row_bytes <= 32 ? row_bytes / 4 : 0];
}

// The two sides of a row share a cache line or a page with those of the next, so they are best taken
// together.
bool are_twins(const Move& a, const Move& b) {
  const auto alike = [](const Move::End& x, const Move::End& y) {
    return x.plane_stride == y.plane_stride && x.row_stride == y.row_stride;
  };
  return a.planes == b.planes && a.rows == b.rows && a.row_bytes == b.row_bytes && alike(a.to, b.to) &&
         alike(a.from, b.from);
}

struct Work {
  const Move* moves;
  std::byte* const* slots;

  Ends ends_of(const Move& move) const {
    return {slots[move.to.slot] + move.to.offset, slots[move.from.slot] + move.from.offset};
  }

  static void run(const void* context, Index first, Index last) {
    const Work& work = *static_cast<const Work*>(context);
    for (const Move *move = work.moves + first, *end = work.moves + last; move != end;) {
      const bool has_twin = move + 1 != end && are_twins(move[0], move[1]);
      const Ends twin = work.ends_of(move[has_twin ? 1 : 0]);
      copier_for(move->row_bytes)(*move, work.ends_of(*move), has_twin ? &twin : nullptr);
      move += has_twin ? 2 : 1;
    }
  }
};

}  // namespace

void move_rows(const char* operation, const std::vector<Move>& moves, const Slots& slots) {
  const Work work{moves.data(), slots.data};
  const Index count = std::ssize(moves), bytes = bytes_in(moves);
  Task::run(host(), operation, bytes, 0, [&](Task& task, int /*nothing*/) {
    if (bytes < least_to_share || host_thread_count() == 1) return Work::run(&work, 0, count);
    task.share(count, 0.25F * static_cast<float>(bytes) / static_cast<float>(count), Work::run, &work);
  });
}

}  // namespace weft::detail::mpi
