// The algorithms whose kernels `check` reads, and a kernel that adds floats atomically.
#include <weft/weft.hpp>

using weft::Array;

struct IsPositive {
  WEFT_FUNCTION bool operator()(float value) const { return value > 0; }
};

double call_algorithms(Array<float> x, Array<float> y, Array<float, 2> table, Array<float, 2> turned) {
  weft::fill(x, 1);
  weft::transpose(table, turned);
  weft::sum(table, weft::Axis{0}, y);
  weft::inclusive_scan(x, y);
  weft::copy_if(x, y, IsPositive{});
  weft::histogram(x, 256, 0.0F, 1.0F);
  weft::sort(x);
  return weft::sum(x);
}

void weft_deposit(Array<float> grid, Array<const int> cells) {
  weft::for_each(cells.size(), WEFT_KERNEL(int i) { weft::atomic_add(grid(cells(i)), 1); });
}
