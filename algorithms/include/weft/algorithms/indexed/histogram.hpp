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
template <detail::expressions::ArrayOrExpression Source, detail::Arithmetic Low, detail::Arithmetic High>
Array<Index> histogram(const Source& values, Index bins, Low low, High high) {
  using namespace detail::expressions;
  using T = ValueOf<Source>;
  using Node = typename Term<Source>::Node;
  static_assert(std::is_arithmetic_v<T>,
                "histogram counts real numbers. weft::map can turn elements into them.");
  constexpr bool exact = std::is_integral_v<T> && std::is_integral_v<Low> && std::is_integral_v<High>;
  const auto& source = as_expression(values);
  const Space space = broadcast("histogram", source.operands, Node::operands, Origins::allowed);
  const Bins edges = [&] {
    using Limits = std::numeric_limits<T>;
    if constexpr (exact) {
      return Bins(source.operands[0], bins, low, high, Limits::min(), Limits::max());
    } else {
      return Bins(source.operands[0], bins, static_cast<double>(low), static_cast<double>(high));
    }
  }();
  const Device device = detail::device_for("histogram", source);
  Histogram<Node, exact> work{source.node, EmptyWalk{space}, edges, Array<Index>(device, "histogram", bins)};
  const Index size = space.size();
  if (size == 0) return work.counts;
  check_inputs<Node>("histogram", source.operands);
  work.walk.set(0, source.operands, Node::operands);
  work.walk.simplify(whole_operand(space, source.operands, Node::operands));

  detail::with_kept_version(device, [=](auto version) { count_bins<Source::rank>(version, work, size); });
  return work.counts;
}

/// The same, replacing the contents of an array of `bins` elements.
template <detail::expressions::ArrayOrExpression Source, detail::Arithmetic Low, detail::Arithmetic High,
          class T, class Layout>
void histogram(const Source& values, Index bins, Low low, High high, const Array<T, 1, Layout>& counts) {
  using namespace detail::expressions;
  const auto& source = as_expression(values);
  check_output("histogram", operand_of(counts), Space{1, {bins, 1, 1, 1, 1, 1}}, source.operands,
               Term<Source>::Node::operands);
  detail::device_for("histogram", source, counts);
  assign_as("histogram", counts, make_call(Narrow<T>{}, weft::histogram(source, bins, low, high)));
}
WEFT_DETAIL_ON_QUEUE(histogram)

}  // namespace weft
