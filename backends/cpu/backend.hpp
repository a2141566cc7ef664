// All of a CPU back end but its scheduler, which shares a Job's units among threads.
#pragma once

#include "loops/atomics.hpp"
#include "loops/groups.hpp"
#include "loops/loops.hpp"
#include "loops/order.hpp"
#include "loops/packs.hpp"
#include "loops/phases.hpp"
#include "reductions/reduce.hpp"
#include "teams/teams.hpp"

namespace weft::detail::cpu {

template <class Scheduler>
struct Backend : Atomics, Phases {
  using HostBackend = Backend;
  using Teams = cpu::Teams;
  static constexpr const char* name = Scheduler::name;
  static constexpr bool is_tuned = true;
  static constexpr bool has_packs = true;
  static constexpr bool runs_parts = true;
  static constexpr bool walks_boxes = true;

  template <int Rank, class Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    static ItemHistory history;
    const ItemWalk walk = ItemLoop<Rank, Body, NoResults>::walk(box, body);
    if (box.size() >= fewest_to_order) return run_items(walk, box.size(), history, launch, Scheduler::run);
    Scheduler::run(Job{ItemWalk::run_piece, &walk, box.size(), walk.grain(), &history.cost, &launch});
  }

  template <int Rank, class Body>
  static void for_each(Launch& launch, const Boxes<Rank>& boxes, Body& body) {
    static ItemHistory history;
    run_items(ItemLoop<Rank, Body, NoResults>::walk(boxes, body), boxes.size(), history, launch,
              Scheduler::run);
  }

  template <int Rank, class Body>
  static void for_each_in(const Index* begin, const Index* extent, const Box<Rank>& box, Body& body) {
    ItemLoop<Rank, Body, NoResults>::walk(box, body).run_box(begin, extent);
  }

  template <class Shape, int Rank, class Body>
  static void for_groups(Launch& launch, const Box<Rank>& groups, std::size_t scratch_bytes, Body& body) {
    using Loop = GroupLoop<Rank, Body>;
    const Loop loop{groups, scratch_bytes, body};
    static CostHistory history;
    Scheduler::run(Job{Loop::run, &loop, groups.size(), 1, &history, &launch});
  }

  // `reduce`, `for_packs` and `reduce_packs` take a Box or Boxes.
  template <class T, template <int> class Items, int Rank, class Op, class Body>
  static T reduce(Launch& launch, const Items<Rank>& box, Op& op, Body& body) {
    return cpu::reduce<T>(launch, Scheduler::run, box, op, body);
  }

  template <template <int> class Items, int Rank, class Body>
  static void for_packs(Launch& launch, const Items<Rank>& box, Body& body) {
    static ItemHistory history;
    PackLoop<Rank, Body>::walk(box, body).share(history, launch, Scheduler::run);
  }

  template <int Rank, class Body>
  static void for_packs_in(const Index* begin, const Index* extent, const Box<Rank>& box, Body& body) {
    PackLoop<Rank, Body>::walk(box, body).run_box(begin, extent);
  }

  template <template <int> class Items, int Rank, class Op, class Body>
  static auto reduce_packs(Launch& launch, const Items<Rank>& box, Op& op, Body& body) {
    return cpu::reduce_packs(launch, Scheduler::run, box, op, body);
  }

  static void record_fault(const Fault& fault) { record_host_fault(fault); }
};

}  // namespace weft::detail::cpu
