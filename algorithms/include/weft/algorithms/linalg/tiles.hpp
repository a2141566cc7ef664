// The portable matrix product. A group stages a strip of each factor in tiles, and each item sums a patch of
// the result in registers. Matrices that would leave most of a tile empty get an item for each element.
#pragma once

#include <weft/algorithms/layer/versions.hpp>
#include <weft/core/array/array.hpp>
#include <weft/core/launch/groups/for_groups.hpp>

namespace weft::detail {

template <class T, int Down = 16, int Across = 16, int PatchRows = (sizeof(T) > 8 ? 2 : 4),
          int PatchColumns = PatchRows, int Depth = 16>
struct TiledProduct {
  static constexpr int items_down = Down, items_across = Across;
  static constexpr int rows = Down * PatchRows;
  static constexpr int columns = Across * PatchColumns;
  struct Patch {
    T sums[static_cast<unsigned>(PatchRows)][static_cast<unsigned>(PatchColumns)];
  };

  Array<const T, 3, Strided> a, b;
  Array<T, 3, Strided> c;

  WEFT_FUNCTION void operator()(Group<1, Down, Across> g) const {
    WEFT_SHARED Tile<T, rows, Depth + 1> a_tile;  // padded, so that a column spreads over the banks
    WEFT_SHARED Tile<T, Depth, columns> b_tile;
    const Index product = g.index(0);
    const Index top = g.index(1) * rows;
    const Index left = g.index(2) * columns;
    auto patches = g.per_item(Patch{});

    for (Index first = 0; first < a.extent(2); first += Depth) {
      g.each(rows * Depth, [&](auto /*it*/, Index at) {
        const int i = static_cast<int>(at) / Depth;
        const int k = static_cast<int>(at) % Depth;
        a_tile(i, k) =
            top + i < a.extent(1) && first + k < a.extent(2) ? a(product, top + i, first + k) : T{};
      });
      g.each(Depth * columns, [&](auto /*it*/, Index at) {
        const int k = static_cast<int>(at) / columns;
        const int j = static_cast<int>(at) % columns;
        b_tile(k, j) =
            first + k < b.extent(1) && left + j < b.extent(2) ? b(product, first + k, left + j) : T{};
      });
      g.each([&](auto it) {
        Patch patch = patches(it);
        for (int k = 0; k < Depth; ++k) {
          WEFT_UNROLL
          for (int i = 0; i < PatchRows; ++i) {
            const T factor = a_tile(it.local(1) * PatchRows + i, k);
            for (int j = 0; j < PatchColumns; ++j)
              patch.sums[i][j] += factor * b_tile(k, it.local(2) * PatchColumns + j);
          }
        }
        patches(it) = patch;
      });
    }

    g.each([&](auto it) {
      for (int i = 0; i < PatchRows; ++i) {
        for (int j = 0; j < PatchColumns; ++j) {
          const Index row = top + it.local(1) * PatchRows + i;
          const Index column = left + it.local(2) * PatchColumns + j;
          if (row < c.extent(1) && column < c.extent(2)) c(product, row, column) = patches(it).sums[i][j];
        }
      }
    });
  }
};

template <class T>
struct ProductByElements {
  Array<const T, 3, Strided> a, b;
  Array<T, 3, Strided> c;

  // One flat index, so that a GPU's neighbouring threads have work however short the rows are.
  WEFT_FUNCTION void operator()(Index at) const {
    const Index j = at % c.extent(2), i = at / c.extent(2) % c.extent(1);
    const Index product = at / c.extent(2) / c.extent(1);
    T sum{};
    for (Index k = 0; k < a.extent(2); ++k) sum += a(product, i, k) * b(product, k, j);
    c(product, i, j) = sum;
  }
};

// `c` is not empty, and overlaps neither factor.
template <class T>
void launch_product(Device device, const Array<const T, 3, Strided>& a, const Array<const T, 3, Strided>& b,
                    const Array<T, 3, Strided>& c) {
  using Kernel = TiledProduct<T>;
  if (c.extent(1) <= Kernel::items_down && c.extent(2) <= Kernel::items_across)
    return launch_each(device, "matmul", c.size(), ProductByElements<T>{a, b, c});
  const Groups groups{c.extent(0), (c.extent(1) - 1) / Kernel::rows + 1,
                      (c.extent(2) - 1) / Kernel::columns + 1};
  for_groups<1, Kernel::items_down, Kernel::items_across>(device, "matmul", groups, Kernel{a, b, c},
                                                          SourceLine(nullptr, 0));
}

}  // namespace weft::detail
