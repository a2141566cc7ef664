// The checked back end. One thread runs every item in turn, and what each touched is reviewed when it ends.
// A light launch, in which only bounds and devices are checked, runs on all threads.
#pragma once

// The hooks come first, as they must be known before any tile is used.
#include "hooks.hpp"

#include <new>

#include "../cpu/backend.hpp"
#include "../serial/scheduler.hpp"
#include "launch/run.hpp"

namespace weft::detail::checked {

template <class Body, int Rank>
Space space_of(const Box<Rank>& box, const Body& body) {
  return {Rank,
          box.begin.values,
          box.extent.values,
          std::is_same_v<typename OrderIn<Body>::type, ColMajor>,
          ItemNames<Body>::write,
          __builtin_addressof(body)};
}

template <class Body>
Captures captures_of(const Body& body) {
  return {__builtin_addressof(body), std::is_empty_v<Body> ? 0 : sizeof(Body)};
}

// Calls use(k, value) for each item of a block, where value() calls the kernel. False if a fault cut that
// short.
template <int Rank, class Body, class Use>
[[gnu::noinline, gnu::flatten]] bool run_with(Body& body, Block& block, const Box<Rank>& box,
                                              const Use& use) {
  Extents<Rank> at = box.indices_at(block.first());
  const Index row_end = box.begin[Rank - 1] + box.extent[Rank - 1];
  int last = 0;
  return block.run([&](int k) {
    at[Rank - 1] += k - last;
    last = k;
    if (Rank > 1 && (at[Rank - 1] >= row_end || at[Rank - 1] < box.begin[Rank - 1]))
      at = box.indices_at(block.first() + k);
    use(k, [&]() -> decltype(auto) { return call_at(body, at); });
  });
}

// The same, on a copy of a kernel that changes itself if other threads run it too.
template <int Rank, class Body, class Use, int... Axes>
bool run_block(Body& body, Block& block, const Box<Rank>& box, const Use& use,
               std::integer_sequence<int, Axes...> /*axes*/) {
  if constexpr (std::is_copy_constructible_v<Body> &&
                changes_itself<Body, typename IndexFor<Body, Rank, Axes>::type...>()) {
    if (block.has_company()) {
      Body own = body;
      return run_with(own, block, box, use);
    }
  }
  return run_with(body, block, box, use);
}

// The same for the host and the devices: the checks ask the launch where it runs.
struct Launches {
  template <int Rank, class Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    const auto run = [&](Block& block) {
      run_block(
          body, block, box, [](int /*k*/, const auto& call) { call(); },
          std::make_integer_sequence<int, Rank>{});
    };
    run_items(launch, space_of(box, body), block_size / 8, captures_of(body),
              call_erased<decltype(run), Block&>, &run);
  }

  template <class Shape, int Rank, class Body>
  static void for_groups(Launch& launch, const Box<Rank>& groups, std::size_t scratch_bytes, Body& body) {
    int sizes[static_cast<unsigned>(Rank)];
    for (int axis = 0; axis < Rank; ++axis) sizes[axis] = Shape::extent(axis);
    const auto group = [&](Index position, void* scratch) {
      if constexpr (std::is_copy_constructible_v<Body> && changes_itself<Body, Extents<Rank>, void*>()) {
        if (watched_bits == Reference::counted) return Body(body)(groups.indices_at(position), scratch);
      }
      body(groups.indices_at(position), scratch);
    };
    run_groups(launch, space_of(groups, body), captures_of(body), sizes, scratch_bytes,
               call_erased<decltype(group), Index, void*>, &group);
  }

  // Items run shuffled, but their values are stored in order and then combined in the usual tree.
  template <class T, int Rank, class Op, class Body>
  static T reduce(Launch& launch, const Box<Rank>& box, Op& op, Body& body) {
    const Index blocks = pieces_in(box.size(), block_size);
    cpu::Workspace of_blocks(sizeof(T) * static_cast<std::size_t>(blocks));
    T* const results = static_cast<T*>(of_blocks.data());
    __builtin_memset(of_blocks.data(), 0, sizeof(T));
    const auto run = [&](Block& block) {
      cpu::Workspace of_items(sizeof(T) * static_cast<std::size_t>(block.count()));
      T* const values = static_cast<T*>(of_items.data());
      const auto store = [&](int k, const auto& call) {
        values[k] = static_cast<T>(call());
        block.note_value(values + k, sizeof(T));
      };
      if (run_block(body, block, box, store, std::make_integer_sequence<int, Rank>{}))
        results[block.first() / block_size] = cpu::finish_tree(values, block.count(), cpu::Level::values, op);
    };
    const bool whole = run_items(launch, space_of(box, body), block_size, captures_of(body),
                                 call_erased<decltype(run), Block&>, &run);
    // After a fault some results are missing. The value returned then does not matter, as the caller throws.
    return whole ? cpu::finish_tree(results, blocks, cpu::Level::values, op) : results[0];
  }
};

