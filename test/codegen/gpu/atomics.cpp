// A kernel that adds floats atomically, for `check` to read.
#include <weft/core.hpp>

void weft_deposit(weft::Array<float> grid, weft::Array<const int> cells) {
  weft::for_each(cells.size(), WEFT_KERNEL(int i) { weft::atomic_add(grid(cells(i)), 1); });
}
