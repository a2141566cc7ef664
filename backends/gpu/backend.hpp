// The contract for CUDA and HIP. A kernel is compiled for the host too, so each entry that kernels call
// chooses by where it runs. Any C++ compiler can read this; only a launch on a device needs the GPU's.
#pragma once

#include <weft/core/contract/collectives.hpp>
#include <weft_vendor_kernel.hpp>

#include "../cpu/backend.hpp"

#ifdef WEFT_HOST_OPENMP
#include "../openmp/scheduler.hpp"
#else
#include "../serial/scheduler.hpp"
#endif

#ifdef WEFT_GPU_COMPILER
#include "entries.hpp"
#endif

#ifdef WEFT_COMPILES_DEVICE_CODE
#include "atomics.hpp"
#include "collectives.hpp"
#include "fault.hpp"
#include "phases.hpp"
#include "rows.hpp"
#endif

#include "teams.hpp"

namespace weft::detail::gpu {

#ifdef WEFT_HOST_OPENMP
using HostScheduler = openmp::Scheduler;
#else
using HostScheduler = serial::Scheduler;
#endif

struct Backend {
  using HostBackend = cpu::Backend<HostScheduler>;
  using Teams = gpu::Teams;
  static constexpr const char* name = vendor::backend_name;
  static constexpr bool has_collectives = true;
  static constexpr bool is_tuned = true;

#ifdef WEFT_GPU_COMPILER
  static constexpr bool takes_hints = true;

  template <int Rank, class Body, class Hints = NoHints>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body, [[maybe_unused]] Hints hints = {}) {
    if constexpr (RunsInTeams<Body>) {
      start(launch, team_grid<Hints::least_blocks>(box, body));
    } else {
      start(launch, item_grid(box, body, hints));
    }
  }

  template <class Shape, int Rank, class Body, class Hints = NoHints>
  static void for_groups(Launch& launch, const Box<Rank>& groups, std::size_t scratch_bytes, Body& body,
                         Hints /*hints*/ = {}) {
    start(launch, group_grid<Hints::least_blocks>(Shape{}, groups, scratch_bytes, body));
  }
#else
  template <int Rank, class Body>
  static void for_each(Launch& /*launch*/, const Box<Rank>& /*box*/, Body& /*body*/) {
    require_gpu_compiler<Body>();
  }

  template <class Shape, int Rank, class Body>
  static void for_groups(Launch& /*launch*/, const Box<Rank>& /*groups*/, std::size_t /*scratch_bytes*/,
                         Body& /*body*/) {
    require_gpu_compiler<Body>();
  }

  template <class Body>
  static void require_gpu_compiler() {
    static_assert(
        sizeof(Body) == 0,
        "This file launches a kernel that may run on a GPU, but a plain C++ compiler is reading it. "
        "List it in weft_link(target SOURCES ...), or launch on weft::host().");
  }
#endif

  WEFT_INLINE static constexpr int slots([[maybe_unused]] int group_size) {
    return WEFT_ON_DEVICE_ELSE(1, group_size);
  }
  WEFT_INLINE static constexpr int slot([[maybe_unused]] int flat) { return WEFT_ON_DEVICE_ELSE(0, flat); }

  template <class Shape, class Body>
  WEFT_INLINE static void phase(const Body& body) {
    WEFT_ON_DEVICE_ELSE(gpu::phase<Shape>(body), HostBackend::phase<Shape>(body));
  }
  template <class Shape, class Body>
  WEFT_INLINE static void phase(Index count, const Body& body) {
    WEFT_ON_DEVICE_ELSE(gpu::phase<Shape>(count, body), HostBackend::phase<Shape>(count, body));
  }
  template <class Shape, class Body>
  WEFT_INLINE static auto once(Body&& body) {
    return WEFT_ON_DEVICE_ELSE(gpu::once<Shape>(body), HostBackend::once<Shape>(body));
  }

  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_reduce(const T* values, Op op, int count) {
    return WEFT_ON_DEVICE_ELSE(gpu::group_reduce<Shape>(*values, op, count),
                               CollectivesOf<HostBackend>::group_reduce<Shape>(values, op, count));
  }
  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_scan(T* values, Op op) {
    return WEFT_ON_DEVICE_ELSE(gpu::group_scan<Shape>(*values, op),
                               CollectivesOf<HostBackend>::group_scan<Shape>(values, op));
  }
  template <class Shape, class T>
  WEFT_INLINE static void group_shift(T* values, T first) {
    WEFT_ON_DEVICE_ELSE(gpu::group_shift<Shape>(*values, first),
                        CollectivesOf<HostBackend>::group_shift<Shape>(values, first));
  }
  WEFT_CALLS_ANY_CODE
  template <class Shape, class T, class Change>
  WEFT_INLINE static void change_each(T* values, const Change& change) {
    WEFT_ON_DEVICE_ELSE(static_cast<void>(*values = change(*values)),
                        CollectivesOf<HostBackend>::change_each<Shape>(values, change));
  }
  template <class Shape, class T, class Op>
  WEFT_INLINE static void row_reduce(T* values, Op op) {
    WEFT_ON_DEVICE_ELSE(gpu::row_reduce<Shape>(*values, op),
                        CollectivesOf<HostBackend>::row_reduce<Shape>(values, op));
  }
  template <class Shape, class T, class Op>
  WEFT_INLINE static void row_scan(T* values, Op op) {
    WEFT_ON_DEVICE_ELSE(gpu::row_scan<Shape>(*values, op),
                        CollectivesOf<HostBackend>::row_scan<Shape>(values, op));
  }
  template <class Shape, class T>
  WEFT_INLINE static void row_pick(T* values, RowSource source, T outside) {
    WEFT_ON_DEVICE_ELSE(gpu::row_pick<Shape>(*values, source, outside),
                        CollectivesOf<HostBackend>::row_pick<Shape>(values, source, outside));
  }

  template <AtomicOperation Operation, class T>
  WEFT_INLINE static T atomic_update(T& target, T value) {
    return WEFT_ON_DEVICE_ELSE(gpu::atomic_update<Operation>(target, value),
                               HostBackend::atomic_update<Operation>(target, value));
  }
  template <class T>
  WEFT_INLINE static T atomic_compare_exchange(T& target, T expected, T desired) {
    return WEFT_ON_DEVICE_ELSE(gpu::atomic_compare_exchange(target, expected, desired),
                               HostBackend::atomic_compare_exchange(target, expected, desired));
  }
  template <class T>
  WEFT_INLINE static T atomic_load(const T& source) {
    return WEFT_ON_DEVICE_ELSE(gpu::atomic_load(source), HostBackend::atomic_load(source));
  }
  template <class T>
  WEFT_INLINE static T atomic_peek(const T& source) {
    return WEFT_ON_DEVICE_ELSE(vendor::load_relaxed(source), HostBackend::atomic_load(source));
  }
  template <class T>
  WEFT_INLINE static void atomic_store(T& target, T value) {
    WEFT_ON_DEVICE_ELSE(gpu::atomic_store(target, value), HostBackend::atomic_store(target, value));
  }
  template <class T>
  WEFT_INLINE static T group_atomic_add(T& target, T value) {
    return WEFT_ON_DEVICE_ELSE(gpu::group_atomic_add(target, value),
                               HostBackend::group_atomic_add(target, value));
  }

  WEFT_INLINE static void record_fault(const Fault& fault) {
    WEFT_ON_DEVICE_ELSE(gpu::record_fault(fault), HostBackend::record_fault(fault));
  }
};

}  // namespace weft::detail::gpu
