// The least that a back end must provide, as plain loops on the calling thread. It has none of the optional
// parts of the contract, so `reduce`, the collectives and the algorithms run in their portable versions.
#pragma once

#include <vector>
#include <weft/core/contract/contract.hpp>
#include <weft/core/contract/link_guard.hpp>

WEFT_DETAIL_NEEDS_BACKEND(minimal)

namespace weft::detail {

struct Backend {
  using HostBackend = Backend;
  static constexpr const char* name = "minimal";

  // Launches. `Running` tells core whose items this thread runs, so that a failed assertion finds its launch.

  template <int Rank, class Body>
  static void for_each(Launch& launch, const Box<Rank>& box, Body& body) {
    const Launch::Running running(&launch);
    for (Index position = 0; position < box.size(); ++position) call_at(body, box.indices_at(position));
  }

  template <class Shape, int Rank, class Body>
  static void for_groups(Launch& launch, const Box<Rank>& groups, std::size_t scratch_bytes, Body& body) {
    struct alignas(16) Word {
      unsigned char bytes[16];
    };
    std::vector<Word> scratch((scratch_bytes + 15) / 16);
    const Launch::Running running(&launch);
    for (Index position = 0; position < groups.size(); ++position)
      body(groups.indices_at(position), scratch.data());
  }

  // Groups. One thread runs all of a group's items, so it holds a value for each, and the end of a loop is a
  // barrier.

  static constexpr int slots(int group_size) { return group_size; }
  static constexpr int slot(int flat) { return flat; }

  template <class Shape, class Body>
  static void phase(const Body& body) {
    for (int flat = 0; flat < Shape::size; ++flat) body(Shape::position_of(flat));
  }

  template <class Shape, class Body>
  static void phase(Index count, const Body& body) {
    for (Index k = 0; k < count; ++k) body(Shape::position_of(static_cast<int>(k % Shape::size)), k);
  }

  template <class Shape, class Body>
  static auto once(Body&& body) {
    return body();
  }

  // Atomics. They are real ones, since other threads of the program may be running launches too.

  template <class T>
  static T atomic_compare_exchange(T& target, T expected, T desired) {
    __atomic_compare_exchange(&target, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
  }

  template <class T>
  static T atomic_load(const T& source) {
    T value;
    __atomic_load(&source, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  template <class T>
  static void atomic_store(T& target, T value) {
    __atomic_store(&target, &value, __ATOMIC_RELEASE);
  }

  template <AtomicOperation Operation, class T>
  static T atomic_update(T& target, T value) {
    T old = atomic_load(target);
    for (;;) {
      T updated = after<Operation>(old, value);
      if (__atomic_compare_exchange(&target, &old, &updated, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return old;
    }
  }

  template <class T>
  static T group_atomic_add(T& target, T value) {
    return atomic_update<AtomicOperation::add>(target, value);
  }

  static void record_fault(const Fault& fault) { record_host_fault(fault); }

 private:
  // What an atomic leaves in place of `old`.
  template <AtomicOperation Operation, class T>
  static T after(T old, T value) {
    using enum AtomicOperation;
    if constexpr (Operation == min || Operation == max) {
      return displaces<Operation>(value, old) ? value : old;
    } else if constexpr (Operation == exchange) {
      return value;
    } else if constexpr (std::is_floating_point_v<T>) {
      return old + value;
    } else {
      const auto a = static_cast<std::make_unsigned_t<T>>(old);  // so that a sum wraps around
      const auto b = static_cast<std::make_unsigned_t<T>>(value);
      return static_cast<T>(Operation == add       ? a + b
                            : Operation == bit_and ? a & b
                            : Operation == bit_or  ? a | b
                                                   : a ^ b);
    }
  }
};

}  // namespace weft::detail
