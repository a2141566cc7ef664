// The four forms of a reduction, for any reducer. `device` is where the source and the output can be used.
#pragma once

#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/reductions/reduce_axis.hpp>
#include <weft/algorithms/reductions/reduce_whole.hpp>

namespace weft::detail::expressions {

template <class Reducer, class Source>
Domain domain_to_reduce(const char* operation, const Source& source) {
  const Domain domain = broadcast(operation, source.arrays());
  if (Reducer::needs_values && domain.size() == 0) reject_empty(operation, source.arrays());
  note_inputs(operation, source);
  return domain;
}

// A position is the array's own index at rank 1, and otherwise counts from 0.
inline Line as_one_line(const Domain& domain) {
  return {domain.size(), domain.rank == 1 ? domain.origin[0] : 0};
}

template <class Reducer, class Where, class Source>
typename Reducer::Result reduce_to_value(const char* operation, Where device, const Source& source) {
  const Domain domain = domain_to_reduce<Reducer>(operation, source);
  const Array<typename Reducer::State>* const nowhere = nullptr;
  return Reducer::finish(reduce_whole<Reducer>(operation, device, source, domain, nowhere),
                         as_one_line(domain));
}

// The one element of an output may have any index.
template <class Source, class Out>
const auto& one_element(const char* operation, const Source& source, const Out& out) {
  static_assert(Out::rank == 1,
                "A whole reduction's output has rank 1. To keep an axis, give a weft::Axis first.");
  require_writable<Out>();
  check_output(operation, view_of(base_of(out)), Domain{1, {}, {1}}, source.arrays());
  return base_of(out);
}

template <class Reducer, class Target>
struct Finish {
  Array<const typename Reducer::State> state;
  Target out;
  Line line;
  WEFT_INLINE void operator()(Index /*only*/) const {
    out(0) = Narrow<typename Target::value_type>{}(Reducer::finish(state(0), line));
  }
};

template <class Reducer, class Where, class Source, class Out>
void reduce_to_array(const char* operation, Where device, const Source& source, const Out& given) {
  using State = typename Reducer::State;
  const Domain domain = domain_to_reduce<Reducer>(operation, source);
  const auto& out = one_element(operation, source, given);
  using Target = std::remove_cvref_t<decltype(out)>;
  if constexpr (!Reducer::changes_state && std::is_same_v<Target, Array<State>>) {
    reduce_whole<Reducer>(operation, device, source, domain, &out);
  } else {
    const Array<State> state(device, uninitialized, "partial results", 1);
    reduce_whole<Reducer>(operation, device, source, domain, &state);
    launch_each(device, operation, 1, Finish<Reducer, Target>{state, out, as_one_line(domain)});
  }
}

// The output of a reduction along an axis, which has the indices of the axes that remain.
template <class Source, class Out>
Operand output_along(const char* operation, const Source& source, const Domain& result, const Out& out) {
  require_writable<Out>();
  static_assert(Out::rank == (Source::rank > 1 ? Source::rank - 1 : 1),
                "The output of a reduction along an axis has one axis fewer than its input.");
  Operand target(out);
  if (Source::rank == 1) target.origin[0] = 0;
  check_output(operation, target, result, source.arrays());
  return target;
}

template <class Reducer, class Where, class Source, class Out>
void reduce_to_array(const char* operation, Where device, const Source& source, Axis axis, const Out& out) {
  const Domain domain = broadcast(operation, source.arrays());
  const int along = checked_axis(operation, axis, Source::rank, source.arrays());
  const Operand target = output_along(operation, source, without_axis(domain, along), out);
  if (Reducer::needs_values && domain.extents[along] == 0) reject_empty(operation, source.arrays());
  if (out.empty()) return;
  note_inputs(operation, source);

  bool staged = holds_target(source.node, target);
  for (const Operand& operand : source.arrays()) staged = staged || may_overlap(operand, target);
  const Operand place = staged ? target.scratch_on(device) : target;
  reduce_axis<Reducer, typename Out::value_type, Source::rank>(operation, device, source.node,
                                                               source.arrays(), domain, along, place);
  if (staged) detail::copy(target, place);
}

template <class Reducer, class Where, class Source>
auto reduce_to_new(const char* operation, Where device, const Source& source, Axis axis) {
  constexpr bool keeps_axes = Source::rank > 1;
  const int along = checked_axis(operation, axis, Source::rank, source.arrays());
  auto result = new_result<StoredAs<typename Reducer::Result>, (keeps_axes ? Source::rank - 1 : 1),
                           (keeps_axes && has_origin<Source>)>(
      device, operation, without_axis(broadcast(operation, source.arrays()), along));
  reduce_to_array<Reducer>(operation, device, source, axis, result);
  return result;
}

}  // namespace weft::detail::expressions
