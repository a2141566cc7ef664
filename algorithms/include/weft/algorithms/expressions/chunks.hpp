// Reading an expression's arrays 16 bytes at a time, which is what fills a GPU's memory bus.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/groups/tile.hpp>

namespace weft::detail::expressions {

template <class T>
inline constexpr bool fits_chunks = tuning::device_access_bytes % sizeof(T) == 0;

// Neighbouring elements that one instruction moves.
template <class T, int Width>
struct alignas(fits_chunks<T> ? sizeof(T) * Width : alignof(T)) Chunk : Storage<T, Width> {};

template <class T, int Width>
WEFT_INLINE Chunk<T, Width>& chunk_at(const Track& track, Index first) {
  return *reinterpret_cast<Chunk<T, Width>*>(reinterpret_cast<T*>(track.data) + first);
}

// The element types of a node's operands, in their order.
template <class... A, class... B>
TypeList<A..., B...> operator+(TypeList<A...>, TypeList<B...>);
template <class Node>
struct OperandTypes : std::type_identity<TypeList<>> {};
template <class T>
struct OperandTypes<Element<T>> : std::type_identity<TypeList<T>> {};
template <class Function, class... Children>
struct OperandTypes<Call<Function, Children...>>
    : std::type_identity<decltype((TypeList<>{} + ... + typename OperandTypes<Children>::type{}))> {};

// How many elements a chunk has, where these types are walked together.
template <class... T>
constexpr int chunk_width(TypeList<T...> /*types*/) {
  std::size_t largest = 1;
  ((largest = !fits_chunks<T>       ? tuning::device_access_bytes
              : sizeof(T) > largest ? sizeof(T)
                                    : largest),
   ...);
  return static_cast<int>(tuning::device_access_bytes / largest);
}

// One element of chunks that have been loaded.
template <class Chunks>
struct ChunkCursor {
  const Chunks& chunks;
  int lane;
  Index at;
  WEFT_INLINE Index offset(int /*slot*/) const { return at; }
};

// One chunk of each of a flat walk's operands.
template <class Types, int Width>
struct ChunksOf;
template <class... T, int Width>
struct ChunksOf<TypeList<T...>, Width> {
  Members<Chunk<T, Width>...> chunks;
  Index first;

  // Whether the tracks start where chunks may.
  static bool are_aligned([[maybe_unused]] const Track* tracks) {
    return (... && (reinterpret_cast<std::uintptr_t>(tracks++->data) % alignof(Chunk<T, Width>) == 0));
  }

  WEFT_INLINE static ChunksOf at([[maybe_unused]] const Track* tracks, Index position) {
    return load(tracks, position, NumbersOf<T...>{});
  }

  WEFT_INLINE ChunkCursor<Members<Chunk<T, Width>...>> cursor(int lane) const {
    return {chunks, lane, first + lane};
  }

 private:
  template <int... Slots>
  WEFT_INLINE static ChunksOf load([[maybe_unused]] const Track* tracks, Index position,
                                   std::integer_sequence<int, Slots...> /*slots*/) {
    return {{{chunk_at<T, Width>(tracks[Slots], position)}...}, position};
  }
};

template <class Node, int Width>
using Chunks = ChunksOf<typename OperandTypes<Node>::type, Width>;

}  // namespace weft::detail::expressions
