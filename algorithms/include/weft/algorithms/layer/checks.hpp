// What the families ask of a back end that checks programs.
#pragma once

#include <weft/core/contract/access_hooks.hpp>
#include <weft/core/index.hpp>

namespace weft::detail {

// Whether the back end checks what kernels do with a type. Only then may the rest be called.
template <class T>
inline constexpr bool is_checked = AccessHooks<T>::present;

// In a kernel: reports an operator that is not associative on these values.
template <class T, class Op>
void try_associativity(T* values, int count, Op& op) {
  AccessHooks<T>::check_operator(values, count, op, false);
}

// In a kernel: reports a comparison of positions that is no strict weak order on `count` of them.
template <class Keys, class Before>
void try_order(Index first, Index stride, int count, const Before& before) {
  AccessHooks<Keys>::check_order(first, stride, count, before);
}

}  // namespace weft::detail
