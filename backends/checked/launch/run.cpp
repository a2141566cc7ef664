#include "run.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <numeric>
#include <weft/core/error.hpp>

#include "../../cpu/loops/loops.hpp"
#include "../../openmp/scheduler.hpp"
#include "../../serial/scheduler.hpp"
#include "../memory/watcher.hpp"
#include "../reports/ledger.hpp"
#include "checker.hpp"
#include "order.hpp"

namespace weft::detail::checked {

namespace {

#ifdef WEFT_HOST_OPENMP
using LightScheduler = openmp::Scheduler;
#else
using LightScheduler = serial::Scheduler;
#endif

// The most shared memory that any GPU gives one group.
constexpr std::size_t device_scratch_limit = std::size_t{227} << 10;

const std::uint16_t* in_order() {
  static constexpr auto numbers = [] {
    std::array<std::uint16_t, block_size> rising{};
    std::iota(rising.begin(), rising.end(), std::uint16_t{0});
    return rising;
  }();
  return numbers.data();
}

// Shares the units among threads, each with a Checker of its own. The fault of the first unit that has one
// counts.
bool run_lightly(const CheckedLaunch& work, Index units,
                 const std::function<void(Checker&, Index)>& run_unit) {
  forget_what_goes_unseen(work.launch);
  std::mutex mutex;
  std::atomic<Index> first_failed{units};
  Verdict verdict;
  const auto run_piece = [&](Index begin, Index end) {
    Checker checker(work, Depth::light);
    for (Index unit = begin; unit < end && unit < first_failed; ++unit) {
      run_unit(checker, unit);
      if (!checker.failed()) continue;
      const std::lock_guard lock(mutex);
      if (unit > first_failed) return;
      first_failed = unit;
      verdict = checker.verdict();
    }
  };
  CostHistory unknown;
  const Job job{call_erased<decltype(run_piece), Index, Index>, &run_piece, units, 1, &unknown, &work.launch};
  Checker::current() == nullptr ? LightScheduler::run(job) : serial::Scheduler::run(job);
  return conclude(work.launch, verdict);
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

CheckedBlock::CheckedBlock(Checker& checker, Index first, int count, const std::uint16_t* order)
    : checker_(checker),
      cursor_(checker.cursor()),
      order_(order),
      first_(first),
      count_(count),
      has_company_(checker.is_light()),
      is_dry_run_(checker.dry_run() != nullptr) {
  checker.begin_block(first);
}

bool CheckedBlock::review_item() {
  checker_.review();
  return !checker_.failed();
}

void CheckedBlock::note_in_dry_run(const void* value, std::size_t bytes) {
  checker_.dry_run()->note(value, bytes);
}

bool run_items(Launch& launch, const AnyBox& items, int light_block, Captures captures,
               void (*run)(const void*, CheckedBlock&), const void* context) {
  const auto run_some = [&](Checker& checker, Index first, Index count, const std::uint16_t* order) {
    CheckedBlock block(checker, first, static_cast<int>(count), order);
    run(context, block);
    if (checker.cursor().needs_review) checker.review();
  };
  const auto run_one = [&](Checker& checker, Index position) { run_some(checker, position, 1, in_order()); };
  const CheckedLaunch work{launch,           items, nullptr, captures, reinterpret_cast<const void*>(run),
                           std::ref(run_one)};
  const Index count = size_of(items), blocks = pieces_in(count, block_size);
  const auto length_of = [&](Index block) { return std::min<Index>(block_size, count - block * block_size); };
  if (!admit_to_full_checks(launch.label())) {
    return run_lightly(work, pieces_in(count, light_block), [&](Checker& checker, Index block) {
      const Index first = block * light_block;
      run_some(checker, first, std::min<Index>(light_block, count - first), in_order());
    });
  }

  const auto checker = std::make_unique<Checker>(work, Depth::full);
  checker->try_without_host_memory();
  std::vector<std::uint16_t> order;
  for (Tour tour(blocks); !tour.done() && !checker->failed();) {
    const Index block = tour.next(), length = length_of(block);
    if (length != std::ssize(order)) shuffle(order, static_cast<int>(length));
    run_some(*checker, block * block_size, length, order.data());
    checker->compare_captures();
  }
  return checker->finish();
}

void run_groups(Launch& launch, const AnyBox& groups, Captures captures, const int* sizes,
                std::size_t scratch_bytes, void (*group)(const void*, Index, void*), const void* context) {
  if (!launch.device().is_host() && sizes != team_sizes && scratch_bytes > device_scratch_limit) {
    throw Error(launch.label().describe() + " asks for " + std::to_string(scratch_bytes) +
                " bytes of scratch for each group, but no GPU has more than " +
                std::to_string(device_scratch_limit) + ". Ask for less in weft::with_scratch.");
  }
  const auto run_one = [&](Checker& checker, Index position) {
    cpu::Workspace scratch(scratch_bytes);
    checker.run_group(position, static_cast<std::byte*>(scratch.data()), scratch_bytes, group, context);
  };
  const CheckedLaunch work{launch,           groups, sizes, captures, reinterpret_cast<const void*>(group),
                           std::ref(run_one)};
  const Index count = size_of(groups);
  if (!admit_to_full_checks(launch.label())) {
    run_lightly(work, count, std::ref(run_one));
    return;
  }

  // Groups are shuffled as items are: near ones run close together, which keeps their memory in the cache.
  const auto checker = std::make_unique<Checker>(work, Depth::full);
  checker->try_without_host_memory();
  constexpr Index run_length = 256;
  std::vector<std::uint16_t> order;
  for (Tour runs(pieces_in(count, run_length)); !runs.done() && !checker->failed();) {
    const Index first = runs.next() * run_length;
    const auto length = static_cast<std::size_t>(std::min(run_length, count - first));
    if (length != order.size()) shuffle(order, static_cast<int>(length));
    for (std::size_t at = 0; at < length && !checker->failed(); ++at) {
      run_one(*checker, first + order[at]);
      checker->compare_captures();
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
