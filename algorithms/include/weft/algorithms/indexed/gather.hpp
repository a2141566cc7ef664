// gather and scatter_add: elements, or whole rows, chosen by an array of indices along the first axis.
#pragma once

#include <weft/algorithms/indexed/host/gather_kernels.hpp>

namespace weft {

namespace detail::expressions {

// An input, or a copy of it if writing the output would change it.
template <class T, int Rank, class Layout>
Array<const T, Rank, Layout> apart_from(const Operand& output, const Array<T, Rank, Layout>& input,
                                        Device device) {
  if (overlaps(output, operand_of(input))) return input.to(device);
  return input;
}

template <class Indices>
constexpr void require_indices() {
  static_assert(Indices::rank == 1 && std::is_integral_v<typename Indices::value_type>,
                "The indices of gather and scatter_add are a rank-1 array of integers.");
}

template <class From, class Indices, class To>
void gather_into(const From& from, const Indices& indices, const To& to, bool clears_skipped) {
  require_indices<Indices>();
  static_assert(!std::is_const_v<typename To::element_type>,
                "This algorithm writes to an array that is read-only.");
  const Operand inputs[] = {operand_of(from), operand_of(indices)}, output = operand_of(to);
  Space space = inputs[0].space;
  space.extents[From::rank - 1] = indices.size();
  check_output("gather", output, space, inputs, 2);
  if constexpr (AccessHooks<Index>::present) note_written(output.view());
  const Device device = detail::device_for("gather", from, indices, to);
  const Gather<decltype(from.as_const()), decltype(indices.as_const()), To> kernel{
      apart_from(output, from, device), apart_from(output, indices, device), to, clears_skipped};
  const std::string label = "gather from " + inputs[0].describe();
  with_version(device, [&](auto version) { launch_gather(version, label, kernel); });
}

}  // namespace detail::expressions

/// Stores `array(indices(k))`, or for a higher rank that whole row, at `out(k)`. A bad index is skipped and
/// raises a KernelFault, at the latest when the queue is next waited for. `out` may overlap the inputs.
template <class T, int Rank, class Layout, detail::expressions::ArrayOrExpression Indices, class U,
          class OutLayout>
void gather(const Array<T, Rank, Layout>& array, const Indices& indices,
            const Array<U, Rank, OutLayout>& out) {
  detail::expressions::gather_into(array, indices, out, false);
}

/// The same in a new array, where what is skipped is zero.
template <class T, int Rank, class Layout, detail::expressions::ArrayOrExpression Indices>
auto gather(const Array<T, Rank, Layout>& array, const Indices& indices) {
  Extents<Rank> extents = array.extents();
  extents[0] = indices.size();
  using Order = std::conditional_t<Rank == 1 || std::is_same_v<Layout, Strided>, RowMajor, Layout>;
  Array<std::remove_const_t<T>, Rank, Order> result(detail::device_for("gather", array, indices),
                                                    uninitialized, "gather's result", extents);
  detail::expressions::gather_into(array, indices, result, true);
  return result;
}
WEFT_DETAIL_ON_QUEUE(gather)

/// Adds `values(k)`, or for a higher rank that whole row, to `array(indices(k))`. Indices may repeat; the
/// order of the additions is not fixed. The values may be an expression or a scalar, and are broadcast. A bad
/// index is skipped and raises a KernelFault, at the latest when the queue is next waited for.
template <class T, int Rank, class Layout, detail::expressions::ArrayOrExpression Indices, class Values>
void scatter_add(const Array<T, Rank, Layout>& array, const Indices& indices, const Values& values) {
  using namespace detail::expressions;
  using Node = typename Term<Values>::Node;
  using Safe = decltype(indices.as_const());
  require_indices<Indices>();
  const auto& source = as_expression(values);
  const Operand target = operand_of(array);
  Space space = target.space;
  space.extents[Rank - 1] = indices.size();
  check_broadcast("scatter_add", source.operands, Node::operands, space, operand_of(indices));
  const Device device = detail::device_for("scatter_add", array, indices, source);

  if constexpr (Node::is_custom) {
    if (holds_target(source.node, target)) return weft::scatter_add(array, indices, weft::eval(source));
  }

  IndexedValues<Safe, Node, Rank> work{apart_from(target, indices, device), source.node, EmptyWalk{space},
                                       array.extent(0)};
  for (int slot = 0; slot < Node::operands; ++slot) {
    const Operand& operand = source.operands[slot];
    const Operand safe = overlaps(operand, target) ? copy_to(operand, device) : operand;
    work.walk.set(slot, &safe, 1);
  }
  work.walk.set(Node::operands, &target, 1);
  const std::string label = "scatter_add to " + target.describe();

  if (space.size() == 0) return;
  detail::with_kept_version(device, [=](auto version) { launch_scatter(version, label, array, work); });
}
WEFT_DETAIL_ON_QUEUE(scatter_add)

}  // namespace weft
