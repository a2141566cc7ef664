// assign and eval: an expression stored by one fused kernel.
#pragma once

#include <weft/algorithms/expressions/host/assignment.hpp>

namespace weft {

namespace detail::expressions {

// The operands broadcast to the target.
template <class T, int Rank, class Node>
void assign_to(const char* operation, const Operand& target, const Node& node, const Operand* operands) {
  constexpr int count = Node::operands;
  Assignment<T, Node> work{node, EmptyWalk{target.space}};
  work.walk.set(0, operands, count);
  work.walk.set(count, &target, 1);
  const Device device = detail::device_for(operation, work);
  if (target.space.size() == 0) return;

  if constexpr (!is_plain_array<Node>) check_inputs<Node>(operation, operands);
  if constexpr (AccessHooks<T>::present) note_written(target.view());
  const bool staged = disturbs(target, operands, count) || holds_target(node, target);
  Operand scratch{};
  if (staged) {
    scratch = scratch_like(target, device);
    work.walk.set(count, &scratch, 1);
  }
  work.walk.simplify(count);
  with_version(device, [&](auto version) {
    launch_assignment<Rank>(version, operation, static_cast<Assignment<T, Node>&&>(work));
  });
  if (staged) detail::copy(target.view(), scratch.view());
}

template <class Target, class Source>
void assign_as(const char* operation, const Target& target, const Source& source) {
  using T = typename Target::element_type;
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  static_assert(
      requires(ValueOf<Source> value) { static_cast<T>(value); },
      "The values do not convert to the element type of the array that is to hold them.");
  const Operand to = operand_of(target);
  auto&& from = as_expression(source);
  constexpr int count = decltype(from.node)::operands;
  check_broadcast(operation, from.operands, count, to.space, to);
  if (may_overlap_itself(base_of(target))) check_single_values(operation, to, from.operands, count);
  if constexpr (backend_has_devices && requires { source.as_const(); }) {
    if (copy_across_devices(to, from.operands[0], std::is_same_v<T, ValueOf<Source>>)) return;
  }
  assign_to<std::remove_const_t<T>, Target::rank>(operation, to, from.node, from.operands);
}

}  // namespace detail::expressions

/// Stores an expression, an array or a scalar, broadcast to the target's shape and converted as by
/// `static_cast`, with one kernel. The result is that of reading all before writing any. A plain array may be
/// on another device. A shape that does not fit throws ShapeMismatch and leaves the target untouched.
template <class T, int Rank, class Layout, class Source>
void assign(const Array<T, Rank, Layout>& target, const Source& source) {
  detail::expressions::assign_as("assign", target, source);
}
/// The source's arrays have the target's indices on every axis along which they are not broadcast.
template <class T, int Rank, class Layout, class Source>
void assign(const OffsetArray<T, Rank, Layout>& target, const Source& source) {
  detail::expressions::assign_as("assign", target, source);
}
WEFT_DETAIL_ON_QUEUE(assign)

/// An expression's values in a new array without gaps, on its arrays' device.
template <class Layout = RowMajor, detail::expressions::ArrayOrExpression Source>
Array<detail::expressions::ValueOf<Source>, Source::rank, Layout> eval(const Source& source) {
  using namespace detail::expressions;
  const auto& from = as_expression(source);
  const Space space = broadcast("eval", from.operands, Term<Source>::Node::operands);
  Array<ValueOf<Source>, Source::rank, Layout> result(detail::device_for("eval", from), uninitialized,
                                                      "eval's result", space.logical<Source::rank>());
  assign_as("eval", result, from);
  return result;
}

/// As `assign(out, source)`.
template <detail::expressions::ArrayOrExpression Source, class T, int Rank, class Layout>
void eval(const Source& source, const Array<T, Rank, Layout>& out) {
  detail::expressions::assign_as("eval", out, source);
}

template <class Layout = RowMajor, class Source, class... Out>
auto eval(const Queue& queue, const Source& source, const Out&... out) {
  const QueueScope scope(queue);
  if constexpr (sizeof...(Out) == 0) {
    return weft::eval<Layout>(source);
  } else {
    weft::eval(source, out...);
  }
}

/// Waits, and returns an expression's values with the last index fastest.
template <class Node, int Rank, bool OneRun>
auto to_vector(const Expression<Node, Rank, OneRun>& expression) {
  static_cast<void>(expression.extents());  // compares the origins
  Expression<Node, Rank, OneRun> from_zero = expression;
  for (detail::expressions::Operand& operand : from_zero.operands) {
    for (Index& first : operand.origin) first = 0;
  }
  return weft::to_vector(weft::eval(from_zero));
}

}  // namespace weft
