#include "collectives.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <weft_sim/device.hpp>

#include "calls.hpp"
#include "fiber.hpp"
#include "grid.hpp"

namespace weft_sim {
namespace {

using Lanes = std::uint64_t;

constexpr std::uint64_t absent_lane_poison = 0x7ff7beef7ff7beef;

struct Warp {
  Lanes live;
  Lanes at_barrier;
  Lanes exchanging;
};

struct Offer {
  Lanes mask;
  std::uint64_t value;
  unsigned source;
  Exchanged result;
};

struct Block {
  unsigned lanes;
  int lane_bits;
  unsigned live;
  unsigned at_barrier;
  int barrier_line;
  int votes;
  int last_votes;
  Warp warps[most_fibers / 32];
  Offer offers[most_fibers];
  unsigned waiting[most_fibers];
};

Block block;

constexpr Lanes bit(unsigned lane) { return Lanes{1} << lane; }
unsigned lane_of(unsigned thread) { return thread & (block.lanes - 1); }
Warp& warp_of(unsigned thread) { return block.warps[thread >> block.lane_bits]; }

template <class Action>
void for_lanes(Lanes lanes, Action action) {
  for (; lanes != 0; lanes &= lanes - 1) action(static_cast<unsigned>(std::countr_zero(lanes)));
}

void open_barrier_if_full() {
  if (block.at_barrier != block.live) return;
  for (unsigned k = 0; k < block.at_barrier; ++k) wake_thread(block.waiting[k]);
  for (Warp& warp : block.warps) warp.at_barrier = 0;
  ++tally.block_barriers;
  block.last_votes = block.votes;
  block.votes = 0;
  block.at_barrier = 0;
}

// On NVIDIA a mask names who must come. On AMD it is whoever is there once no other lane can run.
void exchange_if_full(unsigned thread, Lanes mask) {
  Warp& warp = warp_of(thread);
  Lanes present = warp.live & (mask == active_lanes ? ~warp.at_barrier : mask);
  if ((present & ~warp.exchanging) != 0) return;

  const unsigned first = thread - lane_of(thread);
  Offer* const offers = block.offers + first;
  if (mask == active_lanes) {
    for_lanes(present, [&](unsigned lane) { present &= offers[lane].mask == mask ? ~Lanes{0} : ~bit(lane); });
  }
  Lanes ballot = 0;
  bool same_mask = true;
  for_lanes(present, [&](unsigned lane) {
    same_mask &= offers[lane].mask == mask;
    ballot |= offers[lane].value != 0 ? bit(lane) : 0;
  });
  if (!same_mask) return;
  for_lanes(present, [&](unsigned lane) {
    const unsigned source = offers[lane].source;
    offers[lane].result = {(present & bit(source)) != 0 ? offers[source].value : absent_lane_poison, ballot};
    wake_thread(first + lane);
  });
  warp.exchanging &= ~present;
}

void recheck_exchanges(unsigned thread) {
  const Warp& warp = warp_of(thread);
  const unsigned first = thread - lane_of(thread);
  for_lanes(warp.exchanging, [&](unsigned lane) {
    if ((warp.exchanging & bit(lane)) != 0) exchange_if_full(thread, block.offers[first + lane].mask);
  });
}

// A source outside the lane's own segment of `width` lanes leaves it with its own value.
unsigned source_of(unsigned lane, Shuffle shuffle, unsigned operand, unsigned width) {
  const unsigned offset = lane & (width - 1);
  switch (shuffle) {
    case Shuffle::index:
      return lane - offset + (operand & (width - 1));
    case Shuffle::up:
      return operand <= offset ? lane - operand : lane;
    case Shuffle::down:
      return operand < width - offset ? lane + operand : lane;
    case Shuffle::butterfly:
      break;
  }
  return (lane ^ operand) < lane - offset + width ? lane ^ operand : lane;
}

}  // namespace

void begin_collectives(unsigned threads) {
  if (place.lanes != 32 && place.lanes != 64) violation("%d lanes: the choice is 32 or 64", place.lanes);
  block.lanes = static_cast<unsigned>(place.lanes);
  block.lane_bits = std::countr_zero(block.lanes);
  block.live = threads;
  block.at_barrier = 0;
  block.votes = 0;
  for (unsigned first = 0; first < threads; first += block.lanes) {
    warp_of(first) = {~Lanes{0} >> (64 - std::min(block.lanes, threads - first)), 0, 0};
  }
}

void leave_collectives(unsigned thread) {
  Warp& warp = warp_of(thread);
  warp.live &= ~bit(lane_of(thread));
  --block.live;
  if (warp.exchanging != 0) recheck_exchanges(thread);
  if (block.at_barrier != 0) open_barrier_if_full();
}

int block_barrier(int line, bool vote) {
  const unsigned thread = running_thread("__syncthreads");
  if (block.at_barrier != 0 && line != block.barrier_line) {
    violation("threads of one block wait at different barriers, on lines %d and %d", block.barrier_line,
              line);
  }
  block.barrier_line = line;
  block.votes += vote ? 1 : 0;
  block.waiting[block.at_barrier++] = thread;
  Warp& warp = warp_of(thread);
  warp.at_barrier |= bit(lane_of(thread));
  if (warp.exchanging != 0) recheck_exchanges(thread);
  open_barrier_if_full();
  suspend_thread();
  return block.last_votes;
}

Exchanged exchange(std::uint64_t mask, std::uint64_t value, Shuffle shuffle, unsigned operand, int width) {
  const unsigned thread = running_thread("a shuffle or vote");
  const unsigned lane = lane_of(thread);
  const auto segment = static_cast<unsigned>(width);
  if ((segment & (segment - 1)) != 0 || segment - 1 >= block.lanes) {
    violation("a shuffle's width is %d; it must be a power of two up to %u", width, block.lanes);
  }
  if (vendor.lanes_need_mask && (mask & bit(lane)) == 0) {
    violation("lane %u is missing from its own mask %#lx", lane, mask);
  }
  Offer& offer = block.offers[thread];
  offer.mask = mask;
  offer.value = value;
  offer.source = source_of(lane, shuffle, operand, segment);
  warp_of(thread).exchanging |= bit(lane);
  exchange_if_full(thread, mask);
  // This lane may have been the last that others, who name no mask, were waiting for.
  if (!vendor.lanes_need_mask && mask != active_lanes) recheck_exchanges(thread);
  suspend_thread();
  return offer.result;
}

void meet_in_row(unsigned lanes) {
  exchange(Lanes{lanes} << (lane_of(running_thread("a barrier of lanes")) & 32), 0, Shuffle::index, 0, 32);
}

}  // namespace weft_sim
