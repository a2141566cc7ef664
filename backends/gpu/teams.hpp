// Teams on a GPU. A team's size is a power of two. A narrow one is part of a row of 32 lanes: it shares its
// block with other teams, moves values by shuffles and never waits for the block. A wide one is a whole
// block, whose rows also hand values over in shared memory.
#pragma once

#include <weft/core/values/operators.hpp>

#include "../cpu/teams/teams.hpp"
#include "grid.hpp"

namespace weft::detail::gpu {

// The defaults are for the host, which reads none.
struct TeamMembers {
  bool is_wide = false;
  int size = 1, own = 0;
  // Those in this thread's row: the lane of the first, and a bit for each.
  int first_lane = 0;
  unsigned lanes = 1;
};

#ifdef WEFT_COMPILES_DEVICE_CODE
// One member's way through a loop, in steps of `stride` points, a power of two. It divides only small
// numbers, and only to start.
template <int Rank, class Step>
class TeamWalk {
  using Offset =
      std::conditional_t<Rank == 1 && std::is_same_v<typename Step::Fastest, int>, unsigned, Index>;

 public:
  WEFT_INLINE TeamWalk(const TeamLoop<Rank>& loop, int start, int stride) : begin_(loop.begin) {
    const auto first = static_cast<Offset>(start), length = static_cast<Offset>(loop.end[0] - loop.begin[0]);
    steps_ = first < length ? ((length - first - 1) >> (__ffs(stride) - 1)) + 1 : 0;
    WEFT_UNROLL
    for (int axis = Rank - 1; axis >= 0; --axis) {
      extent_[axis] = static_cast<Offset>(loop.end[axis] - loop.begin[axis]);
      const int extent = capped(loop.end[axis] - loop.begin[axis]);
      at_[axis] = static_cast<Offset>(axis == 0 ? start : start % extent);
      stride_[axis] = static_cast<Offset>(axis == 0 ? stride : stride % extent);
      start /= extent;
      stride /= extent;
    }
  }

  // How many points a loop has, or if that is more than any team has members, another such number.
  WEFT_INLINE static int few_points(const TeamLoop<Rank>& loop) {
    int points = 1;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) points *= capped(loop.end[axis] - loop.begin[axis]);
    return points;
  }

  WEFT_INLINE bool inside() const { return Rank == 1 ? steps_ != 0 : at_[0] < extent_[0]; }

  WEFT_INLINE void advance() {
    --steps_;
    Offset carry = 0;
    WEFT_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      at_[axis] += stride_[axis] + carry;
      carry = at_[axis] >= extent_[axis] ? 1 : 0;
      at_[axis] -= carry != 0 ? extent_[axis] : 0;
    }
    at_[0] += stride_[0] + carry;
  }

  template <class Visit>
  WEFT_INLINE auto visit(const Visit& call) const {
    if constexpr (Rank == 1) {
      return call(index(0));
    } else if constexpr (Rank == 2) {
      return call(index(0), index(1));
    } else {
      return call(index(0), index(1), index(2));
    }
  }

 private:
  WEFT_INLINE static int capped(Index extent) {
    return static_cast<int>(extent > widest_team ? widest_team + 1 : extent);
  }
  WEFT_INLINE Index index(int axis) const { return begin_[axis] + static_cast<Index>(at_[axis]); }

  Extents<Rank> begin_;
  Offset steps_;  // at rank 1, those that are left: a loop of a known length can be unrolled
  Offset at_[static_cast<unsigned>(Rank)], stride_[static_cast<unsigned>(Rank)],
      extent_[static_cast<unsigned>(Rank)];
};

class DeviceTeam {
 public:
  WEFT_INLINE explicit DeviceTeam(const TeamMembers& members) : team_(members) {}

