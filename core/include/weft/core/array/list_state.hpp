// What lies behind an ArrayList, without its types.
#pragma once

#include <weft/core/array/handle.hpp>
#include <weft/core/launch/ranges/box_table.hpp>

namespace weft::detail {

// One of a list's arrays. Its axes are in running order.
struct ListedArray {
  Reference reference;
  Index begin[max_rank], extent[max_rank];
};

struct ListRequest {
  Index count;
  int rank;  // of the arrays
  const ListedArray* arrays;
  const void* slots;  // the arrays as a kernel holds them
  std::size_t slot_size;
  Owner owner;  // of the arrays as host code holds them; released also if the request is refused
  std::string_view label;
};

// Where the boxes of a list's arrays are.
struct HeldBoxes {
  Handle memory;
  BoxTable table;
};

struct ListState;

// Shares a state among the copies of a list and of its range.
class SharedList {
 public:
  WEFT_INLINE SharedList() : state_(nullptr) {}
  explicit SharedList(const ListRequest& request);
  WEFT_INLINE SharedList(const SharedList& other) noexcept : state_(other.state_) {
    WEFT_ON_DEVICE_ELSE(void(), state_ != nullptr ? retain() : void());
  }
  SharedList& operator=(SharedList other) noexcept {
    ListState* const old = state_;
    state_ = other.state_;
    other.state_ = old;
    return *this;
  }
  WEFT_INLINE ~SharedList() { WEFT_ON_DEVICE_ELSE(void(), state_ != nullptr ? release() : void()); }

  WEFT_INLINE bool empty() const { return state_ == nullptr; }

  // While a launch is copying its kernel, notes every array and returns the slots. Otherwise null.
  const void* capture() const noexcept;

  Device device() const;
  void wait() const;
  // The least box that holds all the others.
  void bounds(Index* begin, Index* extent) const;
  BoxTable boxes_on_host() const;
  HeldBoxes boxes_for(Device device) const;

 private:
  void retain() const noexcept;
  void release() noexcept;

  ListState* state_;
};

[[noreturn]] void reject_list_in_kernel();

}  // namespace weft::detail
