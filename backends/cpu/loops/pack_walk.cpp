#include "pack_walk.hpp"

#include <algorithm>
#include <utility>
#include <weft/core/contract/contract.hpp>

namespace weft::detail::cpu {

namespace {

class IdleLanes {
 public:
  explicit IdleLanes(int count) : outer_(std::exchange(idle_lanes, count)) {}
  ~IdleLanes() { idle_lanes = outer_; }
  IdleLanes(const IdleLanes&) = delete;
  IdleLanes& operator=(const IdleLanes&) = delete;

 private:
  int outer_;
};

constexpr Index origin[max_rank] = {};

}  // namespace

// The body that a Walk is given, which cuts the positions into boxes.
struct PackWalk::Piece {
  const PackWalk& walk;
  void* values;
  Index first_position;  // that of the item whose value comes first

  // `offsets` count from the launch's first item.
  void run_box(const Index* offsets, const Index* extents) const {
    const PackLoops& loops = walk.loops_;
    Index begin[max_rank], extent[max_rank];
    PackResults results{values, -first_position, walk.strides_};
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

  static void of_items(void* piece, const Index* offsets, const Index* extents, const Results& /*results*/) {
    static_cast<const Piece*>(piece)->run_box(offsets, extents);
  }

  static void of_packs(void* context, const Index* offsets, const Index* extents,
                       const Results& /*results*/) {
    const Piece& piece = *static_cast<const Piece*>(context);
    const int packed = piece.walk.loops_.axis, lanes = piece.walk.loops_.lanes;
    Index first[max_rank], count[max_rank];
    for (int axis = 0; axis < piece.walk.rank_; ++axis) {
      first[axis] = offsets[axis] * (axis == packed ? lanes : 1);
      count[axis] = axis == packed ? std::min(extents[axis] * lanes, piece.walk.extent_[axis] - first[axis])
                                   : extents[axis];
    }
    piece.run_box(first, count);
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

Job PackWalk::job(CostHistory& history, Launch& launch, void* values) {
  values_ = values;
  if (boxes_ != nullptr) {
    const auto run_boxes = [](const void* context, Index first, Index last) {
      const auto& walk = *static_cast<const PackWalk*>(context);
      walk.run_items(cut_at(*walk.boxes_, first), cut_at(*walk.boxes_, last), walk.values_, 0);
    };
    return {run_boxes, this, boxes_->size(), vector_grain, &history, &launch};
  }
  // About a microsecond's worth, beside which starting the loops costs little.
  if (const float pace = history.pace(); pace > 16)
    band_items_ = static_cast<Index>(4096 / pace) * loops_.lanes;
  const auto run = [](const void* context, Index first, Index last) {
    static constexpr Loops by_packs{Piece::of_packs, INT64_MIN, INT64_MAX, Piece::of_packs};
    const auto& walk = *static_cast<const PackWalk*>(context);
    Piece piece{walk, walk.values_, 0};
    Walk{by_packs, &piece, walk.rank_, origin, walk.packs_}.run(first, last);
  };
  Index units = 1;
  for (int axis = 0; axis < rank_; ++axis) units *= packs_[axis];
  const Index row = packs_[rank_ - 1];
  const Index grain =
      rank_ > 1 && row <= vector_grain ? row : std::max<Index>(1, vector_grain / loops_.lanes);
  return {run, this, units, grain, &history, &launch};
}

void PackWalk::run_box(const Index* begin, const Index* extent) const {
  Index offsets[max_rank] = {};
  for (int axis = 0; axis < rank_; ++axis) offsets[axis] = begin[axis] - begin_[axis];
  Piece{*this, nullptr, 0}.run_box(offsets, extent);
}

void PackWalk::run_items(Index first, Index last, void* values) const {
  run_items(first, last, values, first);
}

void PackWalk::run_items(Index first, Index last, void* values, Index first_position) const {
  if (boxes_ != nullptr) {
    return boxes_->visit(first, last, [&](Index box, Index from, Index to) {
      PackWalk(loops_, body_, rank_, boxes_->begin_of(box), boxes_->extent_of(box))
          .run_items(from, to, values, first_position - boxes_->start_of(box));
    });
  }
  static constexpr Loops by_items{Piece::of_items, INT64_MIN, INT64_MAX, Piece::of_items};
  Piece piece{*this, values, first_position};
  Walk{by_items, &piece, rank_, origin, extent_}.run(first, last);
}

}  // namespace weft::detail::cpu
