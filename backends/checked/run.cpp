#include "run.hpp"

#include <algorithm>
#include <memory>
#include <weft/core/error.hpp>

#include "../cpu/loops/loops.hpp"
#include "checker.hpp"
#include "order.hpp"

namespace weft::detail::checked {

namespace {

// The most shared memory that any GPU gives one group.
constexpr std::size_t device_scratch_limit = std::size_t{227} << 10;

Index size_of(const Space& space) {
  Index size = 1;
  for (int axis = 0; axis < space.rank; ++axis) size *= space.extent[axis];
  return size;
}

// All that lies above this function's frame is suspended while the phase runs.
[[gnu::noinline]] void enter_phase(bool is_once, int count, void (*item)(const void*, int),
                                   const void* context) {
  Checker* const checker = Checker::current();
  if (checker != nullptr && checker->between_phases()) {
    checker->run_phase(__builtin_frame_address(0), is_once, count, item, context);
    asm volatile("");  // a tail call would reuse this frame
    return;
  }
  if (checker != nullptr) checker->reject_inner_phase();
  for (int flat = 0; flat < count; ++flat) item(context, flat);
}

}  // namespace

struct ItemRun::State {
  State(Launch& launch, const Space& space)
      : checker(launch, space, nullptr), items(size_of(space)), blocks(pieces_in(items, block_size)) {}

  Checker checker;
  Index items;
  Tour blocks;
  std::vector<std::uint16_t> order;
};

ItemRun::ItemRun(Launch& launch, const Space& items)
    : state_(new State(launch, items)), cursor_(&state_->checker.cursor()) {}

ItemRun::~ItemRun() { delete state_; }

bool ItemRun::next_block() {
  if (cursor_->needs_review) state_->checker.review();
  if (failed() || state_->blocks.done()) return false;
  first_ = state_->blocks.next() * block_size;
  const int count = static_cast<int>(std::min<Index>(block_size, state_->items - first_));
  if (count != count_) shuffle(state_->order, count);
  count_ = count;
  order_ = state_->order.data();
  state_->checker.begin_block(first_);
  return true;
}

bool ItemRun::review_item() {
  state_->checker.review();
  return !failed();
}

bool ItemRun::failed() const { return state_->checker.failed(); }

void ItemRun::finish() { state_->checker.finish(); }

void run_groups(Launch& launch, const Space& groups, const int* sizes, std::size_t scratch_bytes,
                void (*group)(const void*, Index, void*), const void* context) {
  if (!launch.device().is_host() && scratch_bytes > device_scratch_limit) {
    throw Error(launch.label().describe() + " asks for " + std::to_string(scratch_bytes) +
                " bytes of scratch for each group, but no GPU has more than " +
                std::to_string(device_scratch_limit) + ". Ask for less in weft::with_scratch.");
  }
  cpu::Workspace scratch(scratch_bytes);
  const auto checker = std::make_unique<Checker>(launch, groups, sizes);

  // Groups are shuffled as items are: near ones run close together, which keeps their memory in the cache.
  const Index count = size_of(groups);
  constexpr Index run_length = 256;
  std::vector<std::uint16_t> order;
  for (Tour runs(pieces_in(count, run_length)); !runs.done() && !checker->failed();) {
    const Index first = runs.next() * run_length;
    const auto length = static_cast<std::size_t>(std::min(run_length, count - first));
    if (length != order.size()) shuffle(order, static_cast<int>(length));
    for (std::size_t at = 0; at < length && !checker->failed(); ++at) {
      checker->run_group(first + order[at], static_cast<std::byte*>(scratch.data()), scratch_bytes, group,
                         context);
    }
  }
  checker->finish();
}

void run_phase(int count, void (*item)(const void*, int), const void* context) {
  enter_phase(false, count, item, context);
}

void run_once(void (*body)(const void*, int), const void* context, void* result, std::size_t result_bytes) {
  Checker* const checker = result != nullptr ? Checker::current() : nullptr;
  if (checker != nullptr) checker->frames().exempt(result, result_bytes);
  enter_phase(true, 1, body, context);
  if (checker != nullptr) checker->frames().end_exemption(result);
}

}  // namespace weft::detail::checked
