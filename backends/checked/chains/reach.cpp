#include "reach.hpp"

#include "../reports/ledger.hpp"

#include <cstdlib>

#include "../races/timeline.hpp"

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

// Fresh memory costs more than the checks do, so a thread's next chain gets that of its last.
std::vector<ChainWatch::Extreme>& ChainWatch::spare_extremes() {
  thread_local std::vector<Extreme> spare;
  return spare;
}

ChainWatch::~ChainWatch() {
  extremes_.clear();
  if (extremes_.capacity() != 0) spare_extremes().swap(extremes_);
}

ChainWatch* ChainWatch::for_host_code() {
  return keepers.chain == nullptr ? nullptr : static_cast<ChainWatch*>(keepers.chain->watch().get());
}

inline ChainWatch::Extreme* ChainWatch::extremes(std::size_t place, bool of_writers) {
  return &extremes_[(place * 2 + (of_writers ? 1 : 0)) * 2 * static_cast<std::size_t>(rank_)];
}

// Neighbours in memory get neighbouring places, which one cell stands for.
std::size_t ChainWatch::place_of(const void* address, std::uint32_t size) {
  const std::uintptr_t number = Shadow::number_of(reinterpret_cast<std::uintptr_t>(address), size);
  Cell& cell = runs_.at(number / run_length * size, size);
  if (cell.touch == 0) {
    const auto each = run_length * 4 * static_cast<std::size_t>(rank_);
    if (extremes_.capacity() == 0) extremes_.swap(spare_extremes());
    extremes_.resize(extremes_.size() + each);
    cell.touch = static_cast<std::uint32_t>(extremes_.size() / each);
  }
  const std::size_t place = (cell.touch - 1) * run_length + number % run_length;
  __builtin_prefetch(extremes(place, false));
  return place;
}

void ChainWatch::begin_item(Index position) { indices_at(space_, position, item_); }

void ChainWatch::note(const Touches& touches, const Touch& touch, bool writes) {
  if (rank_ == 1) return note_in<1>(touches, touch, writes);
  rank_ == 2 ? note_in<2>(touches, touch, writes) : note_in<3>(touches, touch, writes);
}

template <int Rank>
void ChainWatch::note_in(const Touches& touches, const Touch& touch, bool writes) {
  const auto launch = static_cast<std::uint32_t>(kernels_.size());
  const auto ahead_of = [&](const Extreme& other, int axis) -> Index {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(item_[axis]) - other.index);
  };
  const auto compare_with = [&](bool writers) {
    const Extreme* const others = extremes(touch.place_in_chain, writers);
    for (int at = 0; at < 2 * Rank && others[0].launch != 0; ++at) {
      const Index ahead = ahead_of(others[at], at / 2);
      if (std::abs(ahead) > needed_ && others[at].launch != launch) [[unlikely]]
        report(touches.site_of(touch), writes,
               {kernels_[others[at].launch - 1], writers, at / 2, item_[at / 2] - ahead});
    }
  };
  compare_with(true);
  if (writes) compare_with(false);

  // Without branches, since the items come in no order.
  Extreme* const own = extremes(touch.place_in_chain, writes);
  const bool is_first = own[0].launch == 0;
  for (int at = 0; at < 2 * Rank; ++at) {
    const Index ahead = ahead_of(own[at], at / 2);
    const std::uint32_t takes =
        0U - static_cast<std::uint32_t>(is_first | (at % 2 == 0 ? ahead < 0 : ahead > 0));
    own[at].index ^= (own[at].index ^ static_cast<std::uint32_t>(item_[at / 2])) & takes;
    own[at].launch ^= (own[at].launch ^ launch) & takes;
  }
}

[[gnu::noinline]] void ChainWatch::report(const Site& site, bool writes, const EarlierItem& earlier) {
  needed_ = std::abs(item_[earlier.axis] - earlier.index);
  report_ = beyond_reach({kernels_.back(), "item " + indices_text(rank_, item_)}, site, writes, earlier,
                         reach_, needed_);
}

const std::string* ChainWatch::writer_of(const void* address, std::uint32_t size) {
  const std::uintptr_t number = Shadow::number_of(reinterpret_cast<std::uintptr_t>(address), size);
  const Cell* const cell = runs_.find(number / run_length * size, size);
  if (cell == nullptr || cell->touch == 0) return nullptr;
  const std::uint32_t launch = extremes((cell->touch - 1) * run_length + number % run_length, true)->launch;
  return launch == 0 ? nullptr : &kernels_[launch - 1];
}

void ChainWatch::conclude() const {
  if (report_) deliver(*report_);
}

}  // namespace weft::detail::checked
