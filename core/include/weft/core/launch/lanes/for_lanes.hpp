// A launch for items that each repeat one step until they are done, and do not take equally many.
#pragma once

#include <weft/core/launch/dispatch.hpp>
#include <weft/core/launch/lanes/lane_pack.hpp>

#if defined(__clang__) && WEFT_DETAIL_VECTOR_BYTES > 16
#define WEFT_LANE_LOOP _Pragma("clang loop vectorize_width(16) interleave_count(1) unroll(disable)")
#else
#define WEFT_LANE_LOOP \
  WEFT_INDEPENDENT     \
  WEFT_UNROLL_AS_VECTORS
#endif

namespace weft {

namespace detail {

// How many consecutive items a host thread takes at a time. Its lanes drain at the end of each such block.
Index lane_block_size(Index items);

// A bit for each lane of a pack. A step is mostly one chain of dependent operations. Where a vector holds
// less than a pack, a 16-bit value in the loop makes g++ interleave two vectors, and each fills the other's
// waits.
using LaneBits = std::conditional_t<WEFT_DETAIL_VECTOR_BYTES == 64, std::uint32_t, std::uint16_t>;

// A larger state would overflow the first-level cache when multiplied by the lanes.
inline constexpr std::size_t lane_state_limit = 4096;

// A step that knows it cannot vectorise, for which lanes would only repeat work.
template <class Step>
concept StepsAlone = Step::weft_steps_alone;

// The three parts of a kernel. Called with an index, it runs that item alone.
template <class Start, class Step, class Finish>
struct LaneKernel {
  using StartIndex = IndexAt<Start, 0, Index>;
  using State = std::remove_cvref_t<ResultOf<Start, StartIndex>>;
  using FinishIndex = IndexAt<Finish, 0, Index, State&>;

  struct OwnTraits : Calling<Start, StartIndex> {
    static constexpr bool is_borrowed =
        detail::is_borrowed<Start> || detail::is_borrowed<Step> || detail::is_borrowed<Finish>;
    template <class...>
    static constexpr bool changes_itself() {
      return detail::changes_itself<Start, Index>() || detail::changes_itself<Step, State&>() ||
             detail::changes_itself<Finish, Index, State&>();
    }
  };
  using weft_traits = OwnTraits;

  mutable Start start;
  mutable Step step;
  mutable Finish finish;

  // Whether the item goes on stepping.
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE bool resumes(Index item, State& state) const {
    if constexpr (std::is_void_v<std::invoke_result_t<Finish&, Index, State&>>) {
      finish(static_cast<FinishIndex>(item), state);
      return false;
    } else {
      return finish(static_cast<FinishIndex>(item), state);
    }
  }

  WEFT_CALLS_ANY_CODE
  WEFT_INLINE bool steps(State& state) const {
    if constexpr (AccessHooks<State>::present) AccessHooks<State>::lane_step(true);
    const bool goes_on = step(state);
    if constexpr (AccessHooks<State>::present) AccessHooks<State>::lane_step(false);
    return goes_on;
  }

  // One flat loop, so that the threads of a GPU's warp meet again at every step.
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void operator()(Index item) const {
    State state = start(static_cast<StartIndex>(item));
    while (steps(state) || resumes(item, state)) {
    }
  }
};

// Runs a block of items in lanes. Each part of the kernel is called from one place, and the loop over lanes
// has no remainder, so every item meets the same instructions.
template <class Kernel>
class LaneBlock {
 public:
  [[gnu::flatten, gnu::noinline]] WEFT_WIDEST_VECTORS static void run(const Kernel& shared, Index next,
                                                                      Index end) {
    WorkerCopy<const Kernel> kernel = shared;
    LanePack<State> states[packs];
    Index items[packs][pack_lanes];
    Lanes live[packs] = {};

    for (bool first = true, busy = true; busy; first = false) {
      busy = false;
      for (int pack = 0; pack < packs; ++pack) {
        if (!first && live[pack] == 0) continue;
        const Lanes stopped = first ? all_lanes : step_all(kernel, states[pack]);
        for (Lanes rest = stopped; rest != 0; rest &= rest - 1) {
          serve(kernel, states[pack], __builtin_ctz(rest), items[pack], live[pack], next, end);
        }
        if (live[pack] == 0) continue;
        busy = true;
        // A lane with no item repeats another's steps, so that `step` sees only states that really occur.
        for (Lanes idle = stopped & ~live[pack]; idle != 0; idle &= idle - 1) {
          State state = LanePack<State>::blank();
          states[pack].load(__builtin_ctz(live[pack]), state);
          states[pack].store(__builtin_ctz(idle), state);
        }
      }
    }
  }

