// The rank-1 inputs and outputs of scans, selections, sorts and searches.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/sequences/sequence_checks.hpp>
#include <weft/core/launch/groups/tile.hpp>
#include <weft/core/launch/items/for_each.hpp>
#include <weft/core/values/operators.hpp>

namespace weft::detail {

template <class T>
inline constexpr bool is_any_array = false;
template <class T, int Rank, class Layout>
inline constexpr bool is_any_array<Array<T, Rank, Layout>> = true;

// Any rank passes here, so that the wrong one meets a static_assert in plain words.
template <class T>
concept Sequence = AnyOrigin<T> || requires { typename T::is_weft_expression; };

// A rank-1 expression, read like an array.
template <class Node, bool OneRun>
struct ExpressionReader {
  using value_type = typename Node::value_type;
  Node node;
  expressions::Walk<Node::operands> walk;

  WEFT_INLINE value_type operator()(Index i) const {
    if constexpr (OneRun) {
      return node.template at<0>(expressions::FlatCursor{walk.tracks, i});
    } else {
      return node.template at<0>(expressions::Cursor<1>{walk.tracks, {{i}}});
    }
  }
  WEFT_INLINE Index size() const { return walk.space.extents[0]; }
};

// The input as kernels hold it: reader(i) is an element, counted from 0, and reader.size() their number.
template <AnyOrigin In>
auto reader_of(const char* /*operation*/, const In& in) {
  static_assert(In::rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  using T = const typename In::value_type;
  return Array<T, 1, std::conditional_t<std::is_same_v<typename In::layout, Strided>, Strided, RowMajor>>(
      base_of(in));
}

template <class Node, int Rank, bool OneRun, bool HasOrigin>
auto reader_of(const char* operation, const Expression<Node, Rank, OneRun, HasOrigin>& in) {
  static_assert(Rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  ExpressionReader<Node, OneRun> reader{
      in.node, expressions::EmptyWalk{expressions::broadcast(operation, in.arrays())}};
  reader.walk.set(0, in.arrays());
  return reader;
}

template <class Out>
constexpr void require_output() {
  static_assert(Out::rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  static_assert(!std::is_const_v<typename Out::element_type>,
                "This algorithm writes to the array, so its elements cannot be const.");
}

template <class Out>
constexpr void require_indices() {
  require_output<Out>();
  static_assert(std::is_same_v<typename Out::value_type, Index>,
                "argsort and searchsorted write an array of weft::Index.");
}

template <AnyOrigin A>
Argument argument(const char* role, const A& array) {
  return {role, view_of(array)};
}

// For an expression that `reader_of` has accepted.
template <class Node, int Rank, bool OneRun, bool HasOrigin>
Argument argument(const char* role, const Expression<Node, Rank, OneRun, HasOrigin>& in) {
  Argument result{role, in.operands[0], true};
  static_cast<Domain&>(result.array) = expressions::broadcast(role, in.arrays());
  return result;
}

// For an input, all of which is about to be read.
template <class In>
void note_sequence(const char* operation, const In& in) {
  if constexpr (AnyOrigin<In>) {
    check_input(operation, base_of(in));
  } else {
    expressions::note_inputs(operation, in);
  }
}

// A new array with the indices of an input.
template <class T, class In>
auto new_like(Device device, const char* label, const In& in) {
  return new_result<T, 1, has_origin<In>>(device, label, argument(label, in).array);
}

template <class T, class OutLayout, class U, class InLayout>
Sharing sharing(const Array<T, 1, OutLayout>& out, const Array<U, 1, InLayout>& in) {
  return sharing_of(view_of(out), view_of(in));
}

template <class T, class Layout, class Node, bool OneRun>
Sharing sharing(const Array<T, 1, Layout>& out, const ExpressionReader<Node, OneRun>& in) {
  Sharing worst = Sharing::none;
  for (int slot = 0; slot < Node::operands; ++slot) {
    const expressions::Track& track = in.walk.tracks[slot];
    const View view =
        in.walk.holds[slot].view(track.data, track.element_size, 1, in.walk.space.extents, track.strides);
    const Sharing one = sharing_of(view_of(out), view);
    worst = one > worst ? one : worst;
  }
  // A user's function may read any element of the arrays that it holds.
  return expressions::holds_target(in.node, Operand(out)) ? Sharing::other_elements : worst;
}

// Calls write(target), where the target is `out` or, if writing that would disturb an input, a copy to be.
template <class Out, class Write>
void write_through(const char* operation, bool disturbs, Device device, const Out& out, const Write& write) {
  begin_output(operation, out);
  const Out target = disturbs ? Out(device, uninitialized, out.label(), out.size()) : out;
  write(target);
  if (disturbs) weft::copy(out, target);
}

template <class T>
WEFT_INLINE constexpr T least(T a, T b) {
  return b < a ? b : a;
}

struct SameValue {
  template <class T>
  WEFT_INLINE bool operator()(const T& a, const T& b) const {
    return a == b;
  }
};

// Whether an element is the first of a run of equal ones.
template <class Read, class Same>
struct StartsRun {
  Read read;
  Same same;
  WEFT_INLINE bool operator()(Index i) const { return i <= 0 || !same(read(i - 1), read(i)); }
};

}  // namespace weft::detail
