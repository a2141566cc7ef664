#include "order.hpp"

#include <algorithm>
#include <weft/core/launch/launch_state.hpp>

#include "../scheduler/ticks.hpp"

namespace weft::detail::cpu {

namespace {

// The arrays of a smaller launch stay in the cache from one plane to the next.
constexpr Index large_launch = Index{1} << 21;
// A list of smaller boxes has none that strips or tiles would fit.
constexpr Index least_mean_box = 4096;

// A stencil reads each plane several times, and a large plane has left the cache by then. So such planes are
// cut into strips of rows, and a strip is followed through a slab of planes before the next is begun. A slab
// keeps its place in the launch, so threads still start on the memory that they first touched.
class Strips {
 public:
  Strips() = default;
  Strips(const ItemWalk& walk, int lanes) : size_(walk.size()) {
    if (walk.rank < 3) return;
    const Index row = walk.extent[walk.rank - 1], items = strip_items / lanes;
    plane_ = row * walk.extent[walk.rank - 2];
    if (plane_ < size_ && plane_ > 2 * items && row <= items / 4) strip_ = (items + row - 1) / row * row;
  }

  // Takes a run of items from the front of the positions from `next` up to `end`, and gives the positions
  // that those items have in the box's own order.
  void take(Index& next, Index end, Index& first, Index& last) const {
    first = next;
    last = end;
    if (strip_ != 0) {
      const Index slab_start = next / (slab * plane_) * (slab * plane_);
      const Index planes = size_ - slab_start < slab * plane_ ? (size_ - slab_start) / plane_ : slab;
      const Index strip_start = (next - slab_start) / (planes * strip_) * strip_;
      const Index length = plane_ - strip_start < strip_ ? plane_ - strip_start : strip_;
      const Index within = next - slab_start - planes * strip_start;
      const Index left = length - within % length;
      first = slab_start + within / length * plane_ + strip_start + within % length;
      last = first + (end - next < left ? end - next : left);
    }
    next += last - first;
  }

 private:
  static constexpr Index strip_items = 32768;
  static constexpr Index slab = 32;
  Index plane_ = 0;
  Index size_ = 0;
  Index strip_ = 0;
};

// A kernel that reads an array across its rows, as a transpose does, uses one element of each cache line
// before it moves on. Taken in tiles, the next rows find those lines still there. Nothing tells which kernels
// do that, so a thread now and then times a band of rows each way, and the results vote.
class Tiles {
 public:
  static constexpr Index band = 16;

  // `pace` is in ticks for an item.
  static bool are_worth_trying(const ItemHistory& history, float pace) {
    const int votes = votes_in(history);
    if (votes > 0) return true;
    return (pace < 0 || (pace > quickest && pace < slowest)) && (votes > -sure || is_sampled());
  }

  static bool fit(const ItemWalk& walk, int lanes) {
    return walk.rank >= 2 && walk.extent[walk.rank - 1] * lanes >= 4 * vector_grain &&
           walk.extent[walk.rank - 2] >= 2 * band;
  }

  Tiles(const ItemWalk& walk, int lanes, ItemHistory& history)
      : walk_(walk),
        history_(history),
        width_(walk.extent[walk.rank - 1]),
        tile_width_(vector_grain / lanes) {}

  // Runs the whole bands among some positions, or as many as it takes to learn that tiles are no help. Moves
  // `first` past what has run.
  void run(Index& first, Index last) const {
    const Index start = (first + width_ - 1) / width_ * width_, size = band * width_;
    int votes = votes_in(history_);
    const bool probes = last - start >= 2 * size && (votes < sure || is_sampled());
    if (last - start < size || (votes <= 0 && !probes)) return;
    walk_.run(first, start);
    first = start;
    if (probes) {
      const Ticks before = now();
      walk_.run(first, first + size);
      const Ticks between = now();
      run_band(first + size);
      votes = std::clamp(votes + ((now() - between) * 6 < (between - before) * 5 ? 1 : -1), -sure, sure);
      __atomic_store_n(&history_.votes_for_tiles, votes, __ATOMIC_RELAXED);
      first += 2 * size;
    }
    for (; votes > 0 && last - first >= size; first += size) run_band(first);
  }

 private:
  // A quicker kernel is not missing the cache, and in a slower one that does not matter.
  static constexpr float quickest = 1.5F, slowest = 100;
  // With so many votes either way, only one launch in 64 is timed.
  static constexpr int sure = 4;

  static bool is_sampled() { return (now() & 0x3F0) == 0; }

