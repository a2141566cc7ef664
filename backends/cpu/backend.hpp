// All of a CPU back end but its scheduler, which shares a Job's units among threads.
#pragma once

#include "loops/atomics.hpp"
#include "loops/loops.hpp"
#include "loops/phases.hpp"
#include "loops/reduce.hpp"

namespace weft::detail::cpu {

template <class Scheduler>
struct Backend : Atomics, Phases {
  using HostBackend = Backend;
  static constexpr const char* name = Scheduler::name;
  static constexpr bool is_tuned = true;

  template <int Rank, class Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    using Loop = ItemLoop<Rank, Body>;
    const Loop loop{box, Turns::length_for(box, launch.array_count()), body};
    Scheduler::run(Job{Loop::entry(), &loop, box.size(), grain_of(box), &cost_history<Loop>, &launch});
  }

  template <class Shape, int Rank, class Body>
  static void for_groups(Launch& launch, const Box<Rank>& groups, std::size_t scratch_bytes, Body& body) {
    using Loop = GroupLoop<Rank, Body>;
    const Loop loop{groups, scratch_bytes, body};
    Scheduler::run(Job{Loop::run, &loop, groups.size(), 1, &cost_history<Loop>, &launch});
  }

  template <class T, int Rank, class Op, class Body>
  static T reduce(Launch& launch, const Box<Rank>& box, Op& op, Body& body) {
    return cpu::reduce<Scheduler, T>(launch, box, op, body);
  }

  static void record_fault(const Fault& fault) { record_host_fault(fault); }
};

}  // namespace weft::detail::cpu
