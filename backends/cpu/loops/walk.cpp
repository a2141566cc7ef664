#include "walk.hpp"

#include <algorithm>

#include "../reductions/reduce_plan.hpp"

namespace weft::detail::cpu {

namespace {

// The longest row that a loop may be given, as it may count in `int`.
constexpr Index longest_row = Index{1} << 30;

struct SubBox {
  Index begin[max_rank], extent[max_rank];
};

// Cuts a box along its last axis into what each of the kernel's loops can take.
[[gnu::noinline]] void run_in_slices(const ItemWalk& walk, const Index* begin, const Index* extent,
                                     ValueSink results) {
  SubBox part{};
  std::copy_n(begin, walk.rank, part.begin);
  std::copy_n(extent, walk.rank, part.extent);
  const int last = walk.rank - 1;
  const Loops& loops = walk.loops;
  Index& from = part.begin[last];
  Index& width = part.extent[last];
  for (const Index end = from + width; from < end; from += width, results.first += width) {
    const bool by_rows = from >= loops.least && from <= loops.greatest;
    width = end - from;
    if (by_rows) {
      width = std::min(std::min(end - 1, loops.greatest) - from + 1, longest_row);
    } else if (from < loops.least && end > loops.least) {
      width = loops.least - from;
      if (last == 0) width = std::min(end - from, (width + vector_grain - 1) / vector_grain * vector_grain);
    }
    (by_rows ? loops.by_rows : loops.by_columns)(walk.body, part.begin, part.extent, results);
  }
}

template <int Rank>
void run_part(const ItemWalk& walk, const Index* begin, const Index* extent, const ValueSink& results) {
  constexpr int last = Rank - 1;
  const Loops& loops = walk.loops;
  const Index width = extent[last];
  // Starting a row costs as much as several items. The launch's own shape decides, and not the piece's.
  if (last > 0 && walk.extent[last] < 8 && walk.extent[std::max(last - 1, 0)] > walk.extent[last]) {
    loops.by_columns(walk.body, begin, extent, results);
  } else if (begin[last] >= loops.least && begin[last] + (width - 1) <= loops.greatest &&
             width <= longest_row) {
    loops.by_rows(walk.body, begin, extent, results);
  } else {
    run_in_slices(walk, begin, extent, results);
  }
}

// Takes the largest box that starts at the next position, again and again.
template <int Rank>
[[gnu::noinline]] void run_boxes(const ItemWalk& walk, Index first, Index last, void* values, Index place) {
  ValueSink results{values, place, walk.extent[Rank - 1]};
  Index offsets[Rank], rest = first;
  for (int axis = Rank - 1; axis > 0; --axis) {
    offsets[axis] = rest % walk.extent[axis];
    rest /= walk.extent[axis];
  }
  offsets[0] = rest;

  for (Index left = last - first; left > 0;) {
    SubBox part;
    for (int axis = 0; axis < Rank; ++axis) {
      part.begin[axis] = walk.begin[axis] + offsets[axis];
      part.extent[axis] = 1;
    }
    int axis = Rank - 1;
    Index inner = 1;  // the items in one step along `axis`
    for (; axis > 0 && offsets[axis] == 0 && inner * walk.extent[axis] <= left; --axis) {
      part.extent[axis] = walk.extent[axis];
      inner *= walk.extent[axis];
    }
    const Index room = walk.extent[axis] - offsets[axis];
    const Index steps = room * inner <= left ? room : inner == 1 ? left : left / inner;
    part.extent[axis] = steps;
    run_part<Rank>(walk, part.begin, part.extent, results);

    left -= steps * inner;
    results.first += steps * inner;
    for (offsets[axis] += steps; axis > 0 && offsets[axis] == walk.extent[axis]; ++offsets[--axis])
      offsets[axis] = 0;
  }
}

[[gnu::noinline]] void run_table(const ItemWalk& walk, Index first, Index last, void* values, Index place) {
  const BoxTable& boxes = *walk.boxes;
  const auto run_part_of = [&](Index box, Index from, Index to) {
    const ItemWalk one{walk.loops, walk.body, walk.rank, boxes.begin_of(box), boxes.extent_of(box)};
    if (to - from == boxes.start_of(box + 1) - boxes.start_of(box) && walk.rank <= 3) {
      (walk.rank == 2 ? run_part<2> : run_part<3>)(one, one.begin, one.extent,
                                                   {values, place, one.extent[walk.rank - 1]});
    } else {
      one.run(from, to, values, place);
    }
    place += to - from;
  };
  if (values == nullptr) return boxes.visit(cut_at(boxes, first), cut_at(boxes, last), run_part_of);
  if (boxes.size() > ReducePlan::few) return boxes.visit(first, last, run_part_of);
  // Few values are asked for by as many leaves as the threads share. An item is to meet the same
  // instructions.
  for (Index stop = first; first < last; first = stop) {
    stop = std::min(last, (first / leaf_size + 1) * leaf_size);
    boxes.visit(first, stop, run_part_of);
  }
}

}  // namespace

void ItemWalk::run(Index first, Index last, void* values, Index place) const {
  if (first >= last) return;
  if (rank > 1) {
    if (boxes != nullptr) return run_table(*this, first, last, values, place);
    static constexpr decltype(&run_boxes<2>) of_rank[] = {run_boxes<2>, run_boxes<3>, run_boxes<4>,
                                                          run_boxes<5>, run_boxes<6>};
    return of_rank[rank - 2](*this, first, last, values, place);
  }
  const Index from = begin[0] + first, count = last - first;
  run_part<1>(*this, &from, &count, {values, place, 0});
}

void ItemWalk::run_box(const Index* first, const Index* counts) const {
  (rank == 1 ? run_part<1> : rank == 2 ? run_part<2> : run_part<3>)(*this, first, counts, {});
}

void ItemWalk::run_piece(const void* walk, Index first, Index last) {
  static_cast<const ItemWalk*>(walk)->run(first, last);
}

}  // namespace weft::detail::cpu
