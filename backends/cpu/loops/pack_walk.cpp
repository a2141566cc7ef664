#include "pack_walk.hpp"

#include <algorithm>
#include <utility>
#include <weft/core/contract/contract.hpp>

namespace weft::detail::cpu {

namespace {

class IdleLanes {
 public:
  explicit IdleLanes(int count)
      : outer_(std::exchange(idle_lanes, count)),
        outer_launch_(std::exchange(launch_in_packs, Launch::Running::launch())) {}
  ~IdleLanes() {
    idle_lanes = outer_;
    launch_in_packs = outer_launch_;
  }
  IdleLanes(const IdleLanes&) = delete;
  IdleLanes& operator=(const IdleLanes&) = delete;

 private:
  int outer_;
  const Launch* outer_launch_;
};

constexpr Index origin[max_rank] = {};

}  // namespace

// The body that an ItemWalk is given, which cuts the positions into boxes.
struct PackWalk::Cutter {
  const PackWalk& walk;
  void* values;
  Index first_position;  // that of the item whose value comes first

  // `offsets` count from the launch's first item.
  void run_box(const Index* offsets, const Index* extents) const {
    const PackLoops& loops = walk.loops_;
    Index begin[max_rank], extent[max_rank];
    PackSink results{values, -first_position, walk.strides_};
    Index items = 1;
    for (int axis = 0; axis < walk.rank_; ++axis) {
      begin[axis] = walk.begin_[axis] + offsets[axis];
      extent[axis] = extents[axis];
      results.first += offsets[axis] * walk.strides_[axis];
      items *= extents[axis];
    }
    const Index rest = extents[loops.axis] & (loops.lanes - 1), whole = extents[loops.axis] - rest;
    if (rest == 0) {
      const IdleLanes none(0);
      return loops.whole(walk.body_, begin, extent, results);
    }

    // The rows' ends follow while their memory is still in the cache.
    const Index rows = loops.axis == 0 ? 1 : extents[0];
    const Index band =
        rows == 1 || items <= walk.band_items_ ? rows : std::max<Index>(1, walk.band_items_ / (items / rows));
    const Index start = begin[loops.axis];
    for (Index row = 0; row < rows; row += band) {
      if (loops.axis != 0) extent[0] = std::min(band, rows - row);
      if (whole != 0) {
        const IdleLanes none(0);
        begin[loops.axis] = start;
        extent[loops.axis] = whole;
        loops.whole(walk.body_, begin, extent, results);
      }
      const IdleLanes idle(loops.lanes - static_cast<int>(rest));
      begin[loops.axis] = start + whole;
      extent[loops.axis] = rest;
      loops.tail(walk.body_, begin, extent,
                 {values, results.first + whole * walk.strides_[loops.axis], walk.strides_});
      begin[0] += extent[0];
      results.first += extent[0] * walk.strides_[0];
    }
  }

  static void of_items(void* cutter, const Index* offsets, const Index* extents,
                       const ValueSink& /*results*/) {
    static_cast<const Cutter*>(cutter)->run_box(offsets, extents);
  }

  static void of_packs(void* context, const Index* offsets, const Index* extents,
                       const ValueSink& /*results*/) {
    const Cutter& cutter = *static_cast<const Cutter*>(context);
    const int packed = cutter.walk.loops_.axis, lanes = cutter.walk.loops_.lanes;
    Index first[max_rank], count[max_rank];
    for (int axis = 0; axis < cutter.walk.rank_; ++axis) {
      first[axis] = offsets[axis] * (axis == packed ? lanes : 1);
      count[axis] = axis == packed ? std::min(extents[axis] * lanes, cutter.walk.extent_[axis] - first[axis])
                                   : extents[axis];
    }
    cutter.run_box(first, count);
  }

