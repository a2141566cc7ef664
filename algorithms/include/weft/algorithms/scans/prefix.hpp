// The scan that all the others are made of: values come from read(i), and results go to write(i, value).
//
// Values are combined in an order that depends on their number and size alone. A run is folded from left to
// right. The runs of a tile are scanned as a group's items are (fold.hpp). The tiles of a chunk, and then the
// chunks, are folded from left to right. An inclusive scan takes its first value as the initial one, so that
// no operator needs an identity.
#pragma once

#include <weft/algorithms/expressions/conversion.hpp>
#include <weft/algorithms/sequences/sequence.hpp>
#include <weft/algorithms/sequences/tile_sizes.hpp>
#include <weft/core/launch/groups/for_groups.hpp>

namespace weft::detail {

// Whether every order of combination gives the same bits.
template <class T>
inline constexpr bool scans_exactly = std::is_integral_v<T>;

template <class Out>
struct StoreTo {
  Out out;
  template <class T>
  WEFT_INLINE void operator()(Index i, const T& value) const {
    out(i) = expressions::Narrow<typename Out::value_type>{}(value);
  }
};

template <class Op>
inline constexpr bool adds_or_multiplies = std::is_same_v<Op, Plus> || std::is_same_v<Op, Multiplies>;

// The type in which a scan combines values: the output's, unless that would lose their fractions one by one.
template <class Out, class In, class Op>
struct RunningType : std::type_identity<std::remove_const_t<Out>> {};
template <std::integral Out, std::floating_point In, class Op>
  requires(adds_or_multiplies<Op> && !std::is_same_v<Out, bool>)
struct RunningType<Out, In, Op> : std::common_type<In, double> {};
template <class Out, class In, class Op>
using Running = typename RunningType<Out, typename In::value_type, Op>::type;

template <bool Exclusive, class T, class Read, class Write, class Op>
struct Prefix {
  using Value = T;
  static constexpr bool exclusive = Exclusive;
  static constexpr Index origin = Exclusive ? 0 : 1;
  static constexpr int items = tile_sizes(sizeof(T)).items;
  static constexpr int run = tile_sizes(sizeof(T)).scan_run;
  static constexpr int tile = items * run;

  Read read;
  Write write;
  Op op;
  Index size;
  Storage<T, 1> initial;  // of an exclusive scan
  Array<T> total;         // one element, or none

  WEFT_INLINE T value(Index i) const { return static_cast<T>(read(i)); }
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE T combine(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }
  WEFT_INLINE T start() const { return Exclusive ? initial[0] : value(0); }

  // Takes one more value into the running total, and returns the result at its place.
  WEFT_INLINE T advance(T& running, const T& next) const {
    const T before = running;
    running = combine(before, next);
    return Exclusive ? before : running;
  }

  Index chunk_size() const {
    const Index tiles = size / (tile * plenty_of_chunks);
    return tile * (tiles < 1 ? 1 : least(tiles, most_tiles_in_chunk));
  }
  Index chunks_of(Index length) const { return size <= origin ? 1 : (size - origin - 1) / length + 1; }
};

}  // namespace weft::detail