  template <class Asks, class Kernel>
  WEFT_DEVICE_ONLY static auto run([[maybe_unused]] const TeamRequest& request, const Kernel& kernel) {
    const bool is_wide = blockDim.x > row_lanes;
    // Unless the launch names a size, a narrow team is a whole row, and its shuffles have constant operands.
    const int size = is_wide || Asks::size ? static_cast<int>(blockDim.x) : row_lanes;
    const auto own = static_cast<int>(vendor::known_below<widest_team>(threadIdx.x));
    const int neighbours = is_wide ? 0 : static_cast<int>(threadIdx.z * blockDim.y + threadIdx.y);
    const TeamMembers team =
        is_wide ? TeamMembers{true, size, own, 0, ~0U} : narrow(size, own, neighbours * size % row_lanes);
    if constexpr (Asks::scratch) {
      // Called in two places, the kernel knows in each which kind of memory it has.
      if (is_wide && request.spill != nullptr) {
        const Index block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        return kernel(team, request.spill + block * request.scratch_room());
      }
      WEFT_DYNAMIC_SHARED(weft_scratch);
      return kernel(team, weft_scratch + neighbours * request.scratch_room());
    } else {
      return kernel(team, nullptr);
    }
  }

  template <int Rank, class Step>
  WEFT_INLINE void each(const TeamLoop<Rank>& loop, const Step& step) const {
    using Walk = TeamWalk<Rank, Step>;
    const TeamMembers part = part_for<Step>(Walk::few_points(loop));
    barrier();
    for (Walk walk = walk_of<Step>(loop, part); walk.inside(); walk.advance())
      walk.visit([&](auto... indices) { step(part, indices...); });
    barrier();
  }

  WEFT_CALLS_ANY_CODE
  template <int Rank, class T, class Op, class Step>
  WEFT_INLINE T reduce(const TeamLoop<Rank>& loop, const T& initial, Op& op, const Step& step) const {
    using Walk = TeamWalk<Rank, Step>;
    // Adding minus zero changes no number's bits, so in a sum it stands in for the values that are missing.
    constexpr bool pads = std::is_same_v<Op, Plus> && std::is_arithmetic_v<T>;
    const int points = Walk::few_points(loop);
    const TeamMembers part = part_for<Step>(points);
    T value = initial;
    if constexpr (pads) value = static_cast<T>(-0.0);
    bool has_value = pads;
    barrier();
    for (Walk walk = walk_of<Step>(loop, part); walk.inside(); walk.advance()) {
      const T own = static_cast<T>(walk.visit([&](auto... indices) { return step(part, indices...); }));
      value = has_value ? static_cast<T>(op(value, own)) : own;
      has_value = true;
    }
    // A wide team's barriers are still to come.
    if (Step::nests || !team_.is_wide) vendor::lane_barrier(team_.lanes);

    const int present = points > team_.size ? team_.size : weft::min(points * part.size, team_.size);
    value =
        fold<pads>(value, op, row_size(), part.size, weft::min(present - (team_.own - lane()), row_size()));
    if (team_.is_wide) {
      value = from_row(value, lane() == 0, lane() & (rows() - 1));
      value = fold<pads>(value, op, rows(), 1, (present + row_lanes - 1) / row_lanes);
    }
    return static_cast<T>(op(initial, from_lane(value, 0)));
  }