 private:
  using State = typename Kernel::State;
  using Lanes = std::uint32_t;  // a bit for each

  // The start of a second pack's step overlaps the end of the first's.
  static constexpr int packs = 2;
  static constexpr Lanes all_lanes = (Lanes{1} << pack_lanes) - 1;

  // Gives the lanes whose step returned false.
  [[gnu::always_inline]] static Lanes step_all(const Kernel& kernel, LanePack<State>& pack) {
    static constexpr LaneBits bit[pack_lanes] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    LaneBits stopped = 0;
    WEFT_LANE_LOOP
    for (int lane = 0; lane < pack_lanes; ++lane) {
      State state = LanePack<State>::blank();
      pack.load(lane, state);
      const bool goes_on = kernel.step(state);
      pack.store(lane, state);
      stopped |= static_cast<LaneBits>(bit[lane] & static_cast<LaneBits>(Lanes{goes_on} - 1));
    }
    return stopped;
  }

  // Hands a stopped lane's item to `finish`, and if that ends it, starts the next item there.
  [[gnu::always_inline]] static void serve(const Kernel& kernel, LanePack<State>& pack, int lane,
                                           Index* items, Lanes& live, Index& next, Index end) {
    const Lanes mine = Lanes{1} << lane;
    if ((live & mine) != 0) {
      State state = LanePack<State>::blank();
      pack.load(lane, state);
      if (kernel.resumes(items[lane], state)) return pack.store(lane, state);
      live &= ~mine;
    }
    if (next == end) return;
    items[lane] = next;
    State state = kernel.start(static_cast<typename Kernel::StartIndex>(next++));
    pack.store(lane, state);
    live |= mine;
  }
};

// To the host's back end, a block is a group of one.
template <class Kernel>
struct LaneGroups {
  const Kernel& kernel;
  Index begin, end, block_size;

  void operator()(const Extents<1>& index, void* /*scratch*/) const {
    const Index first = begin + index[0] * block_size;
    const Index last = end - first < block_size ? end : first + block_size;
    if constexpr (sizeof(typename Kernel::State) <= lane_state_limit && !KeepsScratch<Kernel> &&
                  !StepsAlone<decltype(Kernel::step)>) {
      HostBackend::once<GroupShape<1>>([&] { LaneBlock<Kernel>::run(kernel, first, last); });
    } else {
      HostBackend::once<GroupShape<1>>([&] {
        WorkerCopy<const Kernel> own = kernel;
        for (Index item = first; item < last; ++item) own(item);
      });
    }
  }
};

template <class Start, class Step, class Finish>
constexpr bool is_lane_kernel() {
  constexpr bool portable = !is_device_only<Start> && !is_device_only<Step> && !is_device_only<Finish>;
  static_assert(portable,
                "The parts of a for_lanes kernel are WEFT_KERNELs or functors, not WEFT_DEVICE_KERNELs.");
  if constexpr (!portable) {
    return false;
  } else if constexpr (!std::is_invocable_v<Start&, Index>) {
    static_assert(!portable, "The start of a for_lanes kernel takes one weft::Index and returns a state.");
    return false;
  } else {
    using State = std::remove_cvref_t<std::invoke_result_t<Start&, Index>>;
    constexpr bool plain = std::is_trivially_copyable_v<State>;
    static_assert(plain, "The start of a for_lanes kernel must return a trivially copyable state.");
    if constexpr (plain) {
      constexpr bool steps = std::is_invocable_r_v<bool, Step&, State&>;
      static_assert(steps, "The step of a for_lanes kernel takes a State& and returns whether to go on.");
      constexpr bool finishes = std::is_invocable_v<Finish&, Index, State&>;
      static_assert(finishes, "The finish of a for_lanes kernel takes a weft::Index and a State&.");
      return steps && finishes;
    } else {
      return false;
    }
  }
}

template <bool MayUseDevice, class Kernel, class Hints>
struct LaneWork {
  Kernel kernel;
  Box<1> box;

