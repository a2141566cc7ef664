// add_halos: what was deposited in the halos goes to the cells' owners.
//
// It goes axis by axis. A corner's deposit first reaches a neighbour's halo along a later axis, and travels
// on with that. So no two sums meet in one step, and their order is fixed.
#pragma once

#include <tuple>
#include <weft/algorithms/distributed/grids/halos.hpp>
#include <weft/algorithms/expressions/elementwise.hpp>

namespace weft {

namespace detail::mpi {

template <class G>
class HaloSum {
  using T = typename G::value_type;
  using Side = Array<T, G::rank, Strided>;
  using Dense = Array<T, G::rank, typename G::layout>;
  static_assert(!std::is_const_v<typename G::element_type>,
                "weft::add_halos needs a grid that can be written.");

 public:
  explicit HaloSum(const G& grid) : grid_(grid), state_(GridAccess::state(grid)) {}

  // Where one neighbour is on both sides, what it sends first is for this rank's far end.
  void start(CollectiveCall& call, int axis) {
    if (axis >= G::rank) return;
    for (const int direction : {-1, 1}) {
      const Side halo = side_of(grid_, axis, direction, false);
      const int target = state_.part.neighbour(axis, direction),
                source = state_.part.neighbour(axis, -direction);
      Dense& received = received_[direction < 0 ? 1 : 0];
      received = {};
      if (!halo.empty()) {
        const Dense sent = staging(halo, target);
        weft::copy(sent, halo);
        weft::fill(halo, T());
        if (target == state_.part.me) {
          received = sent;
          continue;
        }
        weft::wait(sent);
        call.send(Hold(sent), sent.data(), sent.size() * Index{sizeof(T)}, target);
      }
      const Side cells = side_of(grid_, axis, -direction, true);
      if (cells.empty()) continue;
      received = staging(cells, source);
      weft::wait(received);
      note_output<T>(view_of(received));
      call.receive(Hold(received), received.data(), received.size() * Index{sizeof(T)}, source);
    }
  }

  void finish(int axis) {
    for (const int direction : {-1, 1}) {
      const Dense received = std::exchange(received_[direction < 0 ? 0 : 1], {});
      if (received.empty()) continue;
      const Side cells = side_of(grid_, axis, direction, true);
      const Side amounts = received.device() == cells.device() ? received : received.to(cells.device());
      weft::assign(cells, cells + amounts);
    }
    state_.halos_hold_copies = false;
  }

 private:
  Dense staging(const Side& side, int peer) const {
    const char* const label = "the halos' buffer";
    if (Hold(side).is_on_host() || state_.network->options.gpu_aware || peer == state_.part.me)
      return Dense(side.device(), uninitialized, label, side.extents());
    return Dense(pinned, uninitialized, label, side.extents());
  }

  const G& grid_;
  const GridState& state_;
  Dense received_[2];  // for the cells at the start of an axis, and at its end
};

// `for_all(visit)` calls `visit` with each field's HaloSum.
template <class ForAll>
void add_halos_of(const Field* fields, int count, const ForAll& for_all) {
  before_waiting("add_halos");
  Intent intent("add_halos");
  collectively(*fields->state->network, on_fields(intent, fields, count), [&](CollectiveCall& call) {
    check_together("add_halos", fields, count);
    ++call.network().traffic.exchanges;
    for (int axis = 0; axis < grid_axes; ++axis) {
      const auto move = [&] {
        for_all([&](auto& sum) { sum.start(call, axis); });
        call.wait();
      };
      with_device_selected(fields->memory.device(), HostCode(move));
      for_all([&](auto& sum) { sum.finish(axis); });
    }
  });
}

}  // namespace detail::mpi

/// The reverse of an exchange: adds each halo cell to the cell that it stands for, and zeroes it. Cells
/// beyond a wall stay as they are.
template <class Where = Device, detail::mpi::Grid... Grids>
  requires(sizeof...(Grids) > 0)
void add_halos(const Grids&... grids) {
  using namespace detail::mpi;
  const Field fields[] = {GridAccess::field(grids)...};
  std::tuple<HaloSum<Grids>...> sums(grids...);
  add_halos_of(fields, sizeof...(Grids),
               [&](const auto& visit) { std::apply([&](auto&... each) { (visit(each), ...); }, sums); });
}

template <class Where = Device, detail::mpi::Grid G>
void add_halos(const std::vector<G>& grids) {
  using namespace detail::mpi;
  if (grids.empty()) return;
  std::vector<Field> fields;
  fields.reserve(grids.size());
  for (const G& grid : grids) fields.push_back(GridAccess::field(grid));
  std::vector<HaloSum<G>> sums(grids.begin(), grids.end());
  add_halos_of(fields.data(), static_cast<int>(fields.size()), [&](const auto& visit) {
    for (HaloSum<G>& sum : sums) visit(sum);
  });
}
WEFT_DETAIL_PLACE_FIRST(add_halos)

}  // namespace weft
