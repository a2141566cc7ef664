#include "../../../../examples/multi_device.hpp"

#include <weft_sim/control.hpp>

#include "../isolation.hpp"

ISOLATED_CASE("the halo copies of the multi_device example are free to overlap the interior kernels") {
  std::vector<example::Slab> slabs = example::split(example::Grid(22, 8), 2);
  example::step(slabs);
  weft_sim::start_log();
  example::step(slabs);
  // Each slab launches two edges and then its interior, and sends one row.
  const std::vector<weft_sim::LoggedWork> kernels = weft_sim::logged(weft_sim::WorkKind::kernel);
  const std::vector<weft_sim::LoggedWork> copies = weft_sim::logged(weft_sim::WorkKind::copy);
  EXPECT(kernels.size() == 6 && copies.size() == 2);
  EXPECT(kernels[2].device == 0 && kernels[5].device == 1);
  for (std::size_t slab = 0; slab < 2; ++slab) {
    EXPECT(weft_sim::free_to_overlap(copies[slab], kernels[2]));
    EXPECT(weft_sim::free_to_overlap(copies[slab], kernels[5]));
    EXPECT(!weft_sim::free_to_overlap(copies[slab], kernels[3 * slab + 1]));
  }
  weft::wait();
}