  static void run(Launch& launch, void* erased) {
    auto& [kernel, box] = *static_cast<LaneWork*>(erased);
    if constexpr (AccessHooks<Kernel>::present) {
      Backend::for_each(launch, box, kernel);  // on the host too, so that each item is checked by itself
    } else if (!MayUseDevice || launch.device().is_host()) {
      LaneGroups<Kernel> groups{kernel, box.begin[0], box.begin[0] + box.size(), lane_block_size(box.size())};
      const Box<1> blocks{{}, {{(box.size() - 1) / groups.block_size + 1}}};
      HostBackend::for_groups<GroupShape<1>>(launch, blocks, 0, groups);
    } else if constexpr (MayUseDevice && TakesHints<Backend>) {
      Backend::for_each(launch, box, kernel, Hints{});
    } else if constexpr (MayUseDevice) {
      Backend::for_each(launch, box, kernel);
    }
  }
};

template <class Plan, class Start, class Step, class Finish>
void launch_lanes(const Plan& plan, Start& start, Step& step, Finish& finish) {
  using Items = PlainRange<typename Plan::range_type>;
  constexpr bool is_interval = std::is_same_v<Items, Range<1, typename Items::order>>;
  static_assert(is_interval, "for_lanes takes a count or a Range of rank 1, such as Range({a}, {b}).");
  if constexpr (is_interval && is_lane_kernel<Held<Start>, Held<Step>, Held<Finish>>()) {
    using Kernel = LaneKernel<Held<Start>, Held<Step>, Held<Finish>>;
    const Box<1> box = box_of(as_range(plan.range));
    if (box.size() == 0) return;
    check_indices<void (*)(typename Kernel::StartIndex)>(plan.label, box);
    check_indices<void (*)(typename Kernel::FinishIndex)>(plan.label, box);
    using Work = LaneWork<may_use_device<typename Plan::place_type>, Kernel, typename Plan::hints>;
    Launch launch(plan.where, plan.label);
    launch.submit(type_of_work<Work, is_borrowed<Kernel>>, box.size(), [&] {
      return Work{{capture(launch, start), capture(launch, step), capture(launch, finish)}, box};
    });
  }
}

}  // namespace detail

/// For every index of a count or a range of rank 1, in no promised order, runs
///
///     auto state = start(i);
///     do { while (step(state)) {} } while (finish(i, state));    // a void `finish` ends the item
///
/// On a GPU an item is a thread. On a CPU items step side by side in vector lanes, and a lane whose item ends
/// takes the next. An item's bits do not depend on its lane, its neighbours or the thread count.
/// `step` may read any array but must write only the state, since idle lanes repeat steps on copies.
/// A Device, Queue or `host()` and then a label may come first. On a GPU it does not wait.
WEFT_DETAIL_LAUNCH((detail::RangeLike Items, class Start, class Step, class Finish), void, for_lanes, (),
                   (Start && start, Step&& step, Finish&& finish),
                   detail::launch_lanes(plan, start, step, finish))

}  // namespace weft

#undef WEFT_LANE_LOOP
