// The second pass of a norm of doubles, whose squares may have overflowed, or lost bits to underflow. A power
// of two brings them into range exactly.
#pragma once

#include <weft/algorithms/reductions/forms.hpp>
#include <weft/core/values/float_mode.hpp>

namespace weft::detail::expressions {

template <class Reducer>
inline constexpr bool may_need_scale = false;
template <class T>
inline constexpr bool may_need_scale<Norm<T>> = std::is_same_v<Component<T>, double>;
template <class Numbers, class... Reducers>
inline constexpr bool may_need_scale<Several<Numbers, Reducers...>> = (may_need_scale<Reducers> || ...);

// Lets the first pass overflow, also where that would trap.
template <class Reducer>
using FirstPassMode = std::conditional_t<may_need_scale<Reducer>, OverflowAllowed, int>;

// These take the root that the first pass found.
struct NeedsScale {
  WEFT_INLINE bool operator()(double root) const {
    return (root < 0x1p-480) | (root > 0x1p511) | weft::isinf(root);
  }
};

WEFT_INLINE double scale_for(double root) { return root < 1 ? 0x1p600 : 0x1p-600; }

struct ScaledSquare {
  template <class T>
  WEFT_INLINE double operator()(const T& value, double root) const {
    return squared_magnitude(value, scale_for(root));
  }
};

struct ScaledRoot {
  WEFT_INLINE double operator()(double root, double squares) const {
    return NeedsScale{}(root) ? weft::sqrt(squares) / scale_for(root) : root;
  }
};

template <class Where, class Source>
void rescale_norm(const char* operation, Where device, const Source& source, double& root) {
  if (!NeedsScale{}(root)) return;
  const auto squares = make_call(ScaledSquare{}, source, root);
  root = ScaledRoot{}(root, reduce_to_value<Sum<double>>(operation, device, squares));
}

// For roots in a plain array, along an axis if there is one. Where the host cannot look at them without
// waiting, the second pass always runs, but reads only the lines that need it.
template <class Where, class Source, class Roots, class... Along>
void rescale_norms(const char* operation, Where device, const Source& source, const Roots& roots,
                   Along... axis) {
  if (is_done_on_return(device) &&
      !reduce_to_value<AnyOf<bool>>(operation, device, make_call(NeedsScale{}, roots)))
    return;
  const auto of_line = [&] {
    if constexpr (sizeof...(Along) == 1 && Source::rank > 1) {
      return weft::expand_dims(roots, axis...);
    } else {
      return roots;
    }
  }();
  const auto squares =
      make_call(Choose{}, make_call(NeedsScale{}, of_line),
                make_call(Custom<ScaledSquare>{}, from_zero(operation, source), of_line), 0.0);
  const Array<double, Roots::rank> sums(device, uninitialized, "partial results", roots.extents());
  reduce_to_array<Sum<double>>(operation, device, squares, axis..., sums);
  assign_as<Where>(operation, roots, make_call(ScaledRoot{}, roots, sums));
}

}  // namespace weft::detail::expressions
