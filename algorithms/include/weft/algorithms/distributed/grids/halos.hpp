// Exchanging halos, alone or while a kernel runs.
#pragma once

#include <algorithm>
#include <weft/algorithms/distributed/grids/grid.hpp>
#include <weft/algorithms/layer/plans.hpp>
#include <weft/core/launch/packs/for_packs.hpp>

namespace weft {

namespace detail::mpi {

// One exchange, from the packing on. If an exception ends it early, its messages still go and come.
class HaloExchange {
 public:
  HaloExchange(const Field* fields, int count) : plan_(plan_for(fields, count)), count_(count) {
    for (int slot = 0; slot < count; ++slot) {
      slots_.memory[slot] = fields[slot].memory;
      slots_.data[slot] = fields[slot].state->data;
    }
    note_exchanges(false);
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
  }
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;

  bool has_messages() const { return plan_.has_messages(); }
  bool is_on_host() const { return slots_.memory[0].is_on_host(); }

  void pack() { plan_.pack(slots_); }
  void send() { plan_.send(); }
  void finish() {
    plan_.send();
    finished_ = true;
    plan_.unpack(slots_);
  }

 private:
  static HaloPlan& plan_for(const Field* fields, int count) {
    before_waiting("An exchange of halos");
    require_running();
    Topology& topology = *fields[0].state->topology;
    const Device device = fields[0].memory.device();
    const auto same_part = [](const Field& field, const Part& part) { return field.state->part == part; };
    const auto is_beside = [&](const Field& field) { return field.memory.device() == device; };
    HaloPlan* found = nullptr;
    // Which parts have a plan is the same on all ranks. On which devices they have one is not.
    bool is_agreed = false;
    for (HaloPlan& plan : topology.plans) {
      if (!std::equal(fields, fields + count, plan.fields().begin(), plan.fields().end(), same_part))
        continue;
      is_agreed = true;
      if (plan.device() == device && std::all_of(fields, fields + count, is_beside)) {
        found = &plan;
        break;
      }
    }
    if (found != nullptr && !is_checked<Field>) return *found;

    std::vector<Part> parts;
    for (const Field* field = fields; field != fields + count; ++field) parts.push_back(field->state->part);
    std::list<HaloPlan> made;
    const auto make = [&] {
      for (const Field* field = fields; field != fields + count; ++field) check_together(fields[0], *field);
      if (found == nullptr) found = &made.emplace_back(topology.network, parts, device);
    };
    is_agreed && !is_checked<Field> ? make() : agree_on(topology.network.ranks, parts, make);
    topology.plans.splice(topology.plans.end(), made);
    return *found;
  }

  // Takes a step, and throws on all ranks if one fails in it or has other parts.
  template <class Step>
  static void agree_on(const Communicator& ranks, const std::vector<Part>& parts, const Step& step) {
    std::string mine;
    for (const Part& part : parts) {
      mine.append(mine.empty() ? "" : ", ").append(extents_text(part.split.rank, part.split.extents));
      mine.append(" of ").append(std::to_string(part.element_size)).append(" bytes");
    }
    const std::string first = ranks.text_of(0, mine);
    together(ranks, [&] {
      if (mine != first) {
        throw ShapeMismatch("an exchange of halos was given grids of " + mine + " here, but of " + first +
                            " on rank 0. Give every rank the same grids, in the same order.");
      }
      step();
    });
  }

  static void check_together(const Field& a, const Field& b) {
    const std::string both =
        "an exchange of halos was given " + a.memory.name() + " and " + b.memory.name() + ", which ";
    if (a.state->part.group != b.state->part.group)
      throw Error(both + "were made on different communicators. Exchange each in a call of its own.");
    if (a.memory.device() != b.memory.device())
      throw WrongDevice(both + "live on different devices. Exchange each in a call of its own.");
  }

  void note_exchanges([[maybe_unused]] bool are_over) const {
    if constexpr (is_checked<Field>) {
      for (int slot = 0; slot < count_; ++slot) slots_.memory[slot].note_exchange(are_over);
    }
  }

  HaloPlan& plan_;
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

  // Calls visit(part) for the interior of a range while the halos travel, and then for each piece of the rim.
  // `waits` says that a visit returns only when its work is done.
  template <class Where, int Rank, class Order, class Visit>
  void operator()([[maybe_unused]] const Where& where, const Range<Rank, Order>& range, bool waits,
                  const Visit& visit) const {
    std::optional<QueueScope> scope;
    if constexpr (std::is_same_v<Where, Queue>) scope.emplace(where);
    HaloExchange exchange(fields, Count);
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
