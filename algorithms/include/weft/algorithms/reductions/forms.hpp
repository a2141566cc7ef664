// The four forms of a reduction, for any reducer.
#pragma once

#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/reductions/reduce_axis.hpp>
#include <weft/algorithms/reductions/reduce_whole.hpp>

namespace weft::detail::expressions {

template <class Reducer, class Source>
Space space_to_reduce(const char* operation, const Source& source) {
  constexpr int count = Term<Source>::Node::operands;
  const Space space = broadcast(operation, source.operands, count,
                                Reducer::needs_positions ? Origins::refused : Origins::allowed);
  if (Reducer::needs_values && space.size() == 0) reject_empty(operation, source.operands, count);
  check_inputs<typename Term<Source>::Node>(operation, source.operands);
  return space;
}

template <class Reducer, class Source>
typename Reducer::Result reduce_to_value(const char* operation, const Source& source) {
  const Space space = space_to_reduce<Reducer>(operation, source);
  const Array<typename Reducer::State>* const nowhere = nullptr;
  return Reducer::finish(reduce_whole<Reducer>(operation, source, space, nowhere), space.size());
}

template <class Source, class Out>
void check_one_result(const char* operation, const Source& source, const Out& out) {
  check_output(operation, operand_of(out), Space{1, {1, 1, 1, 1, 1, 1}}, source.operands,
               Term<Source>::Node::operands);
}

template <class Reducer, class Target>
struct Finish {
  Array<const typename Reducer::State> state;
  Target out;
  Index count;
  WEFT_INLINE void operator()(Index /*only*/) const {
    out(0) = Narrow<typename Target::value_type>{}(Reducer::finish(state(0), count));
  }
};

template <class Reducer, class Source, class T, class Layout>
void reduce_to_array(const char* operation, const Source& source, const Array<T, 1, Layout>& out) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  using State = typename Reducer::State;
  const Space space = space_to_reduce<Reducer>(operation, source);
  check_one_result(operation, source, out);
  const Device device = detail::device_for(operation, source, out);
  if constexpr (!Reducer::changes_state && std::is_same_v<Array<T, 1, Layout>, Array<State>>) {
    reduce_whole<Reducer>(operation, source, space, &out);
  } else {
    const Array<State> state(device, uninitialized, "partial results", 1);
    reduce_whole<Reducer>(operation, source, space, &state);
    const Unchained unchained;
    weft::for_each(device, operation, 1, Finish<Reducer, Array<T, 1, Layout>>{state, out, space.size()});
  }
}

template <class Reducer, class Source, class T, int Rank, class Layout>
void reduce_to_array(const char* operation, const Source& source, Axis axis,
                     const Array<T, Rank, Layout>& out) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  static_assert(Rank == (Source::rank > 1 ? Source::rank - 1 : 1),
                "The output of a reduction along an axis has one axis fewer than its input.");
  constexpr int count = Term<Source>::Node::operands;
  const Space space = broadcast(operation, source.operands, count);
  const int along = Source::rank - 1 - checked_axis(operation, axis, Source::rank, source.operands, count);
  const Operand target = operand_of(out);
  check_output(operation, target, without_axis(space, along), source.operands, count);
  if (Reducer::needs_values && space.extents[along] == 0) reject_empty(operation, source.operands, count);
  const Device device = detail::device_for(operation, source, out);
  if (out.empty()) return;
  check_inputs<typename Term<Source>::Node>(operation, source.operands);

  bool staged = holds_target(source.node, target);
  for (const Operand& operand : source.operands) staged = staged || overlaps(operand, target);
  const Operand place = staged ? scratch_like(target, device) : target;
  reduce_axis<Reducer, T>(operation, device, source, space, along, place);
  if (staged) detail::copy(target.view(), place.view());
}

template <class Reducer, class Source>
auto reduce_to_new(const char* operation, const Source& source, Axis axis) {
  constexpr int count = Term<Source>::Node::operands, rank = Source::rank > 1 ? Source::rank - 1 : 1;
  const Space space = broadcast(operation, source.operands, count);
  const int along = Source::rank - 1 - checked_axis(operation, axis, Source::rank, source.operands, count);
  Array<StoredAs<typename Reducer::Result>, rank> result(detail::device_for(operation, source), uninitialized,
                                                         operation,
                                                         without_axis(space, along).template logical<rank>());
  reduce_to_array<Reducer>(operation, source, axis, result);
  return result;
}

}  // namespace weft::detail::expressions