struct Phases {
  static constexpr int slots(int group_size) { return group_size; }
  static constexpr int slot(int flat) { return flat; }

  template <class Shape, class Body>
  static void phase(const Body& body) {
    const auto item = [&](int flat) { body(Shape::position_of(flat)); };
    run_phase(Shape::size, call_erased<decltype(item), int>, &item);
  }

  // As on a GPU, an item does all of its share in one go, so it cannot race with itself.
  template <class Shape, class Body>
  static void phase(Index count, const Body& body) {
    const auto item = [&](int flat) {
      for (Index k = flat; k < count; k += Shape::size) body(Shape::position_of(flat), k);
    };
    const Index busy = count < 0 ? 0 : count < Shape::size ? count : Shape::size;
    run_phase(static_cast<int>(busy), call_erased<decltype(item), int>, &item);
  }

  template <class Shape, class Body>
  static auto once(Body&& body) {
    using Value = std::remove_cvref_t<decltype(body())>;
    if constexpr (std::is_void_v<Value>) {
      const auto single = [&](int /*flat*/) { body(); };
      run_once(call_erased<decltype(single), int>, &single, nullptr, 0);
    } else {
      struct Result {
        Result() {}  // NOLINT(modernize-use-equals-default): `value` is made later
        ~Result() {
          if (made) value.~Value();
        }
        union {
          Value value;
        };
        bool made = false;
      } result;
      const auto single = [&](int /*flat*/) {
        ::new (static_cast<void*>(__builtin_addressof(result.value))) Value(body());
        result.made = true;
      };
      run_once(call_erased<decltype(single), int>, &single, &result, sizeof result);
      return Value(static_cast<Value&&>(result.value));
    }
  }
};

// They stay real atomics, since other threads of the host may be running launches too.
struct Atomics {
  template <AtomicOperation Operation, class T>
  static T atomic_update(T& target, T value) {
    const AtomicScope scope(&target,
                            Operation == AtomicOperation::exchange ? AtomicUse::exchange : AtomicUse::update);
    return cpu::Atomics::atomic_update<Operation>(target, value);
  }
  template <class T>
  static T atomic_compare_exchange(T& target, T expected, T desired) {
    const AtomicScope scope(&target, AtomicUse::compare);
    return cpu::Atomics::atomic_compare_exchange(target, expected, desired);
  }
  template <class T>
  static T atomic_load(const T& source) {
    const AtomicScope scope(&source, AtomicUse::load);
    return cpu::Atomics::atomic_load(source);
  }
  template <class T>
  static void atomic_store(T& target, T value) {
    const T before = cpu::Atomics::atomic_load(target);
    const AtomicScope scope(&target, AtomicUse::store, __builtin_memcmp(&before, &value, sizeof value) != 0);
    cpu::Atomics::atomic_store(target, value);
  }
  template <class T>
  static T group_atomic_add(T& target, T value) {
    const AtomicScope scope(&target, AtomicUse::group_update);
    return cpu::Atomics::group_atomic_add(target, value);
  }
};

struct HostBackend : cpu::Backend<serial::Scheduler>, Launches {
  static constexpr const char* name = "checked";
  // Each lane of a pack is then an item, which is checked against the others and named in a report.
  static constexpr bool has_packs = false;
  static constexpr bool walks_boxes = false;
  using Launches::for_each;
  using Launches::for_groups;
  using Launches::reduce;
};

struct Backend : Launches, Phases, Atomics {
  using HostBackend = checked::HostBackend;
  static constexpr const char* name = "checked";
  // The host's `reduce` serves the devices too, so that reports name the kernel's own indices.
  static constexpr bool reduces_as_host = true;
  static constexpr bool watches_reach = true;

  static void record_fault(const Fault& fault) { record_host_fault(fault); }
};

}  // namespace weft::detail::checked
