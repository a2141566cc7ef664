// The loops of the checked back end that are compiled once, as its templates see them.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>

namespace weft::detail::checked {

// A box without its rank as a template argument. `reversed` says that the kernel gets the axes in the other
// order.
struct Space {
  int rank;
  const Index* begin;
  const Index* extent;
  bool reversed;
};

// A launch of items, handed out in shuffled blocks that are those of `reduce`.
class ItemRun {
 public:
  // What the kernel's loop shares with the checks, so that an item that touches nothing costs no call.
  struct Cursor {
    int item = -1;  // within the block; -1 while none is running
    bool needs_review = false;
  };

  ItemRun(Launch& launch, const Space& items);
  ~ItemRun();
  ItemRun(const ItemRun&) = delete;
  ItemRun& operator=(const ItemRun&) = delete;

  // Moves to another block. False after the last one, or after a fault.
  bool next_block();
  Index first() const { return first_; }
  int count() const { return count_; }

  // Calls item(k) for every k below `count()`. False if a fault cut that short.
  template <class Item>
  bool run_block(const Item& item) {
    Cursor& cursor = *cursor_;
    const std::uint16_t* const order = order_;
    for (const std::uint16_t *next = order, *end = order + count_; next != end; ++next) {
      const int k = *next;
      cursor.item = k;
      item(k);
      if (cursor.needs_review && !review_item()) return false;
    }
    cursor.item = -1;
    return true;
  }

  bool failed() const;
  // Throws the launch's fault, unless an assertion failed before it, which core will throw instead.
  void finish();

 private:
  struct State;
  bool review_item();

  State* state_;
  Cursor* cursor_;
  const std::uint16_t* order_ = nullptr;
  Index first_ = 0;
  int count_ = 0;
};

// Calls group(context, position, scratch) for every position in a box of groups of the given sizes.
void run_groups(Launch& launch, const Space& groups, const int* sizes, std::size_t scratch_bytes,
                void (*group)(const void*, Index, void*), const void* context);

// A phase of the running group: item(context, flat) for each of its first `count` items.
void run_phase(int count, void (*item)(const void*, int), const void* context);

// Calls body(context, 0), which may store its value in `result`.
void run_once(void (*body)(const void*, int), const void* context, void* result, std::size_t result_bytes);

}  // namespace weft::detail::checked
