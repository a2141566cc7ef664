#include "order.hpp"

#include <algorithm>
#include <weft/core/launch/launch_state.hpp>

#include "../scheduler/ticks.hpp"

namespace weft::detail::cpu {

namespace {

constexpr Index large_launch = Index{1} << 21;

// A stencil reads each plane several times, and a large plane has left the cache by then. So such planes are
// cut into strips of rows, and a strip is followed through a slab of planes before the next is begun. A slab
// keeps its place in the launch, so threads still start on the memory that they first touched.
class Strips {
 public:
  Strips(const Walk& walk, Index size) : size_(size) {
    if (walk.rank < 3 || size < large_launch) return;
    const Index row = walk.extent[walk.rank - 1];
    plane_ = row * walk.extent[walk.rank - 2];
    if (plane_ > 2 * items && row <= items / 4) strip_ = (items + row - 1) / row * row;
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
  static constexpr Index items = 32768;
  static constexpr Index slab = 32;
  Index plane_ = 0;
  Index size_;
  Index strip_ = 0;
};

// Where a core likes several streams, a large launch takes turns at a few places that lie some pages apart.
class Turns {
 public:
  static constexpr int places = 4;

  // How many items a turn should take, or 0 for no turns: the data is in the cache, or has streams enough.
  static Index length_for(const Walk& walk, Index items, int arrays) {
    if (items < large_launch || arrays > 6 || !likes_several_streams()) return 0;
    const Index row = walk.extent[walk.rank - 1];
    if (walk.rank == 1) return 2 * vector_grain;
    return row > 16 * vector_grain ? 4 * vector_grain : (2 * vector_grain + row - 1) / row * row;
  }

  Turns(Index begin, Index end, Index length)
      : next_(begin), end_(end), length_(length), apart_(length == 0 ? 0 : 8192 / length * length) {}

  // Sets the next run of positions, and returns whether there is one.
  bool take(Index& begin, Index& end) {
    if (length_ == 0 || (offset_ == 0 && place_ == 0 && end_ - next_ < places * apart_)) {
      begin = next_;
      end = next_ = end_;
      return begin < end;
    }
    begin = next_ + place_ * apart_ + offset_;
    end = begin + length_;
    if (++place_ < places) return true;
    place_ = 0;
    offset_ += length_;
    if (offset_ < apart_) return true;
    offset_ = 0;
    next_ += places * apart_;
    return true;
  }

 private:
  Index next_, end_, length_, apart_;
  Index offset_ = 0;
  int place_ = 0;
};

// A kernel that reads an array across its rows, as a transpose does, uses one element of each cache line
// before it moves on. Taken in tiles, the next rows find those lines still there. Nothing tells which kernels
// do that, so a thread now and then times a band of rows each way, and the results vote.
class Tiles {
 public:
  static constexpr Index band = 16;

  // Most kernels are too quick to be missing the cache, or too slow for that to matter.
  static bool may_help(const Walk& walk, Index items, const ItemHistory& history) {
    if (walk.rank < 2 || items < fewest_to_order) return false;
    const Index width = walk.extent[walk.rank - 1];
    if (width < 4 * vector_grain || walk.extent[walk.rank - 2] < 2 * band) return false;
    const float pace = history.cost.pace();
    const int votes = votes_in(history);
    if (votes > 0) return true;
    return (pace < 0 || (pace > 1.5F && pace < 100)) && (votes > -sure || (now() & 0x3F0) == 0);
  }

  Tiles(const Walk& walk, ItemHistory& history)
      : walk_(walk), history_(history), width_(walk.extent[walk.rank - 1]) {}

  // Runs the whole bands among some positions, or as many as it takes to learn that tiles are no help. Moves
  // `first` past what has run.
  void run(Index& first, Index last) const {
    const Index start = (first + width_ - 1) / width_ * width_, size = band * width_;
    int votes = votes_in(history_);
    const bool probes = last - start >= 2 * size && (votes < sure || (now() & 0x3F0) == 0);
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
  static constexpr int sure = 4;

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
        extent[last] = width_ - column < 2 * vector_grain ? width_ - column : vector_grain;
        Walk{walk_.loops, walk_.body, walk_.rank, begin, extent}.run(0, extent[last - 1] * extent[last]);
      }
      row += extent[last - 1];
    }
  }

  const Walk& walk_;
  ItemHistory& history_;
  Index width_;
};

struct Order {
  const Walk& walk;
  ItemHistory& history;
  Strips strips;
  Index turn;
  bool tries_tiles;

  void run(Index begin, Index end) const {
    while (begin < end) {
      Index first = 0;
      Index last = 0;
      strips.take(begin, end, first, last);
      if (tries_tiles) Tiles(walk, history).run(first, last);
      for (Turns turns(first, last, turn); turns.take(first, last);) walk.run(first, last);
    }
  }
};

}  // namespace

bool& likes_several_streams() {
  static bool likes = [] {
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_is("intel") != 0;
#else
    return false;
#endif
  }();
  return likes;
}

void run_items(const Walk& walk, Index items, ItemHistory& history, Launch& launch,
               void (*schedule)(const Job&)) {
  const bool tries_tiles = Tiles::may_help(walk, items, history);
  if (!tries_tiles && items < large_launch)
    return schedule(Job{Walk::run_piece, &walk, items, walk.grain(), &history.cost, &launch});
  const Order order{walk, history, Strips(walk, items), Turns::length_for(walk, items, launch.array_count()),
                    tries_tiles};
  const auto run = [](const void* chosen, Index begin, Index end) {
    static_cast<const Order*>(chosen)->run(begin, end);
  };
  // Pieces of whole bands, if that leaves every thread enough of them.
  const Index bands = 2 * Tiles::band * walk.extent[walk.rank - 1];
  const bool by_bands =
      tries_tiles && history.cost.pace() >= 0 && items / bands >= 8 * Index{host_thread_count()};
  schedule(Job{run, &order, items, by_bands ? bands : walk.grain(), &history.cost, &launch});
}

}  // namespace weft::detail::cpu
