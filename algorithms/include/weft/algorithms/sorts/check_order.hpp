// Lets a back end that checks programs try a comparison on the keys.
#pragma once

#include <weft/algorithms/sequences/sequence.hpp>
#include <weft/algorithms/sorts/order.hpp>

namespace weft::detail {

// An item takes `count` keys from its own on.
template <class Keys, class Before>
struct TryOrder {
  Keys keys;
  Before before;
  Index stride;
  int count;

  void operator()(Index first) const {
    try_order<Keys>(first, stride, count, [&](Index i, Index j) { return before(keys(i), keys(j)); });
  }
};

// Keys from all over show the gross faults, and neighbours in a sorted sequence those of a tolerance.
enum class KeysToTry : bool { spread, neighbours };

template <class Where, class Keys, class Before>
void check_order([[maybe_unused]] const char* operation, [[maybe_unused]] const Where& device,
                 [[maybe_unused]] const Keys& keys, [[maybe_unused]] const Before& before,
                 [[maybe_unused]] KeysToTry which) {
  constexpr bool is_known = Arithmetic<typename Keys::value_type> &&
                            (std::is_same_v<Before, NanLast<Less>> ||
                             std::is_same_v<Before, NanLast<Greater>> || std::is_same_v<Before, TotalOrder>);
  if constexpr (is_checked<Keys> && !is_known) {
    const bool spread = which == KeysToTry::spread;
    const Index count = weft::min(keys.size(), spread ? 16 : 3);
    if (count == 0) return;
    const Index stride = spread ? keys.size() / count : 1;
    detail::launch_each(device, operation, spread ? weft::min(stride, 8) : keys.size() - count + 1,
                        TryOrder<Keys, Before>{keys, before, stride, static_cast<int>(count)});
  }
}

}  // namespace weft::detail
