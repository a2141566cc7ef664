// gather and scatter_add: elements, or whole rows, chosen by an array of indices along the first axis.
#pragma once

#include <weft/algorithms/indexed/host/gather_kernels.hpp>

namespace weft {

namespace detail::expressions {

// An input from 0, or a copy of it if writing the output would change it.
template <class A>
auto apart_from(const View& output, const A& input, Device device) {
  const auto base = base_of(input).as_const();
  return may_overlap(output, view_of(base)) ? base.to(device).as_const() : base;
}

template <class Where, class Indices>
auto index_array(const char* operation, const Indices& indices) {
  static_assert(Indices::rank == 1 && std::is_integral_v<typename Indices::value_type>,
                "The indices of gather and scatter_add are a rank-1 array of integers.");
  if constexpr (AnyOrigin<Indices>) {
    return indices;
  } else {
    return evaluated<Where, RowMajor>(operation, indices);
  }
}

// The rows of an array that some indices choose.
inline Domain rows_at(const Domain& indices, Domain array) {
  array.origin[0] = indices.origin[0];
  array.extents[0] = indices.extents[0];
  return array;
}

template <class Where, class From, class Indices, class To>
void gather_into(const From& from, const Indices& indices, const To& to, bool clears_skipped) {
  require_writable<To>();
  static_assert(From::rank == To::rank, "The output of gather has the rank of the array.");
  const Operand inputs[] = {Operand(from), Operand(indices)};
  const View output = view_of(to);
  check_output("gather", output, rows_at(inputs[1], inputs[0]), {inputs, 2});
  note_output<To>(output);
  const Where device = device_for<Where>("gather", from, indices, to);
  auto source = apart_from(output, from, device);
  auto chosen = apart_from(output, indices, device);
  const Gather<decltype(source), decltype(chosen), std::remove_cvref_t<decltype(base_of(to))>> kernel{
      std::move(source),
      std::move(chosen),
      base_of(to),
      {inputs[0].origin[0], from.extent(0)},
      clears_skipped};
  const std::string label = "gather from " + inputs[0].describe();
  with_version(device, [&](auto version) { launch_gather(version, label, kernel); });
}

template <class Where, class A, class Indices, class Source>
void scatter_into(const A& array, const Indices& indices, const Source& source) {
  using Node = decltype(source.node);
  require_writable<A>();
  const Operand target(array);
  const View chosen = view_of(indices);
  const Domain domain = rows_at(chosen, target);
  check_broadcast("scatter_add", source.arrays(), domain, chosen);
  const Where device = device_for<Where>("scatter_add", array, indices, source);
  if constexpr (Node::is_custom) {
    if (holds_target(source.node, target))
      return scatter_into<Where>(array, indices,
                                 as_expression(evaluated<Where, RowMajor>("scatter_add", source)));
  }
  if (domain.size() == 0) return;

  auto safe = apart_from(target, indices, device);
  IndexedValues<decltype(safe), Node, A::rank> work{
      std::move(safe), source.node, EmptyWalk{domain}, {target.origin[0], array.extent(0)}};
  int slot = 0;
  for (const Operand& operand : source.arrays())
    work.walk.set(slot++, may_overlap(operand, target) ? operand.copy_to(device) : operand);
  work.walk.set(slot, target);
  const std::string label = "scatter_add to " + target.describe();
  with_kept_version(device, [label, base = base_of(array), work](auto version) {
    launch_scatter(version, label, base, work);
  });
}

}  // namespace detail::expressions

/// Stores `array(indices(k))`, or for a higher rank that whole row, at `out(k)`. A bad index is skipped and
/// raises a KernelFault, at the latest when the queue is next waited for. `out` may overlap the inputs.
template <class Where = Device, detail::AnyOrigin A, detail::expressions::ArrayOrExpression Indices,
          detail::AnyOrigin Out>
void gather(const A& array, const Indices& indices, const Out& out) {
  using namespace detail::expressions;
  gather_into<Where>(array, index_array<Where>("gather", indices), out, false);
}

/// The same in a new array, where what is skipped is zero. Its first axis is that of the indices.
template <class Where = Device, detail::AnyOrigin A, detail::expressions::ArrayOrExpression Indices>
auto gather(const A& array, const Indices& indices) {
  using namespace detail;
  using Layout = std::conditional_t<A::rank == 1 || std::is_same_v<typename A::layout, Strided>, RowMajor,
                                    typename A::layout>;
  const auto chosen = expressions::index_array<Where>("gather", indices);
  auto result =
      new_result<typename A::value_type, A::rank, (has_origin<Indices> || (A::rank > 1 && has_origin<A>)),
                 Layout>(device_for<Where>("gather", array, chosen), "gather's result",
                         expressions::rows_at(view_of(chosen), view_of(array)));
  expressions::gather_into<Where>(array, chosen, result, true);
  return result;
}
WEFT_DETAIL_PLACE_FIRST(gather)

/// Adds `values(k)`, or for a higher rank that whole row, to `array(indices(k))`. Indices may repeat; the
/// order of the additions is not fixed. The values may be an expression or a scalar, and are broadcast. A bad
/// index is skipped and raises a KernelFault, at the latest when the queue is next waited for.
template <class Where = Device, detail::AnyOrigin A, detail::expressions::ArrayOrExpression Indices,
          class Values>
void scatter_add(const A& array, const Indices& indices, const Values& values) {
  using namespace detail::expressions;
  scatter_into<Where>(array, index_array<Where>("scatter_add", indices), as_expression(values));
}
WEFT_DETAIL_PLACE_FIRST(scatter_add)

}  // namespace weft
