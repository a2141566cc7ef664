// The checked back end. One thread runs every item in turn, and what each touched is reviewed when it ends.
// A light launch, in which only bounds and devices are checked, runs on all threads.
#pragma once

// The hooks come first, as they must be known before any tile is used.
#include "hooks.hpp"

#include "../cpu/backend.hpp"
#include "../serial/scheduler.hpp"
#include "launch/phases.hpp"
#include "teams/teams.hpp"

namespace weft::detail::checked {

template <class Body, int Rank>
AnyBox space_of(const Box<Rank>& box, const Body& body) {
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
[[gnu::noinline, gnu::flatten]] bool run_with(Body& body, CheckedBlock& block, const Box<Rank>& box,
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
bool run_block(Body& body, CheckedBlock& block, const Box<Rank>& box, const Use& use,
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

// Calls use(position, value) for each team, where value() calls the kernel.
template <int Rank, class Body, class Use>
void run_teams(Launch& launch, const Box<Rank>& box, Body& body, const Use& use) {
  const auto team = [&](Index position, void* /*scratch*/) {
    const Extents<Rank> at = box.indices_at(position);
    if constexpr (std::is_copy_constructible_v<Body> && CallingAt<Body, Rank>::changes_itself()) {
      if (watched_bits == Reference::counted)
        return use(position, [&, own = body]() mutable { return call_at(own, at); });
    }
    use(position, [&] { return call_at(body, at); });
  };
  run_groups(launch, space_of(box, body), captures_of(body), team_sizes,
             static_cast<std::size_t>(request_in(body).scratch_room()),
             call_erased<decltype(team), Index, void*>, &team);
}

// The same for the host and the devices: the checks ask the launch where it runs.
struct Launches {
  template <int Rank, class Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    const auto run = [&](CheckedBlock& block) {
      run_block(
          body, block, box, [](int /*k*/, const auto& call) { call(); },
          std::make_integer_sequence<int, Rank>{});
    };
    run_items(launch, space_of(box, body), block_size / 8, captures_of(body),
              call_erased<decltype(run), CheckedBlock&>, &run);
  }

  template <int Rank, RunsInTeams Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    run_teams(launch, box, body, [](Index /*position*/, auto&& call) { call(); });
  }

  template <class T, int Rank, class Op, RunsInTeams Body>
  static T reduce(Launch& launch, const Box<Rank>& box, Op& op, Body& body) {
    const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(box.size());
    cpu::Workspace of_teams(bytes);
    T* const values = static_cast<T*>(__builtin_memset(of_teams.data(), 0, bytes));
    Index done = 0;
    run_teams(launch, box, body, [&](Index position, auto&& call) {
      values[position] = static_cast<T>(call());
      if (__atomic_add_fetch(&done, 1, __ATOMIC_RELAXED) == box.size())
        check_operator(values, box.size(), op, true);
    });
    return done >= box.size() ? cpu::finish_tree(values, box.size(), cpu::Level::values, op) : values[0];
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
    const auto run = [&](CheckedBlock& block) {
      cpu::Workspace of_items(sizeof(T) * static_cast<std::size_t>(block.count()));
      T* const values = static_cast<T*>(of_items.data());
      const auto store = [&](int k, const auto& call) {
        values[k] = static_cast<T>(call());
        block.note_value(values + k, sizeof(T));
      };
      if (!run_block(body, block, box, store, std::make_integer_sequence<int, Rank>{})) return;
      check_operator(values, block.count(), op, true);
      results[block.first() / block_size] = cpu::finish_tree(values, block.count(), cpu::Level::values, op);
    };
    const bool whole = run_items(launch, space_of(box, body), block_size, captures_of(body),
                                 call_erased<decltype(run), CheckedBlock&>, &run);
    // After a fault some results are missing. The value returned then does not matter, as the caller throws.
    return whole ? cpu::finish_tree(results, blocks, cpu::Level::values, op) : results[0];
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
  using Teams = checked::Teams;
  static constexpr const char* name = "checked";
  // The host's `reduce` serves the devices too, so that reports name the kernel's own indices.
  static constexpr bool reduces_as_host = true;
  static constexpr bool watches_reach = true;

  static void record_fault(const Fault& fault) { record_host_fault(fault); }
};

}  // namespace weft::detail::checked
