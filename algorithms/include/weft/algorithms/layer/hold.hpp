// Memory without its type: holding an array's, and taking temporary storage from the pool.
#pragma once

#include <weft/core/array/view.hpp>
#include <weft/core/contract/buffer_bound.hpp>
#include <weft/core/launch/launch_state.hpp>

namespace weft {
// Declared only, as code that is compiled once sees no back end, and so no Array.
template <class T, int Rank, class Layout>
class Array;
}  // namespace weft

namespace weft::detail {

// Keeps an array's memory alive. A launch that captures it is placed and ordered as if it had the array.
class Hold {
 public:
  Hold() = default;
  template <class T, int Rank, class Layout>
  explicit Hold(const Array<T, Rank, Layout>& array, bool only_reads = false)
      : handle_(ArrayAccess::handle(array), only_reads ? Reference::read_only : 0) {}

  // Stands for an object that kernels point to, and calls `release(object)` after the last copy and its last
  // use. Unlike a std::shared_ptr, it can be copied in device code.
  static Hold of_object(Device device, std::string_view label, void* object, void (*release)(void*));

  // Keeps an object until the memory is freed, and then calls `release(object)`. The memory has no other.
  void keep_with(void* object, void (*release)(void*)) const {
    set_owner(handle_.reference(), {object, release});
  }
  // The same memory, ordered as if it were written.
  Hold for_writing() const {
    const Reference counted = handle_.reference();
    return Hold(counted.is(Reference::counted) ? share({counted.bits & ~Reference::read_only}) : counted);
  }
  // See the function of that name.
  void note_exchange(bool is_over) const { detail::note_exchange(handle_.reference(), is_over); }

  // The same for all parts of one array.
  const void* key() const { return handle_.reference().allocation(); }
  bool empty() const { return handle_.reference().allocation() == nullptr; }
  Device device() const { return device_of(handle_.reference()); }
  const std::string& label() const { return label_of(handle_.reference()); }
  // The label in quotes, or words that stand in for a missing one.
  std::string name() const { return name_of(handle_.reference()); }
  bool is_on_host() const { return device().is_host(); }
  // Whether the host's threads alone can use the memory, which is not so if it is pinned or unified.
  bool is_for_host_alone() const { return is_on_host() && kind_of(handle_.reference()) == MemoryKind::local; }

  // Part of the memory as an array of any type, or as a View. Strides are in elements.
  template <class A>
  A array(typename A::element_type* data, const Extents<A::rank>& extents,
          const Extents<A::rank>& strides) const {
    constexpr bool only_reads = std::is_const_v<typename A::element_type>;
    return ArrayAccess::make<A>(Handle(handle_, only_reads ? Reference::read_only : 0), data, extents,
                                strides);
  }
  View view(const void* data, Index element_size, int rank, const Index* extents,
            const Index* strides) const {
    return {handle_.reference(), data, static_cast<std::size_t>(element_size), rank, extents, strides};
  }

  // Whether a kernel or a user's function has captured any part of this memory.
  template <class Holder>
  bool is_captured_by(const Holder& holder) const {
    Launch launch({}, {{}, SourceLine(nullptr, 0)});
    launch.capture(holder);
    return is_among(launch.arrays(), launch.array_count());
  }

 private:
  friend struct Operand;
  friend struct Temporary;
  explicit Hold(Reference owned) : handle_(owned) {}
  bool is_among(const Reference* arrays, int count) const;

  Handle handle_;
};

// An algorithm's array without its type: a view that keeps the memory alive. A default one is no array.
struct Operand : View {
  Operand() = default;
  template <class A>
    requires requires { typename A::layout; }
  explicit Operand(const A& array, bool only_reads = false) {
    if constexpr (requires { array.base(); }) {
      hold = Hold(array.base(), only_reads);
      for (int axis = 0; axis < A::rank; ++axis) origin[axis] = array.begin(axis);
    } else {
      hold = Hold(array, only_reads);
    }
    reference = hold.handle_.reference();
    data = reinterpret_cast<std::byte*>(const_cast<typename A::value_type*>(array.data()));
    element_size = sizeof(typename A::value_type);
    rank = A::rank;
    for (int axis = 0; axis < A::rank; ++axis) {
      extents[axis] = array.extent(axis);
      strides[axis] = array.stride(axis);
    }
  }

  // New memory without gaps for the same indices, or a copy in such memory.
  Operand scratch_on(Device device) const;
  Operand copy_to(Device device) const;

  Hold hold;
};

// Uninitialised memory from the pool, for code that does not know its element type. Code that does makes an
// Array. Either may be dropped as soon as the work that uses it is queued.
struct Temporary {
  Temporary() = default;
  Temporary(Device device, std::string_view label, Index count, Index element_size = 1);

  Hold hold;
  std::byte* data = nullptr;
};

}  // namespace weft::detail
