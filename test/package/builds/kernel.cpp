#include "kernel.hpp"

void count_up(const weft::Array<double>& a) {
  weft::for_each("count", a.size(), WEFT_KERNEL(int i) { a(i) = i; });
}
