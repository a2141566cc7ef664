// A failed assertion on a GPU. A trap would be sticky, so the first to fail fills in its queue's record.
#pragma once

#include <weft_vendor_kernel.hpp>

namespace weft::detail::gpu {

WEFT_FUNCTION void record_fault(const Fault& fault) {
  const FaultRoute route = vendor::fault_route();
  // No queue would report it.
  if (route.record == nullptr) return vendor::trap();
  unsigned& state = route.record->state;
  if (vendor::load_relaxed(state) != FaultRecord::empty) return;
  const unsigned long long round = vendor::load_relaxed(route.record->round);
  if (atomicExch(route.record->claimed_round, round) == round) return;
  vendor::store_relaxed(state, unsigned{FaultRecord::claimed});
  route.record->fill(fault, route.ticket);
  __threadfence_system();
  vendor::store_relaxed(state, unsigned{FaultRecord::ready});
}

}  // namespace weft::detail::gpu
