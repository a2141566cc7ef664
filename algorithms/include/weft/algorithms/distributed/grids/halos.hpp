// Exchanging halos, alone or while a kernel runs.
#pragma once

#include <algorithm>
#include <weft/algorithms/distributed/grids/grid.hpp>
#include <weft/algorithms/layer/plans.hpp>
#include <weft/core/launch/packs/for_packs.hpp>

namespace weft {

namespace detail::mpi {

// Throws unless one call can serve all the fields.
inline void check_together(const char* operation, const Field* fields, int count) {
  for (const Field* field = fields + 1; field < fields + count; ++field) {
    const bool same_ranks = fields->state->network->matches(*field->state->network);
    if (same_ranks && fields->memory.device() == field->memory.device()) continue;
    const std::string both =
        operation + (" was given " + fields->memory.name()) + " and " + field->memory.name() + ", which ";
    if (!same_ranks) throw Error(both + "were made on different communicators. Give each a call of its own.");
    throw WrongDevice(both + "live on different devices. Give each a call of its own.");
  }
}

inline Intent& on_fields(Intent& intent, const Field* fields, int count) {
  for (int slot = 0; slot < count; ++slot) intent.on(fields[slot].state->identity);
  return intent;
}

// One exchange, from the packing on. If an exception ends it early, its messages still go and come.
class HaloExchange {
 public:
  // It is a step of the call `outer` if there is one on its channel, and else a call of its own.
  HaloExchange(const Field* fields, int count, CollectiveCall* outer = nullptr)
      : topology_(*fields[0].state->topology), call_(outer), count_(count) {
    before_waiting("An exchange of halos");
    if (outer == nullptr || outer->network().channel != topology_.network.channel) {
      Intent intent("an exchange of the halos");
      call_ = &own_call_.emplace(topology_.network, on_fields(intent, fields, count));
    }
    for (int slot = 0; slot < count; ++slot) {
      slots_.memory[slot] = fields[slot].memory;
      slots_.data[slot] = fields[slot].state->data;
    }
    try {
      check_together("an exchange of halos", fields, count);
      plan_ = &plan_for(fields, count);
      note_exchanges(false);
    } catch (...) {
      note_exchanges(true);
      call_->give_up();
    }
    for (int slot = 0; slot < count; ++slot) fields[slot].state->halos_hold_copies = true;
  }
  ~HaloExchange() {
    // The second try follows a fault that the first one threw.
    for (int attempt = 0; attempt < 2 && !finished_; ++attempt) {
      try {
        finish();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another exception is on its way
      }
    }
    note_exchanges(true);
    // A slow rank may yet read what was sent from its buffer.
    if (call_->has_failed()) topology_.plans.remove_if([&](const HaloPlan& plan) { return &plan == plan_; });
  }
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;

  bool has_messages() const { return plan_->has_messages(); }
  bool is_on_host() const { return slots_.memory[0].is_on_host(); }

  void pack() { plan_->pack(*call_, slots_); }
  void send() { plan_->send(*call_); }
  void finish() {
    send();
    finished_ = true;
    plan_->unpack(*call_, slots_);
  }

 private:
  HaloPlan& plan_for(const Field* fields, int count) {
    const Device device = fields[0].memory.device();
    const auto same_part = [](const Field& field, const Part& part) { return field.state->part == part; };
    for (HaloPlan& plan : topology_.plans) {
      if (plan.device() == device &&
          std::equal(fields, fields + count, plan.fields().begin(), plan.fields().end(), same_part))
        return plan;
    }
    std::vector<Part> parts;
    for (const Field* field = fields; field != fields + count; ++field) parts.push_back(field->state->part);
    return topology_.plans.emplace_back(topology_.network, parts, device);
  }

  void note_exchanges([[maybe_unused]] bool are_over) const {
    if constexpr (is_checked<Field>) {
      for (int slot = 0; slot < count_; ++slot) slots_.memory[slot].note_exchange(are_over);
    }
  }

  Topology& topology_;
  std::optional<CollectiveCall> own_call_;
  CollectiveCall* call_;
  HaloPlan* plan_ = nullptr;
  Slots slots_{};
  int count_;
  bool finished_ = false;
};

inline void exchange_fields(const Field* fields, int count) {
  HaloExchange exchange(fields, count);
  exchange.pack();
  exchange.finish();
}

template <int Count>
struct Overlap {
  static_assert(Count <= most_fields,
                "One exchange takes 32 grids at most. exchange_halos takes a std::vector of more.");
  Field fields[static_cast<unsigned>(Count)];

  void add_to(Intent& intent) const { on_fields(intent, fields, Count); }

