// What arrays, tiles and atomics tell the checked back end.
#pragma once

#include <weft/core/array/handle.hpp>
#include <weft/core/contract/access_hooks.hpp>

#include "operators/laws.hpp"

namespace weft::detail::checked {

// Which pattern marks an element as never written; see poison.hpp.
enum class Poison : std::uint8_t { none, truth, narrow, integer, real, structure };

// An element's type, as far as the checks care.
struct ElementType {
  std::uint32_t size;
  Poison poison;
  bool writable;
};

template <class T>
constexpr Poison poison_for() {
  if (std::is_empty_v<T>) return Poison::none;
  if (std::is_same_v<T, bool>) return Poison::truth;
  if (sizeof(T) < 4) return Poison::narrow;
  if (std::is_integral_v<T> || std::is_enum_v<T>) return Poison::integer;
  return std::is_floating_point_v<T> ? Poison::real : Poison::structure;
}

template <class T>
inline constexpr ElementType element_of{sizeof(T), poison_for<std::remove_cv_t<T>>(), !std::is_const_v<T>};

enum class AtomicUse : std::uint8_t { load, store, exchange, update, compare, group_update };

// These two return the element, or for an index out of bounds a stand-in that the kernel can safely use.
// They take no pointer to const, since a compiler would then warn of tiles that are not yet written.
void* array_element(Reference array, void* if_inside, ElementType element, int rank, const Index* indices,
                    const Index* extents, const Index* origin);
void* tile_element(void* first, void* if_inside, ElementType element, int rank, const Index* indices,
                   const Index* extents);

void bad_slice(Reference array, int rank, const Index* extents, const Index* origin, int axis, StepSpan part,
               bool single);
const void* missing_from_list(Index index, Index size, std::size_t array_size);
void data_taken(Reference array);
void made_uninitialized(Reference array, void* first, Index count, ElementType element);
void tile_begins(void* first, Index count, ElementType element, int line);
void tile_ends(void* first) noexcept;
void scratch_taken(void* first, Index count, ElementType element);
void lane_step(bool begins);
void lanes_may_idle();
// Of interest only while this thread runs groups. The flag spares the loops of `reduce` a call per value.
void storage_used(void* storage, std::size_t bytes);
extern constinit thread_local bool runs_groups;
// The bits of a Reference that call for more than a test of the bounds: all, or in a light launch `counted`.
extern constinit thread_local std::uintptr_t watched_bits;

struct Touch;

// Lives for the length of an atomic operation.
class AtomicScope {
 public:
  AtomicScope(const void* target, AtomicUse use, bool changes = true);
  ~AtomicScope();
  AtomicScope(const AtomicScope&) = delete;
  AtomicScope& operator=(const AtomicScope&) = delete;

 private:
  const void* target_;
  Touch* touch_;
};

}  // namespace weft::detail::checked

namespace weft::detail {

template <class T>
  requires true
struct AccessHooks<T> {
  static constexpr bool present = true;

  [[gnu::always_inline]] static bool lets_pass(Reference array) {
    return (array.bits & checked::watched_bits) == 0;
  }

  // Always inlined, so that the return address tells a kernel's accesses apart.
  [[gnu::always_inline]] static T& element(Reference array, T* if_inside, int rank, const Index* indices,
                                           const Index* extents, const Index* origin) {
    return *static_cast<T*>(
        checked::array_element(array, untyped(if_inside), type, rank, indices, extents, origin));
  }
  static const T& missing_from_list(Index index, Index size) {
    return *static_cast<const T*>(checked::missing_from_list(index, size, sizeof(T)));
  }
  static T& tile_element(T* first, int rank, const Index* indices, const Index* extents) {
    bool inside = true;
    Index offset = 0;
    for (int axis = 0; axis < rank && inside; ++axis) {
      inside = indices[axis] >= 0 && indices[axis] < extents[axis];
      offset = offset * extents[axis] + (inside ? indices[axis] : 0);
    }
    if (inside && checked::watched_bits == Reference::counted) return first[offset];
    return *static_cast<T*>(checked::tile_element(untyped(first), inside ? untyped(first + offset) : nullptr,
                                                  type, rank, indices, extents));
  }

  static constexpr auto bad_slice = checked::bad_slice;
  static void data_taken(Reference array) {
    if (array.is(Reference::counted)) checked::data_taken(array);
  }
  static void made_uninitialized(Reference array, T* first, Index count) {
    checked::made_uninitialized(array, untyped(first), count, type);
  }
  static void tile_begins(T* first, Index count, int line) {
    checked::tile_begins(untyped(first), count, type, line);
  }
  static void tile_ends(T* first) { checked::tile_ends(untyped(first)); }
  static void scratch_taken(T* first, Index count) { checked::scratch_taken(untyped(first), count, type); }
  static void storage_used(void* storage, std::size_t bytes) {
    if (checked::runs_groups) checked::storage_used(storage, bytes);
  }

  static constexpr auto lane_step = checked::lane_step;
  static constexpr auto lanes_may_idle = checked::lanes_may_idle;
  template <class Op>
  static void check_operator(const T* values, Index count, Op& op, bool must_commute) {
    checked::check_operator(values, count, op, must_commute);
  }
  template <class Compare>
  static void check_order(Index first, Index stride, int count, const Compare& comes_before) {
    checked::check_order(first, stride, count, comes_before);
  }

 private:
  static constexpr checked::ElementType type = checked::element_of<T>;
  [[gnu::always_inline]] static void* untyped(T* pointer) {
    return const_cast<std::remove_cv_t<T>*>(pointer);
  }
};

}  // namespace weft::detail
