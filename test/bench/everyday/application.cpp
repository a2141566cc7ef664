// Time steps of the blast in examples/hydro.
#include <memory>

#include "../../../examples/hydro/hydro.hpp"
#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

template <int Rows, int Columns, auto Advance = hydro::advance>
Workload blast() {
  const auto flow = std::make_shared<const hydro::Flow>(Rows, Columns);
  hydro::start_blast(*flow);
  return {[=] { Advance(*flow, 1); }, values_of(flow->now.mass, flow->now.energy)};
}

const everyday::Registration application_recipes{
    EVERYDAY_VARIANT,
    {{"hydro/small", "a step of 48 x 72 cells, 0.9 MB", blast<48, 72>},
     {"hydro/in-cache", "a step of 128 x 192 cells, 5.8 MB", blast<128, 192>},
     {"hydro/large", "a step of 1200 x 1800 cells, 490 MB", blast<1200, 1800>}}};

const everyday::Registration unchained{"unchained " EVERYDAY_VARIANT,
                                       {{"hydro/small", "", blast<48, 72, hydro::advance_one_by_one>},
                                        {"hydro/in-cache", "", blast<128, 192, hydro::advance_one_by_one>},
                                        {"hydro/large", "", blast<1200, 1800, hydro::advance_one_by_one>}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
