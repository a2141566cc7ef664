// What a back end provides to the headers. Its run-time half (devices, memory, copies, queues and events) is
// the Driver in <weft/runtime/driver.hpp>. docs/maintainers/architecture.md explains both.
#pragma once

#include <concepts>
#include <weft/core/launch/launch_state.hpp>
#include <weft/core/launch/ranges/box_table.hpp>

namespace weft::detail {

// The sizes of a group, and the position of one item in it. The last axis runs fastest.
template <int... Sizes>
struct GroupShape {
  static constexpr int rank = sizeof...(Sizes);
  static constexpr int size = (1 * ... * Sizes);
  static constexpr int width = Extents<rank>{{Sizes...}}.values[rank - 1];  // of a row

  WEFT_INLINE static constexpr int extent(int axis) {
    constexpr int sizes[] = {Sizes...};
    return sizes[axis];
  }

  struct Position {
    int local[sizeof...(Sizes)];
    int flat;
  };

  WEFT_INLINE static constexpr Position position_of(int flat) {
    Position at{{}, flat};
    auto rest = static_cast<unsigned>(flat);
    for (int axis = rank - 1; axis > 0; --axis) {
      at.local[axis] = static_cast<int>(rest % static_cast<unsigned>(extent(axis)));
      rest /= static_cast<unsigned>(extent(axis));
    }
    at.local[0] = static_cast<int>(rest);
    return at;
  }
};

// Group collectives and `reduce` combine values in rows of this many, on every back end and vector width.
inline constexpr int row_lanes = 32;

// The most run-time scratch that a group may ask for on the host.
inline constexpr std::size_t host_scratch_limit = std::size_t{16} << 20;

enum class AtomicOperation { add, min, max, bit_and, bit_or, bit_xor, exchange };

// Whether an atomic minimum or maximum replaces `old` by `value`. NaN wins.
template <AtomicOperation Operation, class T>
WEFT_INLINE bool displaces(T value, T old) {
  if constexpr (std::is_floating_point_v<T>) {
    if (value != value) return old == old;
  }
  return Operation == AtomicOperation::min ? value < old : value > old;
}

template <class B>
concept BackendContract =
    requires(Launch& launch, const Box<1>& box, void (*body)(Index), void (*group)(const Extents<1>&, void*),
             void (*item)(GroupShape<4>::Position), void (*counted)(GroupShape<4>::Position, Index),
             int (*single)(), int& word, const Fault& fault) {
      // Which back end runs launches on the host; itself, where the host is the one device.
      typename B::HostBackend;
      { B::name } -> std::convertible_to<const char*>;

      // Runs body(indices...) for every point of a non-empty box.
      B::for_each(launch, box, body);
      // Runs group(index, scratch) for every point of a non-empty box of groups, with that many bytes of
      // scratch, aligned to 16.
      B::template for_groups<GroupShape<4>>(launch, box, std::size_t{0}, group);

      // With a barrier before and after: runs `item` for every position, `counted` for every k below a count
      // at position k modulo the size, or `single` once, handing its value to all.
      B::template phase<GroupShape<4>>(item);
      B::template phase<GroupShape<4>>(Index{9}, counted);
      { B::template once<GroupShape<4>>(single) } -> std::same_as<int>;
      // How many per-item values one thread holds for a group of a size, and which is an item's.
      { B::slots(4) } -> std::same_as<int>;
      { B::slot(0) } -> std::same_as<int>;

      // Atomics return the old value. `group_atomic_add` need be atomic within the group alone.
      B::template atomic_update<AtomicOperation::add>(word, 1);
      B::atomic_compare_exchange(word, 0, 1);
      B::atomic_load(word);
      B::atomic_store(word, 1);
      B::group_atomic_add(word, 1);

      B::record_fault(fault);
    };

// All else is optional. The group collectives are in collectives.hpp, and the access hooks in
// access_hooks.hpp.

// A host may have a loop of its own for `reduce`, which returns the combination of a non-empty box's values
// in the order of reduce_tree.hpp. Without it, and on devices, `reduce` is written on groups.
template <class B>
concept HasReduce = requires(Launch& launch, const Box<1>& box, int (*op)(int, int), int (*body)(Index)) {
  B::template reduce<int>(launch, box, op, body);
};

// A back end whose devices run on the calling thread may use that loop for them too.
template <class B>
concept ReducesAsHost = B::reduces_as_host;

// A host may compute the lanes of a pack together, with `for_packs(launch, box, body)` and
// `reduce_packs(launch, box, op, body)`. The body is a PackKernel. Without them a pack has one lane, as on a
// GPU, and its launches are those of items.
template <class B>
concept HasPacks = B::has_packs;

// Such a host keeps here how many lanes of the running pack lie past the range's end.
extern constinit thread_local int idle_lanes;
inline int count_idle_lanes() { return idle_lanes; }  // nvcc lets no kernel's function name the variable
// And here the launch whose packs this thread is computing, if any.
extern constinit thread_local const Launch* launch_in_packs;
[[gnu::cold]] void reject_atomic_without_pack() noexcept;
inline void check_outside_packs() {
  if (launch_in_packs != nullptr) [[unlikely]]
    reject_atomic_without_pack();
}

// A host may run part of a launch on the calling thread, with `for_each_in(begin, extent, box, body)` and, if
// it has packs, `for_packs_in`. Without that, a chain's launches run one by one.
template <class B>
concept RunsParts = B::runs_parts;

// A host with its own `reduce` may take Boxes wherever its launches of items and packs take a Box. Without
// that, and on devices, a launch over a list has rank 1, and each item looks up its box.
template <class B>
concept WalksBoxes = B::walks_boxes;

// A back end that names items in its reports learns here in which order a body's kernel takes its indices.
// For such a launch of rank 1, `write(body, position, indices)` gives the kernel's own, and returns their
// count.
template <class Body>
struct OrderIn : std::type_identity<RowMajor> {};
template <class Body>
struct ItemNames {
  static constexpr int (*write)(const void*, Index, Index*) = nullptr;
};

// A back end may verify the reach of a chain instead; see `Launch::watching_chain`.
template <class B>
concept WatchesReach = B::watches_reach;

// A back end may take a launch's BlockHints, as a last argument of `for_each` and `for_groups`.
template <class B>
concept TakesHints = B::takes_hints;

// It may have `atomic_peek(source)`, an `atomic_load` that orders nothing else.
template <class B>
concept HasPeek = requires(const int& word) { B::atomic_peek(word); };

// Says that code which stands on core may use what it has tuned for the hardware: for a host the processor's
// vector instructions, and for devices the libraries of CUDA or HIP. Without it, only launches are used.
template <class B>
concept IsTuned = B::is_tuned;

}  // namespace weft::detail
