// expect: returns values that the type of the initial value cannot hold
#include <weft/core.hpp>

int total() {
  return weft::reduce(4, 0, weft::plus, WEFT_DEVICE_KERNEL(int i) { return 0.5 * i; });
}
