// expect: This kernel captures too much for a GPU
#include <weft/core.hpp>

struct Table {
  float values[2000];
};

void look_up(weft::Array<float> out, Table table) {
  weft::for_each(2000, WEFT_KERNEL(weft::Index i) { out(i) = table.values[i]; });
}
