// The host's own matrix product: how a batch is cut into blocks for the threads, and a block into patches.
//
// Small products are taken several at a time, so that choosing a patch's loop costs little for each. A large
// one is cut so that a block of `a` stays in the second cache, and a panel of `b` in the first.
#include <algorithm>
#include <memory>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/linalg/host/patches.hpp>

#include "patch.hpp"

namespace weft::detail {

namespace cpu {
namespace {

constexpr Index block_rows = 144, block_columns = 256;
constexpr Index block_depth_bytes = 2048;
constexpr Index small_products_bytes = 8192;  // of all three arrays, for the products that go together

template <class T>
using PatchLoop = void(const Patches<T>&);

template <class T, int Parts, int Bytes, int Rows, int Lanes, int Vectors>
void multiply_patches(const Patches<T>& patches) {
  with_fused_vectors<Bytes>(
      [&]() WEFT_IN_VECTORS { Patch<T, Parts, Rows, Lanes, Vectors>::multiply(patches); });
}

// The loops for a panel: the columns that one patch spans.
template <class T>
struct Panel {
  PatchLoop<T>* of_rows[7];  // null for a height that has none
  Index width, second;       // in real numbers
};

template <class T, int Parts, int Bytes, int Lanes, int Vectors>
Panel<T> panel_of(Index width) {
  Panel<T> panel{{nullptr, multiply_patches<T, Parts, Bytes, 1, Lanes, Vectors>,
                  multiply_patches<T, Parts, Bytes, 2, Lanes, Vectors>,
                  multiply_patches<T, Parts, Bytes, 3, Lanes, Vectors>},
                 width,
                 width - Lanes};
  if constexpr (Parts == 1) {
    panel.of_rows[4] = multiply_patches<T, Parts, Bytes, 4, Lanes, Vectors>;
    panel.of_rows[6] = multiply_patches<T, Parts, Bytes, 6, Lanes, Vectors>;
  }
  return panel;
}

// The widest panel within so many real numbers.
template <class T, int Parts, int Bytes, int Lanes = Bytes / sizeof(T)>
Panel<T> panel_within(Index left) {
  if constexpr (Lanes > Parts) {
    if (left < Lanes) return panel_within<T, Parts, Bytes, Lanes / 2>(left);
  }
  if constexpr (Lanes > Parts || Lanes * sizeof(T) == Bytes) {
    if (left > Lanes) return panel_of<T, Parts, Bytes, Lanes, 2>(std::min<Index>(left, Index{2} * Lanes));
  }
  return panel_of<T, Parts, Bytes, Lanes, 1>(Lanes);
}

// Twelve sums fill the registers. Where little is left, two patches of like height beat a tall and a flat
// one.
constexpr Index patch_height(Index left, int parts) {
  if (parts == 2) return left == 4 ? 2 : std::min<Index>(left, 3);
  return left == 5 ? 3 : left == 7 || left == 8 ? 4 : std::min<Index>(left, 6);
}

struct BatchShape {
  Index count, rows, columns;
};

template <class T, int Parts>
void copy_matrices(const Batch<T>& to, const Batch<T>& from, const BatchShape& shape) {
  for (Index p = 0; p < shape.count; ++p) {
    for (Index i = 0; i < shape.rows; ++i) {
      T* const out = to.from(p, i, 0).data;
      const T* const in = from.from(p, i, 0).data;
      if (to.column == Parts && from.column == Parts && shape.columns * Parts * sizeof(T) == 64) {
        std::memcpy(out, in, 64);
        continue;
      }
      for (Index j = 0; j < shape.columns; ++j)
        std::memcpy(out + j * to.column, in + j * from.column, Parts * sizeof(T));
    }
  }
}

// A thread's room for matrices without gaps.
template <class T, int Parts>
class Room {
 public:
  Batch<T> take(const BatchShape& shape) {
    const Index row = shape.columns * Parts, size = shape.count * shape.rows * row;
    if (size > size_) {
      lines_ = std::make_unique_for_overwrite<Line[]>(static_cast<std::size_t>(size) * sizeof(T) / 64 + 1);
      size_ = size;
    }
    return {reinterpret_cast<T*>(lines_.get()), shape.count == 1 ? 0 : shape.rows * row, row, Parts};
  }

  Batch<T> copy_of(const Batch<T>& matrices, BatchShape shape) {
    if (matrices.product == 0) shape.count = 1;
    const Batch<T> copy = take(shape);
    copy_matrices<T, Parts>(copy, matrices, shape);
    return copy;
  }

 private:
  struct alignas(64) Line {
    T numbers[64 / sizeof(T)];
  };
  std::unique_ptr<Line[]> lines_;
  Index size_ = 0;
};

template <class T, int Parts>
class BlockedProduct {
  static constexpr Index element_bytes = Parts * sizeof(T), block_depth = block_depth_bytes / element_bytes;

 public:
  BlockedProduct(const View& a, const View& b, const View& c)
      : a_(batch_of(a)),
        b_(batch_of(b)),
        c_(batch_of(c)),
        whole_{c.extents[0], c.extents[1], c.extents[2]},
        depth_(a.extents[2]) {
    // Vectors lie along the result's rows. Its transpose is the product of the transposes, in reverse.
    const bool by_columns = whole_.columns == 1 ? a_.row == Parts : c_.column != Parts;
    if (by_columns && c_.row == Parts && whole_.rows > 1) {
      std::swap(a_, b_);
      for (Batch<T>* batch : {&a_, &b_, &c_}) std::swap(batch->row, batch->column);
      std::swap(whole_.rows, whole_.columns);
    }
    block_ = {1, even_part(whole_.rows, block_rows, 6), even_part(whole_.columns, block_columns, 16)};
    is_interleaved_ = Parts == 1 && a_.product == 1 && b_.product == 1 && c_.product == 1 &&
                      is_small_product(Gemm::Element::real64, a, c);
    const Index each = (whole_.rows + whole_.columns) * depth_ + whole_.rows * whole_.columns;
    block_.count = is_interleaved_ ? Interleaved<T>::products
                                   : std::max<Index>(1, small_products_bytes / element_bytes / each);
    blocks_ = {pieces(whole_.count, block_.count), pieces(whole_.rows, block_.rows),
               pieces(whole_.columns, block_.columns)};
  }