  static int votes_in(const ItemHistory& history) {
    return __atomic_load_n(&history.votes_for_tiles, __ATOMIC_RELAXED);
  }

  void run_band(Index first) const {
    const int last = walk_.rank - 1;
    for (Index row = first / width_, end = row + band; row < end;) {
      Index begin[max_rank], extent[max_rank], rest = row;
      for (int axis = last - 1; axis >= 0; --axis) {
        begin[axis] = walk_.begin[axis] + rest % walk_.extent[axis];
        extent[axis] = 1;
        rest /= walk_.extent[axis];
      }
      // A band may go on in the next plane.
      extent[last - 1] = std::min(end - row, walk_.extent[last - 1] - row % walk_.extent[last - 1]);
      for (Index column = 0; column < width_; column += extent[last]) {
        begin[last] = walk_.begin[last] + column;
        extent[last] = width_ - column < 2 * tile_width_ ? width_ - column : tile_width_;
        ItemWalk{walk_.loops, walk_.body, walk_.rank, begin, extent}.run(0, extent[last - 1] * extent[last]);
      }
      row += extent[last - 1];
    }
  }

  const ItemWalk& walk_;
  ItemHistory& history_;
  Index width_, tile_width_;
};

}  // namespace

Traversal::Traversal(ItemHistory& history, Index items, int lanes, int paced)
    : history_(history),
      lanes_(lanes),
      is_large_(items >= large_launch),
      tries_tiles_(items >= fewest_to_order &&
                   Tiles::are_worth_trying(history, history.cost.pace() / static_cast<float>(paced))) {}

bool Traversal::may_help(const ItemWalk& box) const {
  return (is_large_ && box.rank >= 3) || (tries_tiles_ && Tiles::fit(box, lanes_));
}

bool Traversal::may_help(const BoxTable& boxes) const {
  return (is_large_ || tries_tiles_) && boxes.rank >= 3 && boxes.size() / boxes.count >= least_mean_box;
}

bool Traversal::affords(Index piece, Index size) const {
  return tries_tiles_ && history_.cost.pace() >= 0 && size / piece >= 8 * Index{host_thread_count()};
}

// The box that holds the middle item stands for all. A piece starts anywhere in a row, so it has a band to
// spare.
Index Traversal::grain(const BoxTable& boxes) const {
  const Index bands = 3 * Tiles::band * boxes.extent_of(boxes.box_at(boxes.size() / 2))[boxes.rank - 1];
  return affords(bands, boxes.size()) ? bands : vector_grain;
}

void Traversal::run(const ItemWalk& box, Index begin, Index end) const {
  const Strips strips = is_large_ ? Strips(box, lanes_) : Strips();
  const bool tries_tiles = tries_tiles_ && Tiles::fit(box, lanes_);
  while (begin < end) {
    Index first = 0;
    Index last = 0;
    strips.take(begin, end, first, last);
    if (tries_tiles) Tiles(box, lanes_, history_).run(first, last);
    box.run(first, last);
  }
}

void Traversal::share(const ItemWalk& box, Index grain, Launch& launch, Schedule* schedule) const {
  const Index size = box.size();
  if (!may_help(box)) return schedule(Job{ItemWalk::run_piece, &box, size, grain, &history_.cost, &launch});
  const Index bands = 2 * Tiles::band * box.extent[box.rank - 1];
  const bool by_bands = Tiles::fit(box, lanes_) && affords(bands, size);
  const auto piece = [&](Index begin, Index end) { run(box, begin, end); };
  schedule(job_of(piece, size, by_bands ? bands : grain, history_.cost, launch));
}

void run_items(const ItemWalk& walk, Index items, ItemHistory& history, Launch& launch, Schedule* schedule) {
  const Traversal traversal(history, items, 1, 1);
  if (walk.boxes == nullptr) return traversal.share(walk, walk.grain(), launch, schedule);
  const BoxTable& boxes = *walk.boxes;
  if (!traversal.may_help(boxes))
    return schedule(Job{ItemWalk::run_piece, &walk, items, vector_grain, &history.cost, &launch});
  const auto piece = [&](Index first, Index last) {
    boxes.visit(cut_at(boxes, first), cut_at(boxes, last), [&](Index box, Index from, Index to) {
      traversal.run({walk.loops, walk.body, walk.rank, boxes.begin_of(box), boxes.extent_of(box)}, from, to);
    });
  };
  schedule(job_of(piece, items, traversal.grain(boxes), history.cost, launch));
}

}  // namespace weft::detail::cpu
