// Groups on a CPU. One thread runs a whole group, so a phase is a loop over its items and needs no barrier.
#pragma once

#include <weft/core/contract/contract.hpp>

#include "escape.hpp"

namespace weft::detail::cpu {

struct Phases {
  static constexpr int slots(int group_size) { return group_size; }
  static constexpr int slot(int flat) { return flat; }

  template <class Shape, class Body>
  [[gnu::always_inline]] static void phase(const Body& body) {
    nest<Shape, 0>(body, 0);
  }

  // Whole rounds have a constant length, which spares them a scalar remainder.
  template <class Shape, class Body>
  [[gnu::always_inline]] static void phase(Index count, const Body& body) {
    if constexpr (Shape::size == 1) {
      for (Index k = 0; k < count; ++k) body(typename Shape::Position{}, k);
    } else {
      Index first = 0;
      for (; first + Shape::size <= count; first += Shape::size) round<Shape>(body, first, Shape::size);
      if (first < count) round<Shape>(body, first, static_cast<int>(count - first));
    }
  }

  template <class Shape, class Body>
  [[gnu::always_inline, gnu::flatten]] static auto once(Body&& body) {
    return body();
  }

 private:
  template <class Shape, int Axis, class Body, class... Outer>
  [[gnu::always_inline]] static void nest(const Body& body, int flat, Outer... outer) {
    constexpr int size = Shape::extent(Axis);
    if constexpr (Axis + 1 == Shape::rank) {
      [[maybe_unused]] constexpr int width = size >= 32 ? 32 : 1 << (31 - __builtin_clz(size));
      WideSteps<size> steps;
      const auto item = [&](int local) __attribute__((always_inline)) {
        steps.mark(local);
        body(typename Shape::Position{{outer..., local}, flat * size + local});
      };
      Escape escape;
      WEFT_ACROSS_LANES(width)
      for (int local = 0; local < size; ++local) escape.call(item, local);
      escape.pass_on();
      steps.end();
    } else {
      for (int local = 0; local < size; ++local)
        nest<Shape, Axis + 1>(body, flat * size + local, outer..., local);
    }
  }

  template <class Shape, class Body>
  [[gnu::always_inline]] static void round(const Body& body, Index first, int items) {
    WEFT_INDEPENDENT
    for (int flat = 0; flat < items; ++flat) body(Shape::position_of(flat), first + flat);
  }
};

}  // namespace weft::detail::cpu