  void run(Task& task) const {
    // About 4 multiply-adds a tick, and a tick to start and store each element.
    const auto elements =
        static_cast<float>(std::min(block_.count, whole_.count) * block_.rows * block_.columns);
    const auto some = [](const void* context, Index begin, Index end) {
      Rooms rooms;
      for (Index block = begin; block < end; ++block)
        static_cast<const BlockedProduct*>(context)->run(block, rooms);
    };
    task.share(blocks_.count * blocks_.rows * blocks_.columns,
               elements * (1 + static_cast<float>(depth_ * Parts * Parts) / 4), some, this);
  }

 private:
  struct Rooms {
    Room<T, Parts> a, b, c;
  };

  static Batch<T> batch_of(const View& view) {
    const auto stride = [&](int axis, Index alone) {
      return (view.extents[axis] == 1 ? alone : view.strides[axis]) * Parts;
    };
    return {reinterpret_cast<T*>(view.data), stride(0, 0), stride(1, 1), stride(2, 1)};
  }

  static Index pieces(Index count, Index size) { return (count + size - 1) / size; }
  static Index even_part(Index count, Index most, Index step) {
    return count <= most ? count : pieces(pieces(count, pieces(count, most)), step) * step;
  }

  void run(Index block, Rooms& rooms) const {
    Index p = block * block_.count, i = 0, j = 0;
    if (blocks_.rows * blocks_.columns > 1) {
      j = block % blocks_.columns * block_.columns;
      i = block / blocks_.columns % blocks_.rows * block_.rows;
      p = block / blocks_.columns / blocks_.rows * block_.count;
    }
    const BatchShape shape{std::min(block_.count, whole_.count - p), std::min(block_.rows, whole_.rows - i),
                           std::min(block_.columns, whole_.columns - j)};
    const Batch<T> a = a_.from(p, i, 0), b = b_.from(p, 0, j), c = c_.from(p, i, j);
    if (is_interleaved_ && shape.count == block_.count) {
      const Interleaved<T> lanes{a, b, c, shape.rows, shape.columns, depth_};
      if (fused_vector_bytes() == 16) return lanes.template multiply<16>();
      return with_fused_vectors<32>([lanes]() WEFT_IN_VECTORS { lanes.template multiply<32>(); });
    }
    const Batch<T> out = c.column == Parts ? c : rooms.c.take(shape);
    Index k = 0;
    do {
      add_layer(a.from(0, 0, k), b.from(0, k, 0), out, shape, std::min(block_depth, depth_ - k), k > 0,
                rooms);
      k += block_depth;
    } while (k < depth_);
    if (out.data != c.data) copy_matrices<T, Parts>(c, out, shape);
  }

  static void add_layer(Batch<T> a, const Batch<T>& b, const Batch<T>& c, const BatchShape& shape,
                        Index depth, bool continues, Rooms& rooms) {
    // A copy repays where it is read many times, and the original would crowd a few sets of the cache.
    constexpr Index many = 48, far = 512 / sizeof(T);
    if (shape.columns >= many && a.column >= far) a = rooms.a.copy_of(a, {shape.count, shape.rows, depth});
    const bool copies_b = b.column != Parts || (shape.rows >= many && b.row >= far);
    for (Index j = 0; j < shape.columns;) {
      const Index left = (shape.columns - j) * Parts;
      const Panel<T> panel =
          fused_vector_bytes() == 16 ? panel_within<T, Parts, 16>(left) : panel_within<T, Parts, 32>(left);
      const Index columns = panel.width / Parts;
      Batch<T> factors = b.from(0, 0, j);
      if (copies_b) factors = rooms.b.copy_of(factors, {shape.count, depth, columns});
      for (Index i = 0, height = 0; i < shape.rows; i += height) {
        height = patch_height(shape.rows - i, Parts);
        panel.of_rows[height](
            {a.from(0, i, 0), factors, c.from(0, i, j), shape.count, depth, panel.second, continues});
      }
      j += columns;
    }
  }

  Batch<T> a_, b_, c_;
  BatchShape whole_;
  Index depth_;
  BatchShape block_{}, blocks_{};
  bool is_interleaved_ = false;
};

}  // namespace
}  // namespace cpu

void multiply_in_patches(Task& task, Gemm::Element element, const View& a, const View& b, const View& c) {
  switch (element) {
    case Gemm::Element::real32:
      return cpu::BlockedProduct<float, 1>(a, b, c).run(task);
    case Gemm::Element::real64:
      return cpu::BlockedProduct<double, 1>(a, b, c).run(task);
    case Gemm::Element::complex32:
      return cpu::BlockedProduct<float, 2>(a, b, c).run(task);
    case Gemm::Element::complex64:
      return cpu::BlockedProduct<double, 2>(a, b, c).run(task);
  }
}

bool is_small_product(Gemm::Element element, const View& a, const View& c) {
  const bool is_real = element == Gemm::Element::real32 || element == Gemm::Element::real64;
  const Index side = is_real ? 32 : 24;  // beyond, a BLAS with wider vectors would catch up
  return c.extents[1] * c.extents[2] <= side * side * side / std::max<Index>(1, a.extents[2]);
}

}  // namespace weft::detail
