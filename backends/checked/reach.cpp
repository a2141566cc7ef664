#include "reach.hpp"

#include <cstdlib>

#include "timeline.hpp"

namespace weft::detail::checked {

ChainWatch* ChainWatch::for_launch(const Launch& launch, const Space& space) {
  PendingLaunches* const chain = launch.watching_chain();
  if (chain == nullptr) return nullptr;
  if (chain->watch() == nullptr) chain->watch() = std::make_unique<ChainWatch>(chain->reach(), space);
  auto* const watch = static_cast<ChainWatch*>(chain->watch().get());
  watch->space_ = space;
  watch->kernels_.push_back(launch.label().describe());
  return watch;
}

ChainWatch* ChainWatch::for_host_code() {
  return keepers.chain == nullptr ? nullptr : static_cast<ChainWatch*>(keepers.chain->watch().get());
}

ChainWatch::Extreme* ChainWatch::extremes(const Cell& cell, bool of_writers) {
  return &extremes_[(std::size_t{cell.touch} * 2 - (of_writers ? 1 : 2)) * 2 *
                    static_cast<std::size_t>(rank_)];
}

void ChainWatch::note(Index position, const Touches& touches, const Touch& touch, bool writes) {
  Cell& cell = elements_.at(reinterpret_cast<std::uintptr_t>(touch.address), touch.element.size);
  if (cell.touch == 0) {
    const auto each = 4 * static_cast<std::size_t>(rank_);
    extremes_.resize(extremes_.size() + each);
    cell.touch = static_cast<std::uint32_t>(extremes_.size() / each);
  }
  const auto launch = static_cast<std::uint32_t>(kernels_.size());
  Index item[max_rank] = {};
  for (int axis = rank_ - 1; axis >= 0; --axis) {
    item[reversed_ ? rank_ - 1 - axis : axis] = space_.begin[axis] + position % space_.extent[axis];
    position /= space_.extent[axis];
  }

  const auto ahead_of = [&](const Extreme& other, int axis) -> Index {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(item[axis]) - other.index);
  };
  for (const bool other_wrote : {true, false}) {
    if (!other_wrote && !writes) continue;
    const Extreme* const others = extremes(cell, other_wrote);
    for (int at = 0; at < 2 * rank_; ++at) {
      const int axis = at / 2;
      const Index ahead = ahead_of(others[at], axis), distance = std::abs(ahead);
      if (others[at].launch == 0 || others[at].launch == launch || distance <= reach_ || distance <= needed_)
        continue;
      needed_ = distance;
      report_ = beyond_reach({kernels_.back(), "item " + indices_text(rank_, item)}, touches.site_of(touch),
                             writes, {kernels_[others[at].launch - 1], other_wrote, axis, item[axis] - ahead},
                             reach_, distance);
    }
  }

  Extreme* const own = extremes(cell, writes);
  for (int at = 0; at < 2 * rank_; ++at) {
    const Index ahead = ahead_of(own[at], at / 2);
    if (own[at].launch == 0 || (at % 2 == 0 ? ahead < 0 : ahead > 0))
      own[at] = {static_cast<std::uint32_t>(item[at / 2]), launch};
  }
}

const std::string* ChainWatch::writer_of(const void* address, std::uint32_t size) {
  const Cell* const cell = elements_.find(reinterpret_cast<std::uintptr_t>(address), size);
  if (cell == nullptr || cell->touch == 0) return nullptr;
  const std::uint32_t launch = extremes(*cell, true)->launch;
  return launch == 0 ? nullptr : &kernels_[launch - 1];
}

void ChainWatch::conclude() const {
  if (report_) report_->raise();
}

}  // namespace weft::detail::checked
