// Strided copies on the host, in tiles that keep both ends in the cache.
#include <cstring>
#include <weft/runtime/host_memory.hpp>

namespace weft::detail {

namespace {

constexpr Index tile_bytes = 16384;
constexpr Index transposing_tile = 32;

Index smaller(Index a, Index b) { return a < b ? a : b; }

// A Size of 0 stands for any.
template <std::size_t Size>
void copy_row(const StridedCopy& copy, std::byte* to, const std::byte* from, Index count) {
  const Index to_step = copy.to_strides[copy.rank - 1];
  const Index from_step = copy.from_strides[copy.rank - 1];
  const std::size_t size = Size == 0 ? copy.element_size : Size;
  for (Index at = 0; at < count; ++at) std::memcpy(to + at * to_step, from + at * from_step, size);
}

void copy_dense_row(const StridedCopy& copy, std::byte* to, const std::byte* from, Index count) {
  std::memcpy(to, from, static_cast<std::size_t>(count) * copy.element_size);
}

// A tile spans the last axis, along which `to` runs, and one more: that along which `from` runs, if it
// differs.
class Tiling {
 public:
  explicit Tiling(const StridedCopy& copy) : copy_(copy), last_(copy.rank - 1), second_(last_ - 1) {
    const auto size = static_cast<Index>(copy.element_size);
    Index shortest = copy.from_strides[last_];
    for (int axis = 0; axis < last_; ++axis) {
      if (copy.from_strides[axis] == 0 || copy.from_strides[axis] >= shortest) continue;
      shortest = copy.from_strides[axis];
      second_ = axis;
    }
    const bool transposes = shortest != copy.from_strides[last_];
    // A long memcpy bypasses the cache, which short ones cannot.
    const Index row_bytes = last_ == 0 ? 16 * tile_bytes : tile_bytes;
    for (int axis = 0; axis < last_; ++axis) tile_[axis] = 1;
    tile_[last_] = smaller(copy.extents[last_], transposes ? transposing_tile : row_bytes / size + 1);
    if (last_ > 0) tile_[second_] = tile_bytes / (tile_[last_] * size) + 1;
    for (int axis = 0; axis <= last_; ++axis) tiles_[axis] = (copy.extents[axis] - 1) / tile_[axis] + 1;

    if (copy.to_strides[last_] == size && copy.from_strides[last_] == size) {
      row_ = copy_dense_row;
    } else {
      row_ = size == 4 ? copy_row<4> : size == 8 ? copy_row<8> : size == 16 ? copy_row<16> : copy_row<0>;
    }
  }

  Index count() const {
    Index product = 1;
    for (int axis = 0; axis <= last_; ++axis) product *= tiles_[axis];
    return product;
  }

  void copy_tiles(Index begin, Index end) const {
    if (last_ == 0) {
      const Index first = begin * tile_[0];
      row_(copy_, copy_.to + first * copy_.to_strides[0], copy_.from + first * copy_.from_strides[0],
           smaller(end * tile_[0], copy_.extents[0]) - first);
      return;
    }
    for (Index tile = begin; tile < end; ++tile) copy_tile(tile);
  }

 private:
  void copy_tile(Index tile) const {
    std::byte* to = copy_.to;
    const std::byte* from = copy_.from;
    Index present[max_rank] = {};
    for (int axis = last_; axis >= 0; --axis) {
      const Index first = tile % tiles_[axis] * tile_[axis];
      tile /= tiles_[axis];
      to += first * copy_.to_strides[axis];
      from += first * copy_.from_strides[axis];
      present[axis] = smaller(tile_[axis], copy_.extents[axis] - first);
    }
    for (Index row = 0; row < present[second_]; ++row) {
      row_(copy_, to + row * copy_.to_strides[second_], from + row * copy_.from_strides[second_],
           present[last_]);
    }
  }

  const StridedCopy& copy_;
  int last_;
  int second_;
  Index tile_[max_rank] = {};
  Index tiles_[max_rank] = {};
  void (*row_)(const StridedCopy&, std::byte*, const std::byte*, Index);
};

}  // namespace

void copy_on_host(const StridedCopy& copy) {
  const Tiling tiling(copy);
  if (tiling.count() == 1) return tiling.copy_tiles(0, 1);
  static CostHistory histories[2];
  const auto run = [](const void* context, Index begin, Index end) {
    static_cast<const Tiling*>(context)->copy_tiles(begin, end);
  };
  backend_runtime().run_on_host(
      Job{run, &tiling, tiling.count(), 1, &histories[copy.rank == 1 ? 0 : 1], nullptr});
}

}  // namespace weft::detail
