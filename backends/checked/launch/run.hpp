// The loops of the checked back end that are compiled once, as its templates see them.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>

namespace weft::detail::checked {

// A box without its rank as a template argument. `reversed` says that the kernel gets the axes in the other
// order.
struct AnyBox {
  int rank;
  const Index* begin;
  const Index* extent;
  bool reversed;
  // Where a position stands for other indices than the box's; see ItemNames.
  int (*write_indices)(const void* body, Index position, Index* indices) = nullptr;
  const void* body = nullptr;
};

inline Index size_of(const AnyBox& space) {
  Index size = 1;
  for (int axis = 0; axis < space.rank; ++axis) size *= space.extent[axis];
  return size;
}

// A callable as the function pointer and context that these loops take.
template <class Callable, class... Arguments>
void call_erased(const void* callable, Arguments... arguments) {
  (*static_cast<const Callable*>(callable))(arguments...);
}

// What the kernel's loop shares with the checks, so that an item that touches nothing costs no call.
struct ItemCursor {
  int item = -1;  // within the block; -1 while none is running
  bool needs_review = false;
};

class Checker;

// Some of a launch's items, which are a block of `reduce` but in a dry run.
class CheckedBlock {
 public:
  CheckedBlock(Checker& checker, Index first, int count, const std::uint16_t* order);

  Index first() const { return first_; }
  int count() const { return count_; }
  // Whether other threads are running the same kernel.
  bool has_company() const { return has_company_; }

  // Calls item(k) for every k below `count()`. False if a fault cut that short.
  template <class Item>
  bool run(const Item& item) {
    ItemCursor& cursor = cursor_;
    for (const std::uint16_t *next = order_, *end = order_ + count_; next != end; ++next) {
      const int k = *next;
      cursor.item = k;
      item(k);
      if (cursor.needs_review && !review_item()) return false;
    }
    cursor.item = -1;
    return true;
  }

  // What the running item returned.
  void note_value(const void* value, std::size_t bytes) {
    if (is_dry_run_) note_in_dry_run(value, bytes);
  }

 private:
  bool review_item();
  void note_in_dry_run(const void* value, std::size_t bytes);

  Checker& checker_;
  ItemCursor& cursor_;
  const std::uint16_t* order_;
  Index first_;
  int count_;
  bool has_company_, is_dry_run_;
};

// The launch's copy of a kernel, which on a device must not change.
struct Captures {
  const void* bytes;
  std::size_t size;
};

// Calls run(context, block) for every block of the items, which in a light launch holds `light_block`. Throws
// the launch's fault, unless an assertion failed before it, which core will throw instead. It then returns
// false, and some blocks have not run.
bool run_items(Launch& launch, const AnyBox& items, int light_block, Captures captures,
               void (*run)(const void*, CheckedBlock&), const void* context);

// The sizes of a group that stands for a team. No usual stride is a multiple of this one, so two indices that
// race seldom fall to the same member.
inline constexpr int team_sizes[max_rank] = {67, 1, 1, 1, 1, 1};

// Calls group(context, position, scratch) for every position in a box of groups of the given sizes.
void run_groups(Launch& launch, const AnyBox& groups, Captures captures, const int* sizes,
                std::size_t scratch_bytes, void (*group)(const void*, Index, void*), const void* context);

// A phase of the running group: item(context, flat) for each of its first `count` items.
void run_phase(int count, void (*item)(const void*, int), const void* context);

// Calls body(context, 0), which may store its value in `result`.
void run_once(void (*body)(const void*, int), const void* context, void* result, std::size_t result_bytes);

}  // namespace weft::detail::checked
