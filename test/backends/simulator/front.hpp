// What the functions that stand in for a vendor's runtime share.
#pragma once

#ifdef WEFT_SIM_CUDA
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#else
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#endif

#include <algorithm>

#include "runtime/api.hpp"
#include "runtime/calls.hpp"

namespace weft_sim::front {

using Error = GPU(Error_t);

inline Error result(Status status) { return static_cast<Error>(status); }
inline Error invalid_value() { return result(refuse(Status::invalid_value)); }

/// The fields that both vendors have.
template <class Properties>
Properties common_properties(const DeviceFacts& facts) {
  Properties p{};
  p.major = 9;
  p.totalGlobalMem = facts.memory;
  p.warpSize = facts.lanes;
  p.multiProcessorCount = facts.multiprocessors;
  p.maxThreadsPerBlock = facts.threads_per_block;
  p.maxThreadsPerMultiProcessor = facts.threads_per_multiprocessor;
  std::copy_n(facts.block_limit, 3, p.maxThreadsDim);
  std::copy_n(facts.grid_limit, 3, p.maxGridSize);
  p.sharedMemPerBlock = static_cast<size_t>(facts.shared_bytes);
  p.concurrentManagedAccess = facts.concurrent_managed_access;
  p.pciBusID = facts.pci_bus;
  return p;
}

template <class Table, class Attribute>
Error look_up(const Table& table, Attribute attribute, int* value) {
  for (const auto& [known, figure] : table) {
    if (known != attribute) continue;
    *value = figure;
    return GPU(Success);
  }
  violation("device attribute %d is not simulated", static_cast<int>(attribute));
}

}  // namespace weft_sim::front
