// The kernels in weft, as a user would write them. `check` finds each by the name of its function.
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/expressions/elementwise.hpp>
#include <weft/core.hpp>

using weft::Array;
using weft::Index;

void weft_saxpy(float a, Array<const float> x, Array<float> y) {
  weft::for_each(y.size(), WEFT_KERNEL(Index i) { y(i) += a * x(i); });
}

void weft_triad(Array<double> a, Array<const double> b, Array<const double> c, double scalar) {
  weft::for_each(a.size(), WEFT_KERNEL(Index i) { a(i) = b(i) + scalar * c(i); });
}

void weft_stencil(Array<float, 3> out, Array<const float, 3> in, float centre, float side) {
  const weft::Range interior({1, 1, 1}, {in.extent(0) - 1, in.extent(1) - 1, in.extent(2) - 1});
  weft::for_each(
      interior, WEFT_KERNEL(Index i, Index j, Index k) {
        out(i, j, k) = centre * in(i, j, k) + side * (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                                                      in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1));
      });
}

void weft_narrow(Array<float, 3> out, Array<const float, 3> in, float centre, float side) {
  const weft::Range interior({1, 1, 1}, {in.extent(0) - 1, in.extent(1) - 1, in.extent(2) - 1});
  weft::for_each(
      interior, WEFT_KERNEL(int i, int j, int k) {
        out(i, j, k) = centre * in(i, j, k) + side * (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                                                      in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1));
      });
}

void weft_filter(Array<float> out, Array<const float> in, Array<const float> w) {
  weft::for_each(
      out.size(), WEFT_KERNEL(Index i) {
        float sum = 0;
        for (Index k = 0; k < w.size(); ++k) sum += w(k) * in(i + k);
        out(i) = weft::select(sum > 0, sum, 0.0F);
      });
}

void weft_packs(Array<float> out, Array<const float> in, Array<const float> w) {
  weft::for_packs<16>(
      out.size(), WEFT_KERNEL(weft::PackIndex<16> i) {
        weft::Pack<float, 16> sum = 0;
        for (Index k = 0; k < w.size(); ++k) sum += w(k) * in(i + k);
        out(i) = weft::select(sum > 0, sum, 0.0F);
      });
}

void weft_transpose(Array<float, 2> out, Array<const float, 2> in) {
  const Index rows = in.extent(0);
  const Index columns = in.extent(1);
  const weft::Groups tiles{(rows + 31) / 32, (columns + 31) / 32};
  weft::for_groups<8, 32>(
      tiles, WEFT_KERNEL(weft::Group<8, 32> g) {
        WEFT_SHARED weft::Tile<float, 32, 33> tile;
        const Index top = g.index(0) * 32;
        const Index left = g.index(1) * 32;
        g.each([&](auto it) {
          const int x = it.local(1);
          WEFT_UNROLL
          for (int step = 0; step < 32; step += 8) {
            const int y = it.local(0) + step;
            const Index row = top + y;
            const Index column = left + x;
            if (row < rows && column < columns) tile(y, x) = in(row, column);
          }
        });
        g.each([&](auto it) {
          const int x = it.local(1);
          WEFT_UNROLL
          for (int step = 0; step < 32; step += 8) {
            const int y = it.local(0) + step;
            const Index row = left + y;
            const Index column = top + x;
            if (row < columns && column < rows) out(row, column) = tile(x, y);
          }
        });
      });
}

void weft_product(Array<float, 2> c, Array<const float, 2> a, Array<const float, 2> b) {
  const Index m = a.extent(0);
  const Index depth = a.extent(1);
  const Index n = b.extent(1);
  weft::for_groups<32, 32>(
      weft::Range{m, n}, WEFT_KERNEL(weft::Group<32, 32> g) {
        WEFT_SHARED weft::Tile<float, 32, 32> left;
        WEFT_SHARED weft::Tile<float, 32, 32> right;
        auto total = g.per_item(0.0F);
        for (Index first = 0; first < depth; first += 32) {
          g.each([&](auto it) {
            const int y = it.local(0);
            const int x = it.local(1);
            const Index a_column = first + x;
            const Index b_row = first + y;
            left(y, x) = it.global(0) < m && a_column < depth ? a(it.global(0), a_column) : 0;
            right(y, x) = it.global(1) < n && b_row < depth ? b(b_row, it.global(1)) : 0;
          });
          g.each([&](auto it) {
            WEFT_UNROLL
            for (int k = 0; k < 32; ++k) total(it) += left(it.local(0), k) * right(k, it.local(1));
          });
        }
        g.each([&](auto it) {
          if (it.global(0) < m && it.global(1) < n) c(it.global(0), it.global(1)) = total(it);
        });
      });
}

double weft_reduction(Array<const double> x, Array<const double> y) {
  return weft::reduce(x.size(), 0.0, weft::plus, WEFT_KERNEL(Index i) { return x(i) * y(i); });
}

void assign_sum(Array<float> z, Array<const float> x, Array<const float> y) { weft::assign(z, x + y); }