  // The team takes as many points at a time as it has members.
  WEFT_CALLS_ANY_CODE
  template <int Rank, class T, class Op, class Value, class Use>
  WEFT_INLINE T scan(const TeamLoop<Rank>& loop, T total, Op& op, const Value& value, const Use& use) const {
    Index left = 1;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) left *= loop.end[axis] - loop.begin[axis];
    barrier();
    for (TeamWalk<Rank, Value> walk(loop, team_.own, team_.size); left > 0;
         left -= team_.size, walk.advance()) {
      const int present = left < team_.size ? static_cast<int>(left) : team_.size;
      const bool inside = team_.own < present;
      T own = total, before = total;
      if (inside) own = static_cast<T>(walk.visit([&](auto... indices) { return value(team_, indices...); }));
      own = scan_lanes(own, op, row_size(), inside);
      const T earlier = shuffle_among<Shuffle::up>(team_.lanes, own, 1);
      int last = present - 1;
      if (team_.is_wide) {
        const int row = team_.own / row_lanes;
        const bool ends_row = inside && (lane() == row_lanes - 1 || team_.own == last);
        last /= row_lanes;
        own = scan_lanes(from_row(own, ends_row, weft::min(lane(), last)), op, rows(), lane() <= last);
        block_barrier();
        const T rows_before = from_lane(own, weft::max(row - 1, 0));
        if (inside && row > 0) before = static_cast<T>(op(before, rows_before));
      }
      total = static_cast<T>(op(total, from_lane(own, last)));
      if (inside && lane() > 0) before = static_cast<T>(op(before, earlier));
      if (inside) walk.visit([&](auto... indices) { use.with(before, indices...); });
    }
    barrier();
    return total;
  }

  WEFT_CALLS_ANY_CODE
  template <class Body>
  WEFT_INLINE auto once(Body& body) const {
    using Result = std::decay_t<decltype(body())>;
    barrier();
    if constexpr (std::is_void_v<Result>) {
      if (team_.own == 0) body();
      barrier();
    } else {
      Storage<Result, 1> result{};
      if (team_.own == 0) ::new (static_cast<void*>(result.data())) Result(body());
      if (team_.is_wide) return from_row(result, team_.own == 0, 0)[0];
      barrier();
      return from_lane(result, 0)[0];
    }
  }

 private:
  WEFT_INLINE static TeamMembers narrow(int size, int own, int first_lane) {
    return {false, size, own, first_lane, ~0U >> (row_lanes - size) << first_lane};
  }

  WEFT_INLINE int row_size() const { return team_.is_wide ? row_lanes : team_.size; }
  WEFT_INLINE int rows() const { return weft::min(team_.size, int{widest_team}) / row_lanes; }
  WEFT_INLINE int lane() const { return team_.own & (row_lanes - 1); }

  WEFT_INLINE static void block_barrier() { WEFT_ON_DEVICE_ELSE(__syncthreads(), void()); }
  WEFT_INLINE void barrier() const { team_.is_wide ? block_barrier() : vendor::lane_barrier(team_.lanes); }

  // The members that share a point with this one. Inner teams are a row each, or within a narrow team 8
  // lanes, which still read whole sectors of memory. They widen while that leaves none of the points waiting.
  template <class Step>
  WEFT_INLINE TeamMembers part_for([[maybe_unused]] int points) const {
    if constexpr (!Step::nests) {
      return {};
    } else {
      int size = team_.is_wide ? row_lanes : weft::min(team_.size, 8);
      while (size < row_size() && points <= team_.size / (2 * size)) size *= 2;
      return narrow(size, team_.own & (size - 1), team_.first_lane + (lane() & -size));
    }
  }

  template <class Step, int Rank>
  WEFT_INLINE TeamWalk<Rank, Step> walk_of(const TeamLoop<Rank>& loop, const TeamMembers& part) const {
    return {loop, team_.own / part.size, team_.size / part.size};
  }

  template <class T>
  WEFT_INLINE T from_lane(const T& value, int lane) const {
    return shuffle_among<Shuffle::from_lane>(team_.lanes, value, team_.first_lane + lane);
  }

  // In a wide team: the value that the one member of a row offers. Large values take several turns. Since the
  // last such call there must have been a barrier.
  template <class T>
  WEFT_INLINE T from_row(T value, bool offers, int row) const {
    constexpr int turn = 8;
    ShuffleWords<T> moved(value);
    auto* const slots = WEFT_ON_DEVICE_ELSE((mailbox<unsigned long long, widest_team / row_lanes * turn>()),
                                            static_cast<unsigned long long*>(nullptr));
    WEFT_UNROLL
    for (int first = 0; first < ShuffleWords<T>::count; first += turn) {
      if (first > 0) block_barrier();
      WEFT_UNROLL
      for (int at = 0; at < turn; ++at) {
        if (offers && first + at < ShuffleWords<T>::count)
          slots[at * turn + team_.own / row_lanes] = moved.words[first + at];
      }
      block_barrier();
      WEFT_UNROLL
      for (int at = 0; at < turn; ++at) {
        if (first + at < ShuffleWords<T>::count)
          moved.words[first + at] = static_cast<typename ShuffleWords<T>::Word>(slots[at * turn + row]);
      }
    }
    moved.store(value);
    return value;
  }

  // Leaves in a row's first lane the combination of its values `apart` lanes apart, among the first `size`.
  // Only the first `present` lanes have one, unless the others hold padding.
  WEFT_CALLS_ANY_CODE
  template <bool Pads, class T, class Op>
  WEFT_INLINE T fold(T value, Op& op, int size, int apart, int present) const {
    WEFT_UNROLL
    for (int half = row_lanes / 2; half > 0; half /= 2) {
      if (half >= size || half < apart) continue;
      const T later = shuffle_among<Shuffle::down>(team_.lanes, value, half);
      if ((Pads && std::is_floating_point_v<T>) || lane() + half < present)
        value = static_cast<T>(op(value, later));
    }
    return value;
  }

  // An inclusive scan of a row's first lanes, which are `inside`, and no more than `size`.
  WEFT_CALLS_ANY_CODE
  template <class T, class Op>
  WEFT_INLINE T scan_lanes(T value, Op& op, int size, bool inside) const {
    WEFT_UNROLL
    for (int distance = 1; distance < row_lanes; distance *= 2) {
      if (distance >= size) continue;
      const T earlier = shuffle_among<Shuffle::up>(team_.lanes, value, distance);
      if (inside && lane() >= distance) value = static_cast<T>(op(earlier, value));
    }
    return value;
  }

  TeamMembers team_;
};
#endif

