// Quantiles of arrays and expressions, by selection: two neighbours of the sorted order are found, and
// interpolated.
#pragma once

#include <cstdio>
#include <weft/algorithms/quantiles/host/pick.hpp>
#include <weft/algorithms/reductions/forms.hpp>
#include <weft/core/error.hpp>

namespace weft {

namespace detail::quantiles {

using namespace expressions;

template <class T>
using ResultOf = StoredAs<Fractional<T>>;

[[noreturn]] inline void reject_fraction(double q, Operands operands) {
  char text[32];
  std::snprintf(text, sizeof text, "%.15g", q);
  throw Error("quantile of " + operands.describe() + ": q is " + text +
              ". Give a fraction from 0 to 1, such as 0.5 for the median.");
}

template <class T, class Real>
struct Interpolate {
  Array<const Picked> picked;
  Array<Real> results;
  double fraction;

  WEFT_INLINE void operator()(Index line) const {
    const Picked keys = picked(line);
    const bool has_nan = std::is_floating_point_v<T> && keys.greatest == Keys<T>::last;
    const auto low = static_cast<double>(Keys<T>::value(has_nan ? keys.greatest : keys.wanted));
    const bool is_exact = has_nan || fraction == 0 || keys.next == keys.wanted;
    results(line) =
        static_cast<Real>(is_exact ? low : between(low, static_cast<double>(Keys<T>::value(keys.next))));
  }

  // From the nearer end, as NumPy does. Huge and infinite ends have no distance to take.
  WEFT_INLINE double between(double low, double high) const {
    if (weft::abs(low) > 0x1p1022 || weft::abs(high) > 0x1p1022)
      return weft::fma(high, fraction, low * (1 - fraction));
    return fraction < 0.5 ? weft::fma(high - low, fraction, low) : weft::fma(low - high, 1 - fraction, high);
  }
};

// The memory of an array without gaps, as its numbers.
template <class Number, class A, int Rank>
Array<Number, Rank> numbers_of(const A& array, const Extents<Rank>& extents) {
  return Hold(array).template array<Array<Number, Rank>>(reinterpret_cast<Number*>(array.data()), extents,
                                                         dense_strides<RowMajor>(extents));
}

// Fills a new array with the results along an axis, or of all elements for -1.
template <class Where, class Source, class Results>
void find_quantiles(Where device, const Source& source, double q, int axis, const Results& results) {
  using Value = StoredAs<ValueOf<Source>>;
  using T = Component<Value>;
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8 && !is_complex<Value>,
                "quantile takes integers, floats or doubles, or a weft::Vec of them.");
  const auto& from = as_expression(source);
  const Domain domain = broadcast("quantile", from.arrays());
  if (weft::isnan(q) || q < 0 || q > 1) reject_fraction(q, from.arrays());
  Extents<3> extents{1, 1, Index{sizeof(Value) / sizeof(T)}};
  for (int k = 0; k < domain.rank; ++k)
    extents[axis < 0 || k == axis ? 1 : k < axis ? 0 : 2] *= domain.extents[k];
  if (extents[1] == 0) reject_empty("quantile", from.arrays());
  if (results.empty()) return;

  Lines<T> lines;
  if constexpr (AnyOrigin<Source>) {
    const bool in_order = axis < 0 || Source::rank == 1 || !std::is_same_v<typename Source::layout, ColMajor>;
    if (in_order && source.is_contiguous()) lines.values = numbers_of<const T>(base_of(source), extents);
    note_inputs("quantile", from);
  }
  if (lines.values.empty()) {
    const auto copied =
        new_result<Value, Source::rank, has_origin<Source>>(device, "quantile's values", domain);
    assign_as<Where>("quantile", copied, from);
    lines.values = numbers_of<const T>(base_of(copied), extents);
  }
  const Index count = extents[0] * extents[2];
  const double position = static_cast<double>(extents[1] - 1) * q;
  lines.place = static_cast<Index>(position);
  lines.picked = Array<Picked>(device, uninitialized, "quantile's keys", count);
  with_version(device, [&](auto version) { pick(version, lines); });
  using Real = Component<typename Results::value_type>;
  launch_each(device, "quantile", count,
              Interpolate<T, Real>{lines.picked, numbers_of<Real>(base_of(results), Extents{count}),
                                   position - static_cast<double>(lines.place)});
}

template <class Where, class Source>
auto of_all(Where device, const Source& source, double q) {
  Array<ResultOf<ValueOf<Source>>> result(device, uninitialized, "quantile", 1);
  find_quantiles(device, source, q, -1, result);
  return result;
}

}  // namespace detail::quantiles

/// The value at the position q (n - 1) of the sorted elements, interpolated linearly: NumPy's default. It is
/// a double for integers, and NaN if there is one. A Vec's components are taken one by one. The input is left
/// alone. Waits, and throws if there are no elements or q is outside [0, 1].
template <class Where = Device, detail::expressions::ArrayOrExpression Source>
auto quantile(const Source& source, double q) {
  const Where device = detail::device_for<Where>("quantile", source);
  return weft::to_vector(detail::quantiles::of_all(device, source, q))[0];
}

/// The other three forms of a reduction, which do not wait on a GPU.
template <class Where = Device, detail::expressions::ArrayOrExpression Source, detail::AnyOrigin Out>
void quantile(const Source& source, double q, const Out& out) {
  using namespace detail::quantiles;
  const Where device = detail::device_for<Where>("quantile", source, out);
  const auto& target = one_element("quantile", as_expression(source), out);
  assign_as<Where>("quantile", target,
                   make_call(Narrow<typename Out::value_type>{}, of_all(device, source, q)));
}

template <class Where = Device, detail::expressions::ArrayOrExpression Source>
auto quantile(const Source& source, double q, Axis axis) {
  using namespace detail::quantiles;
  constexpr bool keeps_axes = Source::rank > 1;
  const Where device = detail::device_for<Where>("quantile", source);
  const auto& from = as_expression(source);
  const int along = checked_axis("quantile", axis, Source::rank, from.arrays());
  auto results = detail::new_result<ResultOf<ValueOf<Source>>, (keeps_axes ? Source::rank - 1 : 1),
                                    (keeps_axes && detail::has_origin<Source>)>(
      device, "quantile", without_axis(broadcast("quantile", from.arrays()), along));
  find_quantiles(device, source, q, along, results);
  return results;
}

template <class Where = Device, detail::expressions::ArrayOrExpression Source, detail::AnyOrigin Out>
void quantile(const Source& source, double q, Axis axis, const Out& out) {
  using namespace detail::quantiles;
  detail::device_for<Where>("quantile", source, out);
  const auto results = weft::quantile<Where>(source, q, axis);
  output_along("quantile", as_expression(source), detail::Operand(results), out);
  assign_as<Where>("quantile", detail::base_of(out),
                   make_call(Narrow<typename Out::value_type>{}, detail::base_of(results)));
}
WEFT_DETAIL_PLACE_FIRST(quantile)

}  // namespace weft
