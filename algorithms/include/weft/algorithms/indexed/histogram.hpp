// histogram. Each part of the input is counted in a small table of its own, which is then added to the
// result.
#pragma once

#include <limits>
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/expressions/conversion.hpp>
#include <weft/algorithms/indexed/gpu/count_bins.hpp>
#include <weft/algorithms/indexed/host/count_bins.hpp>

namespace weft {

/// How many elements fall in each of `bins` equal parts of [low, high). The rest, and NaN, are ignored.
/// Integers between integer ends are binned exactly, and all else in double precision.
template <class Where = Device, detail::expressions::ArrayOrExpression Source, detail::Arithmetic Low,
          detail::Arithmetic High>
Array<Index> histogram(const Source& values, Index bins, Low low, High high) {
  using namespace detail::expressions;
  using T = ValueOf<Source>;
  using Node = typename Term<Source>::Node;
  static_assert(std::is_arithmetic_v<T>,
                "histogram counts real numbers. weft::map can turn elements into them.");
  constexpr bool exact = std::is_integral_v<T> && std::is_integral_v<Low> && std::is_integral_v<High>;
  const auto& source = as_expression(values);
  const detail::Domain domain = broadcast("histogram", source.arrays());
  const Bins edges = [&] {
    using Limits = std::numeric_limits<T>;
    if constexpr (exact) {
      return Bins(source.operands[0], bins, low, high, Limits::min(), Limits::max());
    } else {
      return Bins(source.operands[0], bins, static_cast<double>(low), static_cast<double>(high));
    }
  }();
  const Where device = detail::device_for<Where>("histogram", source);
  Histogram<Node, exact> work{source.node, EmptyWalk{domain}, edges, Array<Index>(device, "histogram", bins)};
  const Index size = domain.size();
  if (size == 0) return work.counts;
  note_inputs("histogram", source);
  work.walk.set(0, source.arrays());
  work.walk.simplify(whole_operand(domain, source.arrays()));

  detail::with_kept_version(device, [=](auto version) { count_bins<Source::rank>(version, work, size); });
  return work.counts;
}

/// The same, replacing the contents of an array of `bins` elements, whatever its origin.
template <class Where = Device, detail::expressions::ArrayOrExpression Source, detail::Arithmetic Low,
          detail::Arithmetic High, detail::AnyOrigin Out>
void histogram(const Source& values, Index bins, Low low, High high, const Out& out) {
  using namespace detail::expressions;
  static_assert(Out::rank == 1, "A histogram's counts have rank 1.");
  const auto& source = as_expression(values);
  const auto& counts = detail::base_of(out);
  check_output("histogram", detail::view_of(counts), detail::Domain{1, {}, {bins}}, source.arrays());
  detail::device_for("histogram", source, counts);
  assign_as<Where>(
      "histogram", counts,
      make_call(Narrow<typename Out::value_type>{}, weft::histogram<Where>(source, bins, low, high)));
}
WEFT_DETAIL_PLACE_FIRST(histogram)

}  // namespace weft
