// A team kernel as a kernel of items, so that every range, reduction, chain and graph takes it as it takes
// those.
#pragma once

#include <weft/core/array/array.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/launch/teams/team.hpp>

namespace weft {

namespace detail {

// What a range, under its layers of hints, asks for its teams.
template <class Items>
struct AsksIn : TeamAsks<false, false> {};
template <class Items>
struct AsksIn<WithTeamSize<Items>> : TeamAsks<true, AsksIn<Items>::scratch> {};
template <class Items>
struct AsksIn<WithScratch<Items>> : TeamAsks<AsksIn<Items>::size, true> {};
template <class Items, class Hints>
struct AsksIn<Hinted<Items, Hints>> : AsksIn<Items> {};

// Throws unless the wish is for 1 or more.
int checked_team_size(const Label& label, Index size);

template <class Items>
TeamRequest request_of([[maybe_unused]] const Label& label, [[maybe_unused]] const Items& range) {
  TeamRequest request;
  if constexpr (AsksIn<Items>::size || AsksIn<Items>::scratch) request = request_of(label, range.items);
  if constexpr (requires { range.bytes; }) request.scratch_bytes = checked_scratch_bytes(label, range.bytes);
  if constexpr (requires { range.members; }) request.size = checked_team_size(label, range.members);
  return request;
}

template <class Kernel, class Asks>
struct InTeams {
  struct OwnTraits : TraitsOf<Kernel> {
    static constexpr bool runs_in_teams = true;
    using Parameters = typename AfterTeam<typename TraitsOf<Kernel>::Parameters>::type;
    template <int Position, class...>
    using IndexAt = typename IntegerAt<Parameters, Position>::type;
    template <class... Indices>
    using Result = ResultOf<Kernel, Team&, Indices...>;

    template <class... Indices>
    static constexpr bool takes() {
      return detail::takes<Kernel, Team&, Indices...>();
    }
    template <class... Indices>
    static constexpr bool changes_itself() {
      return detail::changes_itself<Kernel, Team&, Indices...>();
    }
  };
  using weft_traits = OwnTraits;
  struct NoSpill {};

  mutable Kernel kernel;
  TeamRequest request;
  std::conditional_t<Asks::scratch && backend_has_devices, Array<unsigned char>, NoSpill> spill;

  template <class... Indices>
  WEFT_ON_THE_WAY auto operator()(Indices... indices) const {
    return Teams::run<Asks>(request, [&](const Teams::Members& members, void* memory) {
      return this->run(members, memory, indices...);
    });
  }

  WEFT_CALLS_ANY_CODE
  template <class... Indices>
  WEFT_ON_THE_WAY auto run(const Teams::Members& members, void* memory, Indices... indices) const {
    TeamScratch scratch;
    if constexpr (Asks::scratch) {
      scratch = {static_cast<unsigned char*>(memory), 0, request.scratch_room(), request.scratch_bytes};
    }
    Team team = TeamAccess::make(members, scratch);
    return kernel(team, indices...);
  }
};

// Stores the value of each team of a box. Every member stores the same one.
template <class T, int Rank, class Kernel>
struct StoreTeamValue {
  using weft_traits = CallingAt<Kernel, Rank>;

  mutable Kernel kernel;
  Box<Rank> box;
  Array<T> values;

  template <class... Indices>
  WEFT_ON_THE_WAY void operator()(Indices... indices) const {
    const Extents<Rank> at{{indices...}};
    Index position = 0;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis)
      position = position * box.extent[axis] + (at[axis] - box.begin[axis]);
    values(position) = static_cast<T>(call_at(kernel, at));
  }
};

// Where the scratch does not fit the device's shared memory, gives it room in global memory. Teams beyond
// those that fill a large card wait for their turn there.
template <class Own = Teams, class Plan, class Kernel>
void find_room_for_scratch([[maybe_unused]] const Plan& plan, [[maybe_unused]] Kernel& kernel) {
  if constexpr (requires { Own::shared_scratch_limit(Device(host())); }) {
    constexpr Index most_teams = 1024, most_bytes = Index{256} << 20;
    const Index room = kernel.request.scratch_room();
    const Queue queue = queue_of_launch(plan, kernel);
    if (queue.device().is_host() || room <= static_cast<Index>(Own::shared_scratch_limit(queue.device())))
      return;
    Index teams = weft::min(most_teams, most_bytes / room);
    if constexpr (requires { as_range(plan.range).size(); })
      teams = weft::max(weft::min(teams, as_range(plan.range).size()), 1);
    kernel.spill = Array<unsigned char>(queue, uninitialized, "the teams' scratch", teams * room);
    kernel.request.spill = kernel.spill.data();
    kernel.request.spill_teams = static_cast<int>(teams);
  }
}

// A launch's callable as a kernel of items: itself, unless it takes a Team.
template <class Plan, class Callable>
decltype(auto) as_item_kernel([[maybe_unused]] const Plan& plan, Callable& callable) {
  using Asks = TeamAsks<AsksIn<typename Plan::range_type>::size, AsksIn<typename Plan::range_type>::scratch>;
  if constexpr (TakesTeam<Callable>) {
    static_assert(Plan::hints::x == 0,
                  "The blocks of a team kernel follow from its teams. Use with_team_size, not with_blocks.");
    InTeams<Held<Callable>, Asks> kernel{hold(callable), request_of(plan.label, plan.range), {}};
    if constexpr (Asks::scratch && may_use_device<typename Plan::place_type>)
      find_room_for_scratch(plan, kernel);
    return kernel;
  } else {
    static_assert(
        !Asks::size && !Asks::scratch,
        "with_scratch and with_team_size are for a kernel whose first parameter is spelled weft::Team. "
        "An `auto` parameter, or a WEFT_DEVICE_KERNEL, gets no team.");
    return (callable);
  }
}

}  // namespace detail

/// A range or a count for a team kernel, with a wish for the members of each team on a GPU. That is rounded
/// up to a power of two, of at most 256. The host ignores it.
template <detail::RangeLike Items>
detail::WithTeamSize<Items> with_team_size(const Items& range, detail::Bound members) {
  return {range, members.value};
}

}  // namespace weft
