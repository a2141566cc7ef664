// The kernels that hold assertions, as every team does. Under nvcc each kernel of such a file stores the
// route of faults, so they are kept apart from those of portable.cpp.
#include <weft/core.hpp>

using weft::Array;
using weft::Index;

void weft_assertion(Array<const int> x) {
  weft::for_each(
      x.size(), WEFT_KERNEL(Index i) {
        WEFT_ASSERT(x(i) >= 0, "a message about as long as those of the checks that a team makes by itself",
                    i);
      });
}

void weft_sparse(Array<float> y, Array<const int> starts, Array<const int> columns, Array<const float> values,
                 Array<const float> x) {
  weft::for_each(
      y.size(), WEFT_KERNEL(weft::Team team, int row) {
        const float total = team.reduce(weft::Range({starts(row)}, {starts(row + 1)}), 0.0F, weft::plus,
                                        [&](int k) { return values(k) * x(columns(k)); });
        team.once([&] { y(row) = total; });
      });
}

void weft_columns(Array<float, 2> out, Array<const float, 2> in) {
  const auto levels = static_cast<int>(in.extent(1));
  const auto columns = weft::with_scratch(in.extent(0), weft::scratch_bytes<float>(levels));
  weft::for_each(
      weft::with_team_size(columns, 128), WEFT_KERNEL(weft::Team team, int i) {
        const auto column = team.scratch<float>(levels);
        team.each(levels, [&](int k) { column(k) = in(i, k); });
        const float total = team.reduce(levels, 0.0F, weft::plus, [&](int k) { return column(k); });
        team.each(levels, [&](int k) { out(i, k) = column(levels - 1 - k) + total; });
      });
}
