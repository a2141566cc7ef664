// expect: not its address: write atomic_add(a(i), v)
// expect: To set every element, write weft::fill(a, value)
// expect: Write weft::assign(y, 2 * x + y) to store an expression
#include <weft/algorithms/expressions/elementwise.hpp>
#include <weft/core.hpp>

void habits(const weft::Array<double>& x, weft::Array<double> y) {
  weft::for_each(8, WEFT_KERNEL(int i) { weft::atomic_add(&x(i), 1.0); });
  weft::copy(x, 0.0);
  y = 2 * x + y;
}
