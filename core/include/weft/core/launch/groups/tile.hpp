// Memory that the items of a group share.
#pragma once

#include <cstddef>
#include <weft/core/array/layout.hpp>
#include <weft/core/contract/access_hooks.hpp>

namespace weft {

namespace detail {

// Room for values that runs no constructor, as a GPU's shared memory requires. Phases may change it.
template <class T, int Count, bool = std::is_trivially_default_constructible_v<T>>
struct Storage {
  T values[static_cast<unsigned>(Count)];
  WEFT_INLINE T* data() {
    if constexpr (AccessHooks<T>::present) AccessHooks<T>::storage_used(this, sizeof *this);
    return values;
  }
  WEFT_INLINE const T* data() const { return values; }
  WEFT_INLINE T& operator[](int at) {
    if constexpr (AccessHooks<T>::present) AccessHooks<T>::storage_used(this, sizeof *this);
    return values[at];
  }
  WEFT_INLINE const T& operator[](int at) const { return values[at]; }
};

template <class T, int Count>
struct Storage<T, Count, false> {
  alignas(T) unsigned char bytes[sizeof(T) * static_cast<unsigned>(Count)];
  WEFT_INLINE T* data() {
    if constexpr (AccessHooks<T>::present) AccessHooks<T>::storage_used(this, sizeof *this);
    return reinterpret_cast<T*>(bytes);
  }
  WEFT_INLINE const T* data() const { return reinterpret_cast<const T*>(bytes); }
  WEFT_INLINE T& operator[](int at) { return data()[at]; }
  WEFT_INLINE const T& operator[](int at) const { return data()[at]; }
};

#ifdef WEFT_DETAIL_CHECKS_VEC
void shared_tile_follows();
enum class TileLine : int {};
#endif

// A tile's storage on a back end with access hooks, which it tells how long it lives.
template <class T, int... Sizes>
struct HookedTile : Storage<T, (1 * ... * Sizes)> {
  explicit HookedTile(int line) { AccessHooks<T>::tile_begins(this->data(), (1 * ... * Sizes), line); }
  ~HookedTile() { AccessHooks<T>::tile_ends(this->data()); }

  template <class Element, class... Indices>
  Element& element(Indices... indices) const {
    static_assert(sizeof...(Indices) == sizeof...(Sizes) && (Integer<Indices> && ...),
                  "A weft::Tile takes one integer index per axis.");
    static constexpr Index extents[] = {Sizes...};
    const Index at[] = {static_cast<Index>(indices)...};
    return AccessHooks<Element>::tile_element(const_cast<T*>(this->data()), sizeof...(Sizes), at, extents);
  }
};

}  // namespace detail

/// A small array, one per group, with the last index fastest. Declare it WEFT_SHARED. It starts undefined.
template <class T, int... Sizes>
class Tile {
  static_assert(sizeof...(Sizes) >= 1 && ((Sizes > 0) && ...),
                "A weft::Tile needs one or more positive sizes.");
  static_assert(std::is_trivially_copyable_v<T>, "The elements of a weft::Tile must be trivially copyable.");

 public:
#ifdef WEFT_DETAIL_CHECKS_VEC
  Tile(detail::TileLine line = static_cast<detail::TileLine>(__builtin_LINE()))
      : storage_(static_cast<int>(line)) {}
#else
  Tile() = default;
#endif
  // A copy would be one item's own on a GPU, so phases capture a tile by reference.
  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;
  ~Tile() = default;

  template <class... Indices>
  WEFT_INLINE T& operator()(Indices... indices) {
    if constexpr (hooked) {
      return storage_.template element<T>(indices...);
    } else {
      return storage_[offset(indices...)];
    }
  }
  template <class... Indices>
  WEFT_INLINE const T& operator()(Indices... indices) const {
    if constexpr (hooked) {
      return storage_.template element<const T>(indices...);
    } else {
      return storage_[offset(indices...)];
    }
  }

  WEFT_INLINE T* data() { return storage_.data(); }
  WEFT_INLINE const T* data() const { return storage_.data(); }
  WEFT_INLINE static constexpr int size() { return (1 * ... * Sizes); }

 private:
  static constexpr bool hooked = detail::AccessHooks<T>::present;

  template <class... Indices>
  WEFT_INLINE static int offset(Indices... indices) {
    static_assert(sizeof...(Indices) == sizeof...(Sizes) && (detail::Integer<Indices> && ...),
                  "A weft::Tile takes one integer index per axis.");
    int result = 0;
    ((result = result * Sizes + static_cast<int>(indices)), ...);
    return result;
  }

  using Stored =
      std::conditional_t<hooked, detail::HookedTile<T, Sizes...>, detail::Storage<T, (1 * ... * Sizes)>>;
  alignas(Stored) alignas(hooked ? 1 : WEFT_DETAIL_TILE_ALIGNMENT) Stored storage_;
};

/// Part of the run-time scratch of a group or a team, from its `scratch<T>`. The last index is the fastest.
/// It starts undefined.
template <class T, int Rank = 1>
class ScratchTile {
 public:
  WEFT_INLINE ScratchTile(T* data, const Extents<Rank>& extents) : data_(data), extents_(extents) {
    if constexpr (Hooks::present) Hooks::scratch_taken(data, size());
  }

  template <class... Indices>
  WEFT_INLINE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank && (detail::Integer<Indices> && ...),
                  "Scratch takes one integer index per axis.");
    const Index at[] = {static_cast<Index>(indices)...};
    if constexpr (Hooks::present) {
      return Hooks::tile_element(data_, Rank, at, extents_.values);
    } else {
      Index offset = at[0];
      if constexpr (Rank > 1) offset = offset * extents_[1] + at[1];
      if constexpr (Rank > 2) offset = offset * extents_[2] + at[2];
      return data_[offset];
    }
  }
  /// `tile(index)`, at rank 1.
  WEFT_INLINE T& operator[](detail::Bound index) const { return (*this)(index.value); }

  WEFT_INLINE T* data() const { return data_; }
  WEFT_INLINE Index extent(int axis) const { return extents_[axis]; }
  WEFT_INLINE Index size() const { return extents_.product(); }

 private:
  using Hooks = detail::AccessHooks<T>;
  T* data_;
  Extents<Rank> extents_;
};

/// The bytes of scratch that `scratch<T>(extents...)` takes. Add these up for `with_scratch`.
template <class T, detail::Integer... Counts>
WEFT_INLINE constexpr Index scratch_bytes(Counts... extents) {
  return ((static_cast<Index>(sizeof(T)) * ... * static_cast<Index>(extents)) + 15) & ~Index{15};
}

}  // namespace weft
