#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <weft/algorithms/distributed/grids/halo_routes.hpp>

namespace weft::detail::mpi {

namespace {

// Host threads share an exchange by moves, so none is much larger than this.
constexpr Index move_bytes = 32768;

// A box in a field's memory, with its slowest axis first.
struct Slab {
  Move::End end;
  Index planes, rows, row_bytes;

  Index bytes() const { return planes * rows * row_bytes; }
};

// The cells that go in a direction, or the halo that gets those which a neighbour sent in it. Along a wall
// both take in the halo beyond it, which fills the corners there.
Slab slab_of(const Part& part, Index slot, const int* direction, bool is_halo) {
  const Split& split = part.split;
  Index counts[] = {1, 1, 1}, strides[] = {0, 0, 0}, offset = 0, stride = part.element_size;
  for (int step = 0; step < split.rank; ++step) {
    const int axis = part.first_is_fastest ? step : split.rank - 1 - step;
    const Span own = part.own(axis);
    const Index width = split.halo[axis];
    Span cells = split.grown(axis, part.place[axis], 0, width);
    if (direction[axis] > 0)
      cells = is_halo ? Span(own.begin - width, own.begin) : Span(own.end - width, own.end);
    if (direction[axis] < 0)
      cells = is_halo ? Span(own.end, own.end + width) : Span(own.begin, own.begin + width);
    counts[2 - step] = cells.end - cells.begin;
    strides[2 - step] = stride;
    offset += (cells.begin - (own.begin - width)) * stride;
    stride *= own.end - own.begin + 2 * width;
  }
  return {{slot, offset, strides[0], strides[1]}, counts[0], counts[1], counts[2] * part.element_size};
}

void add_moves(std::vector<Move>& moves, const Slab& shape, Move::End to, Move::End from) {
  const bool by_planes = shape.planes > 1;
  const Index count = by_planes ? shape.planes : shape.rows;
  const Index each = std::max<Index>(1, move_bytes / (shape.bytes() / count));
  for (Index first = 0; first < count; first += each) {
    const Index length = std::min(each, count - first);
    moves.push_back({to, from, by_planes ? length : 1, by_planes ? shape.rows : length, shape.row_bytes, 0});
    to.offset += length * (by_planes ? to.plane_stride : to.row_stride);
    from.offset += length * (by_planes ? from.plane_stride : from.row_stride);
  }
}

using ByPeer = std::map<int, std::vector<Slab>>;

// Gives each slab its place in the buffer, after the `used` bytes.
std::vector<HaloRoutes::Message> lay_out(const ByPeer& slabs, bool sent, Index& used,
                                         std::vector<Move>& moves) {
  std::vector<HaloRoutes::Message> messages;
  for (const auto& [peer, list] : slabs) {
    const Index start = used;
    for (const Slab& slab : list) {
      const Move::End dense{most_fields, used, slab.rows * slab.row_bytes, slab.row_bytes};
      add_moves(moves, slab, sent ? dense : slab.end, sent ? slab.end : dense);
      used += slab.bytes();
    }
    messages.push_back({peer, start, used - start});
  }
  return messages;
}

// Puts the moves in the order of the fields' memory, with those of one shape together. The two sides of a box
// then follow each other.
void finish(std::vector<Move>& moves, Move::End Move::* in_field) {
  std::sort(moves.begin(), moves.end(), [&](const Move& a, const Move& b) {
    const auto key = [&](const Move& move) {
      return std::tuple((move.*in_field).slot, move.row_bytes, move.rows, (move.*in_field).offset);
    };
    return key(a) < key(b);
  });
  Index bytes = 0;
  for (Move& move : moves)
    move.start = std::exchange(bytes, bytes + move.planes * move.rows * move.row_bytes);
}

}  // namespace

// Both ends of a message list its slabs by field, and then by the direction in which they were sent.
HaloRoutes::HaloRoutes(const std::vector<Part>& fields) {
  ByPeer outgoing, incoming;
  for (Index slot = 0; slot < std::ssize(fields); ++slot) {
    const Part& part = fields[static_cast<std::size_t>(slot)];
    while (part.element_size % word != 0) word = word == 8 ? 4 : 1;
    for (int number = 0; number < 27; ++number) {
      const int way[] = {number / 9 - 1, number / 3 % 3 - 1, number % 3 - 1};
      if (way[0] == 0 && way[1] == 0 && way[2] == 0) continue;
      const int target = part.neighbours[1 + way[0]][1 + way[1]][1 + way[2]];
      const int source = part.neighbours[1 - way[0]][1 - way[1]][1 - way[2]];
      const Slab cells = slab_of(part, slot, way, false), halo = slab_of(part, slot, way, true);
      if (cells.bytes() == 0) continue;
      if (target == part.me) {
        add_moves(packing, cells, halo.end, cells.end);
        continue;
      }
      if (target >= 0) outgoing[target].push_back(cells);
      if (source >= 0) incoming[source].push_back(halo);
    }
  }
  sends = lay_out(outgoing, true, buffer_bytes, packing);
  sent_bytes = buffer_bytes;
  receives = lay_out(incoming, false, buffer_bytes, unpacking);
  finish(packing, &Move::from);
  finish(unpacking, &Move::to);
}

}  // namespace weft::detail::mpi