  // A walk whose positions are packs.
  ItemWalk in_packs() {
    static constexpr Loops by_packs{of_packs, INT64_MIN, INT64_MAX, of_packs};
    return {by_packs, this, walk.rank_, origin, walk.packs_};
  }
};

PackWalk::PackWalk(const PackLoops& loops, void* body, int rank, const Index* begin, const Index* extent)
    : loops_(loops), body_(body), rank_(rank), begin_(begin), extent_(extent), strides_{}, packs_{} {
  Index stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    strides_[axis] = stride;
    stride *= extent[axis];
    packs_[axis] = axis == loops.axis
                       ? ((extent[axis] - 1) >> __builtin_ctz(static_cast<unsigned>(loops.lanes))) + 1
                       : extent[axis];
  }
}

PackWalk::PackWalk(const PackLoops& loops, void* body, const BoxTable& boxes)
    : loops_(loops),
      body_(body),
      rank_(boxes.rank),
      begin_(),
      extent_(),
      strides_{},
      packs_{},
      boxes_(&boxes) {}

void PackWalk::share(ItemHistory& history, Launch& launch, Schedule* schedule, void* values) {
  if (boxes_ != nullptr) return share_boxes(history, launch, schedule, values);
  // About a microsecond's worth, beside which starting the loops costs little.
  if (const float pace = history.cost.pace(); pace > 16)
    band_items_ = static_cast<Index>(4096 / pace) * loops_.lanes;
  Cutter cutter{*this, values, 0};
  const ItemWalk packs = cutter.in_packs();
  const Index row = packs_[rank_ - 1];
  const Index grain =
      rank_ > 1 && row <= vector_grain ? row : std::max<Index>(1, vector_grain / loops_.lanes);
  const Index size = packs.size();
  if (loops_.axis != rank_ - 1 || size * loops_.lanes < fewest_to_order)
    return schedule(Job{ItemWalk::run_piece, &packs, size, grain, &history.cost, &launch});
  Traversal(history, size * loops_.lanes, loops_.lanes, loops_.lanes).share(packs, grain, launch, schedule);
}

void PackWalk::share_boxes(ItemHistory& history, Launch& launch, Schedule* schedule, void* values) const {
  const Traversal traversal(history, boxes_->size(), loops_.lanes, 1);
  const bool is_ordered = values == nullptr && traversal.may_help(*boxes_);
  const auto run_piece = [&](Index first, Index last) {
    first = cut_at(*boxes_, first);
    last = cut_at(*boxes_, last);
    if (!is_ordered) return run(first, last, values, first);
    boxes_->visit(first, last, [&](Index box, Index from, Index to) {
      const PackWalk one(loops_, body_, rank_, boxes_->begin_of(box), boxes_->extent_of(box));
      const Index row = one.extent_[rank_ - 1];
      const auto pack_at = [&](Index item) {
        return item / row * one.packs_[rank_ - 1] + item % row / loops_.lanes;
      };
      Cutter cutter{one, nullptr, 0};
      traversal.run(cutter.in_packs(), pack_at(from), pack_at(to));
    });
  };
  schedule(job_of(run_piece, boxes_->size(), is_ordered ? traversal.grain(*boxes_) : vector_grain,
                  history.cost, launch));
}

void PackWalk::run_box(const Index* begin, const Index* extent) const {
  Index offsets[max_rank] = {};
  for (int axis = 0; axis < rank_; ++axis) offsets[axis] = begin[axis] - begin_[axis];
  Cutter{*this, nullptr, 0}.run_box(offsets, extent);
}

void PackWalk::run(Index first, Index last, void* values, Index place) const {
  if (boxes_ != nullptr) {
    return boxes_->visit(first, last, [&](Index box, Index from, Index to) {
      PackWalk(loops_, body_, rank_, boxes_->begin_of(box), boxes_->extent_of(box))
          .run(from, to, values, place);
      place += to - from;
    });
  }
  static constexpr Loops by_items{Cutter::of_items, INT64_MIN, INT64_MAX, Cutter::of_items};
  Cutter cutter{*this, values, first - place};
  ItemWalk{by_items, &cutter, rank_, origin, extent_}.run(first, last);
}

}  // namespace weft::detail::cpu
