// weft::ArrayList: many arrays that one kernel holds.
#pragma once

#include <weft/core/array/list_state.hpp>
#include <weft/core/array/offset_array.hpp>

namespace weft {

template <class A>
class ArrayList;

namespace detail {

template <class A>
using OrderInList = std::conditional_t<A::rank != 1 && std::is_same_v<typename A::layout, ColMajor>,
                                       ColMajorInList, RowMajor>;

struct ListAccess {
  template <class A>
  static const SharedList& state(const ArrayList<A>& list) {
    return list.state_;
  }
};

// A handle that counts no reference, as a kernel's are.
template <class T, int Rank, class Layout>
Array<T, Rank, Layout> uncounted(const Array<T, Rank, Layout>& array) {
  return ArrayAccess::make<Array<T, Rank, Layout>>(
      Handle({ArrayAccess::reference(array).bits & ~Reference::counted}), array.data(), array.extents(),
      array.strides());
}

}  // namespace detail

/// Arrays of one type and any extents, on one device. `A` is an Array or an OffsetArray. The list is a handle
/// that keeps them alive, and a kernel that captures it is placed and ordered as if it had captured each.
template <class A>
class ArrayList {
  static_assert(detail::AnyOrigin<A>, "A weft::ArrayList holds weft::Arrays or weft::OffsetArrays.");
  static_assert(A::rank < max_rank, "The arrays of a weft::ArrayList have rank 1 to 5.");

 public:
  using value_type = A;

  /// An empty list.
  WEFT_INLINE ArrayList() : arrays_(nullptr), size_(0) {}

  /// The arrays as they are now: the list does not follow later changes to the vector.
  template <class Other>
    requires std::is_convertible_v<Other, A>
  explicit ArrayList(const std::vector<Other>& arrays) : ArrayList() {
    if (!arrays.empty()) fill(std::vector<A>(arrays.begin(), arrays.end()));
  }

  WEFT_INLINE ArrayList(const ArrayList& other) noexcept : arrays_(other.arrays_), size_(other.size_) {
    WEFT_ON_DEVICE_ELSE(void(), other.state_.empty() ? void() : share(other.state_));
  }
  ArrayList& operator=(const ArrayList&) = default;
  ~ArrayList() = default;

  /// Array `number`, from 0. Only the checked back end tests the number.
  template <detail::Integer Number>
  WEFT_INLINE const A& operator()(Number number) const {
    if constexpr (detail::AccessHooks<A>::present) {
      const auto at = static_cast<Index>(number);
      if (at < 0 || at >= size_) return detail::AccessHooks<A>::missing_from_list(at, size_);
    }
    return arrays_[number];
  }
  template <detail::Integer Number>
  WEFT_INLINE const A& operator[](Number number) const {
    return (*this)(number);
  }

  /// How many arrays there are.
  WEFT_INLINE Index size() const { return size_; }
  WEFT_INLINE bool empty() const { return size_ == 0; }
  WEFT_INLINE const A* begin() const { return arrays_; }
  WEFT_INLINE const A* end() const { return arrays_ + size_; }
  Device device() const { return state_.device(); }

 private:
  friend struct detail::ListAccess;

  void fill(std::vector<A> arrays) {
    std::vector<detail::ListedArray> listed;
    std::vector<A> slots;
    for (const A& array : arrays) {
      const auto& base = detail::base_of(array);
      detail::ListedArray& entry = listed.emplace_back();
      entry.reference = detail::ArrayAccess::reference(base);
      for (int axis = 0; axis < A::rank; ++axis) {
        const int source = detail::turned<detail::MemoryOrder<typename A::layout>, A::rank>(axis);
        entry.begin[axis] = detail::origin_of(array)[source];
        entry.extent[axis] = array.extent(source);
      }
      if constexpr (detail::has_origin<A>) {
        slots.emplace_back(detail::uncounted(base), array.origin());
      } else {
        slots.push_back(detail::uncounted(base));
      }
    }
    auto* const kept = new std::vector<A>(static_cast<std::vector<A>&&>(arrays));
    const detail::Owner owner{kept, [](void* vector) { delete static_cast<std::vector<A>*>(vector); }};
    arrays_ = kept->data();
    size_ = static_cast<Index>(kept->size());
    state_ = detail::SharedList(
        {size_, A::rank, listed.data(), slots.data(), sizeof(A), owner, "a list of arrays"});
  }

  // A launch's copy points to the arrays on their device, and leaves it to the launch to keep them alive.
  void share(const detail::SharedList& state) noexcept {
    if (const void* const slots = state.capture()) {
      arrays_ = static_cast<const A*>(slots);
    } else {
      state_ = state;
    }
  }

  const A* arrays_;
  Index size_;
  detail::SharedList state_;
};

template <class A>
ArrayList(const std::vector<A>&) -> ArrayList<A>;

/// Waits for each of the arrays.
template <class A>
void wait(const ArrayList<A>& list) {
  detail::ListAccess::state(list).wait();
}

}  // namespace weft
