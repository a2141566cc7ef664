// The part of an Array that shares its memory, and that lets a launch see which arrays a kernel holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <weft/core/array/layout.hpp>
#include <weft/core/queue.hpp>

namespace weft::detail {

struct Allocation;

// A pointer to an Allocation, with flags in its low bits. Plain data: it owns nothing.
struct Reference {
  static constexpr std::uintptr_t counted = 1;  // clear in the copies that kernels hold
  static constexpr std::uintptr_t read_only = 2;
  static constexpr std::uintptr_t unordered = 4;
  // Set in place of `counted` for a kernel on `host()`, which may store copies of the handle.
  static constexpr std::uintptr_t lent = 8;

  std::uintptr_t bits;

  WEFT_INLINE bool is(std::uintptr_t flag) const { return (bits & flag) != 0; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the flags share the pointer's word to keep kernels small
  Allocation* allocation() const { return reinterpret_cast<Allocation*>(bits & ~std::uintptr_t{15}); }
};

// While a launch is copying its kernel, notes the array and returns an uncounted reference. Otherwise counts.
Reference share(Reference array) noexcept;
// Counts a kernel's reference, if this thread is running a kernel on the host.
Reference count_in_kernel(Reference uncounted) noexcept;
void release(Reference counted) noexcept;

class Handle {
 public:
  WEFT_INLINE Handle() : reference_{0} {}
  explicit Handle(Reference owned) : reference_(owned) {}
  WEFT_INLINE Handle(const Handle& other) noexcept : Handle(other, 0) {}
  WEFT_INLINE Handle(const Handle& other, std::uintptr_t flags) noexcept
      : reference_{other.reference_.bits | flags} {
    WEFT_ON_DEVICE_ELSE(void(), reference_.is(Reference::counted | Reference::lent)
                                    ? void(reference_ = share(reference_))
                                    : void());
  }
  WEFT_INLINE Handle(Handle&& other) noexcept : reference_(other.reference_) { other.reference_.bits = 0; }
  WEFT_INLINE Handle& operator=(Handle other) noexcept {
    const Reference old = reference_;
    reference_ = other.reference_;
    other.reference_ = old;
    return *this;
  }
  WEFT_INLINE ~Handle() { WEFT_ON_DEVICE_ELSE(void(), is_counted() ? release(reference_) : void()); }

  WEFT_INLINE Reference reference() const { return reference_; }

  // For a handle that may be stored where it outlives the kernel that made it.
  WEFT_INLINE void make_lasting() {
    WEFT_ON_DEVICE_ELSE(void(), is_counted() || reference_.allocation() == nullptr
                                    ? void()
                                    : void(reference_ = count_in_kernel(reference_)));
  }

 private:
  WEFT_INLINE bool is_counted() const { return reference_.is(Reference::counted); }
  Reference reference_;
};

// The library's way in to an Array's private parts.
struct ArrayAccess {
  template <class A>
  WEFT_INLINE static const Handle& handle(const A& array) {
    return array.handle_;
  }
  template <class A>
  WEFT_INLINE static Reference reference(const A& array) {
    return array.handle_.reference();
  }
  template <class A, class T, int Rank>
  WEFT_INLINE static A make(Handle handle, T* data, const Extents<Rank>& extents,
                            const Extents<Rank>& strides) {
    return A(static_cast<Handle&&>(handle), data, extents, strides);
  }
};

enum class MemoryKind : std::uint8_t { local, unified, pinned };

// Everything that an Array's constructor was told.
struct ArrayRequest {
  std::size_t element_size;
  Index* extents;
  int rank = 0;
  Place place{};
  MemoryKind kind = MemoryKind::local;
  bool zeroed = true;
  std::string_view label{};
};

// What lives as long as an array's memory. `release(object)` is called after the last handle, and for wrapped
// memory after the last use too.
struct Owner {
  void* object = nullptr;
  void (*release)(void*) = nullptr;
};

struct NewArray {
  Reference reference;
  void* data;
};

NewArray allocate(const ArrayRequest& request);
Reference wrap_memory(const ArrayRequest& request, const void* data, const Index* strides, Owner owner);

// Gives an owner to memory that has none.
void set_owner(Reference array, Owner owner) noexcept;

Device device_of(Reference array);
MemoryKind kind_of(Reference array);
const std::string& label_of(Reference array);
// The array's label in quotes, or words that stand in for a missing one.
std::string name_of(Reference array);
// Such as "3 x 4".
std::string extents_text(int rank, const Index* extents);
// The first and the last index of each axis, such as "-2..5 x 1..4".
std::string bounds_text(int rank, const Index* origin, const Index* extents);

void wait_for(Reference array);
void prefetch(Reference array, Place to);

// Throws on the host. In a kernel, which must not throw, it records a fault.
void reject_slice(Reference array, int axis, Span bounds, StepSpan part, bool single);

}  // namespace weft::detail
