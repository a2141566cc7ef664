#include "tiles.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <exception>
#include <mutex>
#include <weft/runtime/allocation.hpp>
#include <weft/runtime/observer.hpp>

#include "tile_plan.hpp"

namespace weft::detail {

namespace {

using Launches = std::span<const PendingLaunches::Kept>;
using Clock = std::chrono::steady_clock;
using RegionNumbers = std::array<int, most_tiled_axes>;

// Launches that run together, by one plan.
class TiledRun {
 public:
  TiledRun(Launches launches, const TilePlan& plan)
      : plan_(plan), rank_(launches[0]->box().rank), sound_(launches.size()) {
    for (const auto& kept : launches) {
      members_.emplace_back(*kept);
      for (const Handle& array : kept->arrays()) {
        const Allocation& memory = *array.reference().allocation();
        if (memory.is_shared()) memory.uses.wait(access_of(array.reference()));
      }
    }
  }

  void run() {
    const Clock::time_point start = Clock::now();
    for (int phase = 0; phase <= rank_; ++phase) {
      list_regions(phase);
      if (regions_.empty()) break;
      CostHistory dear{1e7F};
      backend_runtime().run_on_host({run_regions, this, std::ssize(regions_), 1, &dear, nullptr});
    }
    if (timed_) report(std::chrono::duration<double>(Clock::now() - start).count());

    for (std::size_t at = 0; at < members_.size(); ++at) {
      try {
        if (at == sound_) std::rethrow_exception(failure_);
      } catch (...) {
        rethrow_from(members_[at].kept.label());
      }
      members_[at].launch.end();
    }
  }

 private:
  struct Member {
    explicit Member(const KeptLaunch& of) : kept(of), box(of.box()), launch(of.device(), of.label()) {}
    const KeptLaunch& kept;
    ItemBox box;
    Launch launch;  // takes its fault
    std::atomic<Clock::rep> busy{0};
  };

  void list_regions(int phase) {
    regions_.clear();
    for (int i = 0; i < plan_.axis(0).regions(); ++i) {
      for (int j = 0; j < plan_.axis(1).regions(); ++j) {
        for (int k = 0; k < plan_.axis(2).regions(); ++k) {
          if (i % 2 + j % 2 + k % 2 == phase) regions_.push_back({i, j, k});
        }
      }
    }
  }

  static void run_regions(const void* context, Index begin, Index end) {
    auto& self = *static_cast<TiledRun*>(const_cast<void*>(context));
    for (Index at = begin; at < end; ++at) {
      Index corner[most_tiled_axes] = {};
      self.run_tiles(self.regions_[static_cast<std::size_t>(at)], self.rank_ - 1, corner);
    }
  }

  // A launch's items within a region, along one axis.
  Interval share_of(std::size_t launch, const RegionNumbers& region, int axis) const {
    const ItemBox& box = members_[launch].box;
    const Interval limits = plan_.axis(axis).region(region[static_cast<std::size_t>(axis)], launch);
    return {std::max(limits.begin, box.begin[axis]),
            std::min(limits.end, box.begin[axis] + box.extent[axis])};
  }

  // The first axis is the innermost loop, so that each tile finds what the one before it left.
  void run_tiles(const RegionNumbers& region, int axis, Index* corner) {
    if (axis < 0) return run_tile(region, corner);
    const TilePlan::Axis& along = plan_.axis(axis);
    if (along.tile == 0) return run_tiles(region, axis - 1, corner);
    Interval corners{INT64_MAX, INT64_MIN};
    for (std::size_t launch = 0; launch < members_.size(); ++launch) {
      const Interval items = share_of(launch, region, axis);
      if (items.begin >= items.end) continue;
      corners = {std::min(corners.begin, items.begin - along.back[launch]),
                 std::max(corners.end, items.end - along.back[launch])};
    }
    for (corner[axis] = corners.begin; corner[axis] < corners.end; corner[axis] += along.tile)
      run_tiles(region, axis - 1, corner);
  }

  void run_tile(const RegionNumbers& region, const Index* corner) {
    for (std::size_t launch = 0; launch < sound_.load(std::memory_order_relaxed); ++launch) {
      Index begin[most_tiled_axes], extent[most_tiled_axes];
      bool is_empty = false;
      for (int axis = 0; axis < rank_ && !is_empty; ++axis) {
        const TilePlan::Axis& along = plan_.axis(axis);
        Interval items = share_of(launch, region, axis);
        if (along.tile != 0) {
          const Index edge = corner[axis] + along.back[launch];
          items = {std::max(items.begin, edge), std::min(items.end, edge + along.tile)};
        }
        is_empty = items.begin >= items.end;
        begin[axis] = items.begin;
        extent[axis] = is_empty ? 0 : items.end - items.begin;
      }
      if (!is_empty) run_part(launch, begin, extent);
    }
  }

  // After an exception the launches before the failed one still run to their end, as they would one by one.
  void run_part(std::size_t launch, const Index* begin, const Index* extent) {
    Member& member = members_[launch];
    const Clock::time_point start = timed_ ? Clock::now() : Clock::time_point();
    try {
      const Launch::Running running(&member.launch);
      member.kept.type().run_part(member.kept.work(), begin, extent);
    } catch (...) {
      const std::lock_guard lock(failure_mutex_);
      if (launch < sound_) {
        failure_ = std::current_exception();
        sound_ = launch;
      }
    }
    if (timed_) member.busy.fetch_add((Clock::now() - start).count(), std::memory_order_relaxed);
  }

  // Each kernel gets its part of the time that has passed, and they are shown one after the other.
  void report(double seconds) const {
    double total = 1;
    for (const Member& member : members_) total += static_cast<double>(member.busy);
    double ago = seconds;
    for (const Member& member : members_) {
      const double own = seconds * static_cast<double>(member.busy) / total;
      const double busy = std::chrono::duration<double>(Clock::duration(member.busy)).count();
      observe_past({Activity::Kind::kernel, member.kept.label(), member.kept.items(), host()}, ago, own,
                   busy);
      ago -= own;
    }
  }

  const TilePlan& plan_;
  const int rank_;
  const bool timed_ = may_be_observed.load(std::memory_order_relaxed);
  std::deque<Member> members_;
  std::vector<RegionNumbers> regions_;
  std::atomic<std::size_t> sound_;  // how many launches come before the first that threw
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_tiles(const std::vector<PendingLaunches::Kept>& launches, Index reach) {
  for (Launches left = launches; !left.empty();) {
    const TilePlan plan(left, reach, host_thread_count());
    if (plan.launches() > 1) {
      TiledRun(left.first(plan.launches()), plan).run();
    } else {
      try {
        left[0]->run();
      } catch (...) {
        rethrow_from(left[0]->label());
      }
    }
    left = left.subspan(plan.launches());
  }
}

}  // namespace weft::detail
