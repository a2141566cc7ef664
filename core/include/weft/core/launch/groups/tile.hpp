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

// A tile's storage on a back end with access hooks, which it tells how long it lives.
template <class T, int... Sizes>
struct HookedTile : Storage<T, (1 * ... * Sizes)> {
  HookedTile() { AccessHooks<T>::tile_begins(this->data(), (1 * ... * Sizes)); }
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
  Tile() = default;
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

/// Part of a group's run-time scratch, from `g.scratch<T>(count)`. It starts undefined.
template <class T>
class ScratchTile {
 public:
  WEFT_INLINE ScratchTile(T* data, Index size) : data_(data), size_(size) {
    if constexpr (Hooks::present) Hooks::scratch_taken(data, size);
  }
  WEFT_INLINE T& operator()(detail::Bound index) const {
    if constexpr (Hooks::present) {
      return Hooks::tile_element(data_, 1, &index.value, &size_);
    } else {
      return data_[index.value];
    }
  }
  WEFT_INLINE T* data() const { return data_; }
  WEFT_INLINE Index size() const { return size_; }

 private:
  using Hooks = detail::AccessHooks<T>;
  T* data_;
  Index size_;
};

/// The bytes of scratch that `g.scratch<T>(count)` takes. Add these up for `with_scratch`.
template <class T>
WEFT_INLINE constexpr Index scratch_bytes(detail::Bound count) {
  return (count.value * static_cast<Index>(sizeof(T)) + 15) & ~Index{15};
}

}  // namespace weft
