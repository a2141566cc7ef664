#include <algorithm>
#include <weft/algorithms/distributed/shares.hpp>
#include <weft/core/error.hpp>

namespace weft::detail::mpi {

namespace {

constexpr Index buffer_bytes = Index{4} << 20;

bool is_dense(const View& view) {
  Index stride = 1;
  for (int axis = view.rank - 1; axis >= 0; stride *= view.extents[axis--]) {
    if (view.extents[axis] != 1 && view.strides[axis] != stride) return false;
  }
  return true;
}

// Keeps `count` indices of an axis, from the one at `first` on.
void narrow(View& view, int axis, Index first, Index count) {
  if (count != 0) view.data += first * view.strides[axis] * static_cast<Index>(view.element_size);
  view.origin[axis] += first;
  view.extents[axis] = count;
}

// For a view without gaps, whose origin is its place in the whole.
void move_runs(const View& piece, const Domain& whole, const MoveRun& move) {
  int cut = piece.rank - 1;
  Index length = piece.extents[cut];
  while (cut > 0 && piece.extents[cut] == whole.extents[cut]) length *= piece.extents[--cut];
  for (Index run = 0; run < piece.size() / length; ++run) {
    Index first = 0, stride = 1, rest = run;
    for (int axis = piece.rank - 1; axis >= 0; stride *= whole.extents[axis--]) {
      first += (piece.origin[axis] + (axis < cut ? rest % piece.extents[axis] : 0)) * stride;
      if (axis < cut) rest /= piece.extents[axis];
    }
    move(first, length, piece.data + run * length * static_cast<Index>(piece.element_size));
  }
}

// Cuts the cells along the axes from `axis` on, until the pieces fit the buffer.
void move_pieces(FileUse use, const Operand& cells, int axis, const Domain& whole, const MoveRun& move) {
  const Index bytes = cells.size() * static_cast<Index>(cells.element_size);
  if (bytes > buffer_bytes && axis < cells.rank) {
    const Index extent = cells.extents[axis], each = std::max<Index>(1, buffer_bytes / (bytes / extent));
    for (Index first = 0; first < extent; first += each) {
      Operand piece = cells;
      narrow(piece, axis, first, std::min(each, extent - first));
      move_pieces(use, piece, axis + 1, whole, move);
    }
    return;
  }
  const Operand buffer = cells.scratch_on(host());
  if (use == FileUse::write) copy(buffer, cells);
  wait_for(buffer.reference);
  move_runs(buffer, whole, move);
  if (use == FileUse::read) copy(cells, buffer);
}

}  // namespace

Operand share_of(const char* operation, Operand array, const Domain& whole, const Domain& mine,
                 const std::string& subject) {
  const View given = array;
  for (int axis = 0, along = whole.rank - array.rank; axis < array.rank; ++axis, ++along) {
    if (array.extents[axis] == whole.extents[along] && array.origin[axis] == 0) {
      narrow(array, axis, mine.origin[along], mine.extents[along]);
    } else if (array.extents[axis] != 1) {
      throw ShapeMismatch(
          operation + (" was given " + given.describe()) + " beside " + subject +
          ". A plain array stands for all ranks' cells there, so give each axis the whole extent "
          "or 1. To work on this rank's cells alone, take the grid's part() or the distributed "
          "array's local().");
    }
    array.origin[axis] = 0;
  }
  return array;
}

void for_runs(FileUse use, const Operand& cells, const Domain& whole, const Domain& mine,
              const MoveRun& move) {
  if (cells.size() == 0) return;
  Operand placed = cells;
  std::copy_n(mine.origin, max_rank, placed.origin);
  if (use == FileUse::check || !cells.hold.is_on_host() || !is_dense(cells))
    return move_pieces(use, placed, 0, whole, move);
  wait_for(cells.reference);
  move_runs(placed, whole, move);
}

}  // namespace weft::detail::mpi
