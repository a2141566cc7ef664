// For a family that adds a form of launch or a kind of range: core's plan of a launch, the traits of its
// kernel, and the calls that hand a plan on. No other file of a family may use them.
#pragma once

#include <weft/algorithms/layer/versions.hpp>
#include <weft/core/launch/hints.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft::detail {

// On a tuned host: runs a kernel over part of a launch on this thread, in the loops of a `for_each`.
template <class Body>
void run_on_this_thread(const Box<1>& box, Body& body) {
  HostFor<Body>::for_each_in(box.begin.values, box.extent.values, box, body);
}

}  // namespace weft::detail