  // Calls visit(part) for the interior of a range while the halos travel, and then for each piece of the rim.
  // `waits` says that a visit returns only when its work is done.
  template <class Where, int Rank, class Order, class Visit>
  void operator()([[maybe_unused]] const Where& where, const Range<Rank, Order>& range, bool waits,
                  const Visit& visit, CollectiveCall* outer = nullptr) const {
    std::optional<QueueScope> scope;
    if constexpr (std::is_same_v<Where, Queue>) scope.emplace(where);
    HaloExchange exchange(fields, Count, outer);
    exchange.pack();
    if (waits || exchange.is_on_host()) exchange.send();

    Box<Rank> rest = box_of(range);
    const Box<Rank> inner = exchange.has_messages() ? interior_of(rest) : rest;
    if (inner.size() != 0) visit(range_of<Order>(inner));
    exchange.finish();
    // From the slowest axis on, so that the larger pieces have whole rows.
    for (int step = 0; step < Rank; ++step) {
      const int axis = turned<Order, Rank>(step);
      const Index end = rest.begin[axis] + rest.extent[axis],
                  inner_end = inner.begin[axis] + inner.extent[axis];
      for (const Span side : {Span(rest.begin[axis], inner.begin[axis]), Span(inner_end, end)}) {
        rest.begin[axis] = side.begin;
        rest.extent[axis] = side.end - side.begin;
        if (rest.size() != 0) visit(range_of<Order>(rest));
      }
      rest.begin[axis] = inner.begin[axis];
      rest.extent[axis] = inner.extent[axis];
    }
  }

  // The items that read no halo which another rank fills.
  template <int Rank>
  Box<Rank> interior_of(Box<Rank> box) const {
    for (const Field& field : fields) {
      const Part& part = field.state->part;
      const HaloSides sides = sides_of(part);
      for (int axis = 0; axis < Rank; ++axis) {
        Index begin = box.begin[axis], end = begin + box.extent[axis];
        if (sides.before[axis] == HaloSides::other_cells)
          begin = std::clamp(part.own(axis).begin + sides.width[axis], begin, end);
        if (sides.after[axis] == HaloSides::other_cells)
          end = std::clamp(part.own(axis).end - sides.width[axis], begin, end);
        box.begin[axis] = begin;
        box.extent[axis] = end - begin;
      }
    }
    return box;
  }
};

// What `with_halos` gives. `Items` is a Range, or what `all_ranks` gives.
template <class Items, int Count>
struct WithHalos {
  static constexpr bool has_parts = true, parts_may_wait = false;
  using order = typename Items::order;
  static constexpr int rank = Items::rank;

  Items items;
  Overlap<Count> overlap;

  template <class Where, class Visit>
  void for_parts(const Where& where, bool waits, const Visit& visit) const {
    if constexpr (InParts<Items>) {
      overlap(where, items.mine, waits, visit);
    } else {
      overlap(where, items, waits, visit);
    }
  }
};

template <class Plan, InParts Items, int Count, class T, class Op, class Callable>
T reduce_parts(const Plan& plan, const WithHalos<Items, Count>& all, T initial, const Op& op,
               Callable& callable) {
  return all.items.combine(plan, initial, op, callable, all.overlap);
}

}  // namespace detail::mpi

/// Fills the grids' halos, with their edges and corners, from the cells' owners, by one message for each
/// neighbour. Beyond a wall it overwrites only the corners, with a neighbour's copy of them.
template <class Where = Device, detail::mpi::Grid... Grids>
  requires(sizeof...(Grids) > 0)
void exchange_halos(const Grids&... grids) {
  const detail::mpi::Overlap<sizeof...(Grids)> all{{detail::mpi::GridAccess::field(grids)...}};
  detail::mpi::exchange_fields(all.fields, sizeof...(Grids));
}

/// The same for any number of grids, with one message for each neighbour and each 32 of them.
template <class Where = Device, detail::mpi::Grid G>
void exchange_halos(const std::vector<G>& grids) {
  using namespace detail::mpi;
  for (std::size_t first = 0; first < grids.size(); first += most_fields) {
    Field fields[most_fields];
    const std::size_t count = std::min<std::size_t>(most_fields, grids.size() - first);
    for (std::size_t slot = 0; slot < count; ++slot) fields[slot] = GridAccess::field(grids[first + slot]);
    exchange_fields(fields, static_cast<int>(count));
  }
}
WEFT_DETAIL_PLACE_FIRST(exchange_halos)

/// A range for `for_each`, `for_packs` or a reduction, whose launch exchanges the grids' halos while its
/// interior runs. Items read at most a halo's width away, and the halos get the values from before the
/// launch. The launch is collective, also on a rank whose range is empty.
template <detail::RangeLike Items, detail::mpi::Grid... Grids>
  requires(sizeof...(Grids) > 0)
auto with_halos(const Items& range, const Grids&... grids) {
  using Plain = detail::PlainRange<Items>;
  static_assert(((Grids::rank == Plain::rank) && ...), "with_halos takes a range and grids of one rank.");
  return detail::hinted<detail::HintsOf<Items>>(detail::mpi::WithHalos<Plain, sizeof...(Grids)>{
      detail::as_range(range), {{detail::mpi::GridAccess::field(grids)...}}});
}

}  // namespace weft
