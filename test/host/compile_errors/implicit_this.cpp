// expect: deprecated
#include <weft/core.hpp>

struct Solver {
  weft::Array<float> u;
  void clear() {
    weft::for_each(u.size(), WEFT_KERNEL(weft::Index i) { u(i) = 0; });
  }
};
