// How many launches each algorithm makes, and how often it passes over the device's memory.
// By its source, CUB has the same counts for sums, row sums, scans, selections and histograms. Its own sort
// of floats takes 6 launches, besides its fills, and 9 passes.
#include <cmath>
#include <weft/weft.hpp>

#include "kernels.hpp"

namespace backend_test {
namespace {

constexpr Index side = 512, length = side * side;

// A pass reads or writes `length` floats.
template <class Algorithm>
bool costs(const char* name, std::uint64_t launches, double passes, const Algorithm& algorithm) {
  weft::wait();
  const auto started = [] {
    return sim::calls("LaunchKernel") + sim::calls("MemsetAsync") + sim::calls("MemcpyAsync");
  };
  const std::uint64_t before = started();
  sim::tally = {};
  sim::settings().counts_traffic = true;
  algorithm();
  weft::wait();
  sim::settings().counts_traffic = false;
  const double found = static_cast<double>(sim::tally.bytes_read + sim::tally.bytes_written) / (4 * length);
  std::fprintf(stderr, "%s: %lu launches, %.2f passes\n", name, started() - before, found);
  return started() - before == launches && std::abs(found - passes) < 0.05 * passes;
}

struct IsLarge {
  WEFT_INLINE bool operator()(float value) const { return value >= 0.5F; }
};

}  // namespace

ISOLATED_CASE("each algorithm has its launches and its passes over memory") {
  const Array<float> x(length), y(length);
  const Array<float, 2> table(side, side), turned(side, side);
  const Array<float> line(side);
  weft::fill_uniform(x, 1);
  EXPECT(costs("fill", 1, 1, [&] { weft::fill(y, 1); }));
  EXPECT(costs("assign", 1, 2, [&] { weft::assign(y, x * 2); }));
  EXPECT(costs("sum", 2, 1, [&] { weft::sum(x); }));
  EXPECT(costs("column sums", 1, 1, [&] { weft::sum(table, weft::Axis{0}, line); }));
  EXPECT(costs("row sums", 1, 1, [&] { weft::sum(table, weft::Axis{1}, line); }));
  EXPECT(costs("transpose", 1, 2, [&] { weft::transpose(table, turned); }));
  EXPECT(costs("scan", 2, 2, [&] { weft::inclusive_scan(x, y); }));
  EXPECT(costs("copy_if of half", 2, 1.5, [&] { weft::copy_if(x, y, IsLarge{}); }));
  EXPECT(costs("histogram", 2, 1, [&] { weft::histogram(x, 256, 0.0F, 1.0F); }));
  // Around the vendor's sort, whose own work is not counted.
  if (weft::detail::has_gpu_primitives) EXPECT(costs("sort of floats", 2, 4, [&] { weft::sort(x); }));
}

}  // namespace backend_test
