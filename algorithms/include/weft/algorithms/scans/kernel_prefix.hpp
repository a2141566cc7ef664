// The Prefix of `weft::scan`, whose values come from one kernel and whose results go to another.
#pragma once

#include <weft/algorithms/layer/plans.hpp>
#include <weft/algorithms/scans/prefix.hpp>

namespace weft::detail {

template <class T, class Kernel>
struct ReadKernel {
  using Parameter = typename IndexFor<Kernel, 1, 0>::type;
  mutable Kernel kernel;
  Index begin;

  WEFT_CALLS_ANY_CODE
  WEFT_FLATTEN WEFT_INLINE T operator()(Index i) const {
    require_wide_enough<Kernel, T, decltype(kernel(Parameter{}))>();
    return converted<T>(kernel(static_cast<Parameter>(begin + i)));
  }
};

template <class T, class Kernel>
struct WriteKernel {
  using Parameter = IndexAt<Kernel, 0, Index, T&>;
  mutable Kernel kernel;
  Index begin;

  WEFT_CALLS_ANY_CODE
  WEFT_FLATTEN WEFT_INLINE void operator()(Index i, T before) const {
    kernel(static_cast<Parameter>(begin + i), before);
  }
};

template <class T, class Value, class Use, class Op>
using KernelPrefix = Prefix<true, T, ReadKernel<T, Value>, WriteKernel<T, Use>, Op>;

}  // namespace weft::detail
