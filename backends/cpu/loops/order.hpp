// The order in which a thread takes the items of a launch that is too large for the caches.
#pragma once

#include <weft/core/launch/range.hpp>

namespace weft::detail::cpu {

// A multiple of every vector width. Pieces start at multiples of it, so an item meets the same instructions
// however the launch is divided.
inline constexpr Index vector_grain = 64;

inline constexpr Index large_launch = Index{1} << 21;

// A stencil reads each plane several times, and a large plane has left the cache by then. So such planes are
// cut into strips of rows, and a strip is followed through a slab of planes before the next is begun. A slab
// keeps its place in the launch, so threads still start on the memory that they first touched.
class Strips {
 public:
  template <int Rank>
  explicit Strips(const Box<Rank>& box) {
    if constexpr (Rank > 2) {
      const Index row = box.extent[Rank - 1];
      plane_ = row * box.extent[Rank - 2];
      size_ = box.size();
      if (size_ >= large_launch && plane_ > 2 * items && row <= items / 4)
        strip_ = (items + row - 1) / row * row;
    }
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
  Index size_ = 0;
  Index strip_ = 0;
};

// Whether a core fetches from memory faster along several streams than along one. Intel's do, by about a
// tenth, because their prefetchers follow each only to the end of a page. AMD's lose up to a third. Tests
// change it to reach both orders.
bool& likes_several_streams();

// Where that is so, a large launch takes turns at a few places that lie some pages apart.
class Turns {
 public:
  static constexpr int places = 4;

  // How many items a turn should take, or 0 for no turns: the data is in the cache, or has streams enough.
  template <int Rank>
  static Index length_for(const Box<Rank>& box, int arrays) {
    if (box.size() < large_launch || arrays > 6 || !likes_several_streams()) return 0;
    const Index row = box.extent[Rank - 1];
    if (Rank == 1) return 2 * vector_grain;
    return row > 16 * vector_grain ? 4 * vector_grain : (2 * vector_grain + row - 1) / row * row;
  }

  Turns(Index begin, Index end, Index length)
      : next_(begin), end_(end), length_(length), apart_(length == 0 ? 0 : 8192 / length * length) {}

  // Sets the next run of positions, and returns whether there is one.
  [[gnu::always_inline]] bool take(Index& begin, Index& end) {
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

}  // namespace weft::detail::cpu
