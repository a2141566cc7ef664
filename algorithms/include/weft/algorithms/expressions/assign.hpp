// assign and eval: an expression stored by one fused kernel.
#pragma once

#include <weft/algorithms/expressions/host/assignment.hpp>

namespace weft {

namespace detail::expressions {

// The operands broadcast to the target.
template <class Where, class T, int Rank, class Node>
void assign_to(const char* operation, const Operand& target, const Node& node, Operands operands) {
  constexpr int count = Node::operands;
  Assignment<T, Node> work{node, EmptyWalk{target}};
  work.walk.set(0, operands);
  work.walk.set(count, target);
  const Where device = device_for<Where>(operation, work);
  if (target.size() == 0) return;

  note_output<T>(target);
  const auto launch = [&] {
    work.walk.simplify(count);
    with_version(device, [&](auto version) {
      launch_assignment<Rank>(version, operation, static_cast<Assignment<T, Node>&&>(work));
    });
  };
  if (!disturbs(target, operands) && !holds_target(node, target)) return launch();
  const Operand scratch = target.scratch_on(device);
  work.walk.set(count, scratch);
  launch();
  detail::copy(target, scratch);
}

template <class Where, class Target, class Source>
void assign_as(const char* operation, const Target& target, const Source& source) {
  using T = typename Target::value_type;
  require_writable<Target>();
  static_assert(
      requires(ValueOf<Source> value) { static_cast<T>(value); },
      "The values do not convert to the element type of the array that is to hold them.");
  const Operand to(target);
  auto&& from = as_expression(source);
  check_broadcast(operation, from.arrays(), to, to);
  if (may_overlap_itself(base_of(target))) check_single_values(operation, to, from.arrays());
  if constexpr (backend_has_devices && AnyOrigin<Source>) {
    if (copy_across_devices(to, from.operands[0], std::is_same_v<T, ValueOf<Source>>)) return;
  }
  if constexpr (!is_plain_array<decltype(from.node)>) {
    if (!target.empty()) note_inputs(operation, from);
  }
  assign_to<Where, T, Target::rank>(operation, to, from.node, from.arrays());
}

template <class Where, class Layout, class Source>
auto evaluated(const char* operation, const Source& source) {
  const auto& from = as_expression(source);
  const Domain domain = broadcast(operation, from.arrays());
  auto result = new_result<ValueOf<Source>, Source::rank, has_origin<Source>, Layout>(
      device_for<Where>(operation, from), "eval's result", domain);
  assign_as<Where>(operation, result, from);
  return result;
}

}  // namespace detail::expressions

/// Stores an expression, an array or a scalar, broadcast to the target's shape and converted as by
/// `static_cast`, with one kernel. The result is that of reading all before writing any. A plain array may be
/// on another device. The source's arrays have the target's indices on every axis along which they are not
/// broadcast; otherwise it throws ShapeMismatch and leaves the target untouched.
template <class Where = Device, detail::AnyOrigin Target, class Source>
void assign(const Target& target, const Source& source) {
  detail::expressions::assign_as<Where>("assign", target, source);
}
WEFT_DETAIL_PLACE_FIRST(assign)

/// An expression's values in a new array without gaps, on its arrays' device and with their indices.
template <class Layout = RowMajor, detail::expressions::ArrayOrExpression Source>
auto eval(const Source& source) {
  return detail::expressions::evaluated<Device, Layout>("eval", source);
}

/// As `assign(out, source)`.
template <detail::expressions::ArrayOrExpression Source, detail::AnyOrigin Out>
void eval(const Source& source, const Out& out) {
  detail::expressions::assign_as<Device>("eval", out, source);
}

// Written out, as the layout is the first template argument.
template <class Layout = RowMajor, detail::PlaceLike Where, class Source, class... Out>
auto eval(const Where& where, const Source& source, const Out&... out) {
  using namespace detail;
  const QueueScope scope(queue_at(where));
  if constexpr (sizeof...(Out) == 0) {
    return expressions::evaluated<CompiledFor<Where>, Layout>("eval", source);
  } else {
    expressions::assign_as<CompiledFor<Where>>("eval", out..., source);
  }
}

/// Waits, and returns an expression's values with the last index fastest.
template <class Node, int Rank, bool OneRun, bool HasOrigin>
auto to_vector(const Expression<Node, Rank, OneRun, HasOrigin>& expression) {
  return weft::to_vector(weft::eval(expression));
}

}  // namespace weft
