// The rank-1 inputs and outputs of scans, selections, sorts and searches.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/sequences/sequence_checks.hpp>
#include <weft/core/array/transfer.hpp>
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
concept Sequence = is_any_array<T> || requires { typename T::is_weft_expression; };

// A rank-1 expression, read like an array.
template <class Node, bool OneRun>
struct ExpressionReader {
  using value_type = typename Node::value_type;
  struct Track {
    Hold hold;
    std::byte* data;
    Index element_size, length, stride;
  };
  struct Cursor {
    const Track* tracks;
    Index at;
    WEFT_INLINE Index offset(int slot) const { return OneRun ? at : at * tracks[slot].stride; }
  };

  Node node;
  Track tracks[static_cast<unsigned>(Node::operands)];
  Index length;

  WEFT_INLINE value_type operator()(Index i) const { return node.template at<0>(Cursor{tracks, i}); }
  WEFT_INLINE Index size() const { return length; }
};

// The input as kernels hold it: reader(i) is an element, and reader.size() their number.
template <class In>
  requires is_any_array<In>
auto reader_of(const char* /*operation*/, const In& in) {
  static_assert(In::rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  using T = const typename In::value_type;
  return Array<T, 1, std::conditional_t<std::is_same_v<typename In::layout, Strided>, Strided, RowMajor>>(in);
}

template <class Node, int Rank, bool OneRun>
auto reader_of(const char* operation, const Expression<Node, Rank, OneRun>& in) {
  static_assert(Rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  ExpressionReader<Node, OneRun> reader{
      in.node, {}, expressions::broadcast(operation, in.operands, Node::operands).size()};
  for (int slot = 0; slot < Node::operands; ++slot) {
    const expressions::Operand& from = in.operands[slot];
    reader.tracks[slot] = {from.hold, from.track.data, from.track.element_size, from.space.size(),
                           from.track.strides[0]};
  }
  return reader;
}

template <class Out>
constexpr void require_output() {
  static_assert(Out::rank == 1, "Scans, sorts, selections and searches take rank 1. Pass a slice.");
  static_assert(!std::is_const_v<typename Out::element_type>,
                "This algorithm writes to the array, so its elements cannot be const.");
}

template <class T, int Rank, class Layout>
Argument argument(const char* role, const Array<T, Rank, Layout>& array) {
  return {role, ArrayName(array), array.size()};
}

template <class Node, bool OneRun>
Argument argument(const char* role, const ExpressionReader<Node, OneRun>& reader) {
  return {role, ArrayName(reader.tracks[0].hold), reader.size(), true};
}

template <class T, class OutLayout, class U, class InLayout>
Sharing sharing(const Array<T, 1, OutLayout>& out, const Array<U, 1, InLayout>& in) {
  return sharing_of(view_of(out), view_of(in));
}

template <class T, class Layout, class Node, bool OneRun>
Sharing sharing(const Array<T, 1, Layout>& out, const ExpressionReader<Node, OneRun>& in) {
  Sharing worst = Sharing::none;
  for (const auto& track : in.tracks) {
    const View view = track.hold.view(track.data, track.element_size, 1, &track.length, &track.stride);
    const Sharing one = sharing_of(view_of(out), view);
    worst = one > worst ? one : worst;
  }
  // A user's function may read any element of the arrays that it holds.
  return expressions::holds_target(in.node, expressions::operand_of(out)) ? Sharing::other_elements : worst;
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
