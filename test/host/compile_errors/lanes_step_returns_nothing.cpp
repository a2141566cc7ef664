// expect: The step of a for_lanes kernel takes a State& and returns whether to go on
#include <weft/core.hpp>

int main() {
  weft::for_lanes(
      weft::host(), 4, [](weft::Index i) { return i; }, [](weft::Index& state) { ++state; },
      [](weft::Index, weft::Index) {});
}
