// The algorithms whose kernels `check` reads.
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