struct Teams {
  using Members = TeamMembers;

  static std::size_t shared_scratch_limit(Device device) {
    return gpu::shared_scratch_limit(device.number());
  }

  template <class Asks, class Kernel>
  WEFT_ON_THE_WAY static auto run(const TeamRequest& request, const Kernel& kernel) {
    return WEFT_ON_DEVICE_ELSE(DeviceTeam::run<Asks>(request, kernel),
                               (cpu::Teams::run<Asks, Members>(request, kernel)));
  }
  template <int Rank, class Step>
  WEFT_ON_THE_WAY static void each(const Members& team, const TeamLoop<Rank>& loop, const Step& step) {
    WEFT_ON_DEVICE_ELSE(DeviceTeam(team).each(loop, step), cpu::Teams::each(team, loop, step));
  }
  template <int Rank, class T, class Op, class Step>
  WEFT_ON_THE_WAY static T reduce(const Members& team, const TeamLoop<Rank>& loop, const T& initial, Op& op,
                                  const Step& step) {
    return WEFT_ON_DEVICE_ELSE(DeviceTeam(team).reduce(loop, initial, op, step),
                               cpu::Teams::reduce(team, loop, initial, op, step));
  }
  template <int Rank, class T, class Op, class Value, class Use>
  WEFT_ON_THE_WAY static T scan(const Members& team, const TeamLoop<Rank>& loop, const T& initial, Op& op,
                                const Value& value, const Use& use) {
    return WEFT_ON_DEVICE_ELSE(DeviceTeam(team).scan(loop, initial, op, value, use),
                               cpu::Teams::scan(team, loop, initial, op, value, use));
  }
  template <class Body>
  WEFT_ON_THE_WAY static auto once(const Members& team, Body& body) {
    return WEFT_ON_DEVICE_ELSE(DeviceTeam(team).once(body), cpu::Teams::once(team, body));
  }
};

}  // namespace weft::detail::gpu
