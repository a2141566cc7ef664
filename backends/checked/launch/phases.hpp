// The phases of a group, each behind a call that the checks surround.
#pragma once

#include <new>

#include "run.hpp"

namespace weft::detail::checked {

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

}  // namespace weft::detail::checked
