#include "reach.hpp"

#include <bit>
#include <cstdlib>
#include <utility>
#include <weft/runtime/allocation.hpp>

#include "../races/timeline.hpp"
#include "../reports/ledger.hpp"

namespace weft::detail::checked {

namespace {

// Captured values may steer a kernel, so it is surveyed anew in this many launches, and then ever more
// seldom.
constexpr std::uint64_t surveyed_launches = 2;
// Each survey takes a copy of the process.
constexpr int most_surveys_in_a_launch = 16;
// Beyond this many planes, accesses count for more parts than they use.
constexpr std::size_t most_planes = 48;

KernelHistory& history_of(const void* kernel) {
  thread_local std::unordered_map<const void*, KernelHistory> histories;
  return histories[kernel];
}

}  // namespace

ChainWatch* ChainWatch::for_launch(const Launch& launch, const AnyBox& space, const void* kernel) {
  PendingLaunches* const chain = launch.watching_chain();
  if (chain == nullptr) return nullptr;
  if (chain->watch() == nullptr) chain->watch() = std::make_unique<ChainWatch>(chain->reach(), space);
  auto* const watch = static_cast<ChainWatch*>(chain->watch().get());
  if (!watch->report_) watch->report_ = watch->host_change();
  watch->host_uses_.clear();

  KernelHistory& history = history_of(kernel);
  ++history.launches;
  watch->space_ = space;
  watch->launches_.push_back({launch.label().describe(), history});
  watch->surveys_ = 0;
  watch->wants_survey_ = history.launches <= surveyed_launches || std::has_single_bit(history.launches);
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
  return deferral.chain == nullptr ? nullptr : static_cast<ChainWatch*>(deferral.chain->watch().get());
}

inline ChainWatch::Extreme* ChainWatch::extremes(std::size_t place, bool of_writers) {
  return &extremes_[(place * 2 + (of_writers ? 1 : 0)) * 2 * static_cast<std::size_t>(rank_)];
}

ChainWatch::Plane& ChainWatch::plane_of(std::uint32_t size, Parts parts) {
  Plane* nearest = nullptr;
  for (const auto& plane : planes_) {
    if (plane->size != size || (plane->parts & parts) != parts) continue;
    if (plane->parts == parts) return *plane;
    if (nearest == nullptr || std::popcount(plane->parts) < std::popcount(nearest->parts))
      nearest = plane.get();
  }
  const bool has_room = planes_.size() < most_planes;
  if (!has_room && nearest != nullptr) return *nearest;
  return *planes_.emplace_back(std::make_unique<Plane>(size, has_room ? parts : whole_element));
}

// Neighbours in memory get neighbouring places, which one cell stands for.
std::size_t ChainWatch::place_in(Plane& plane, const void* address) {
  const std::uintptr_t number = Shadow::number_of(reinterpret_cast<std::uintptr_t>(address), plane.size);
  Cell& cell = plane.runs.at(number / run_length * plane.size, plane.size);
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

// Those that an element has in the planes that share any of these parts.
template <class Visit>
void ChainWatch::for_places(const void* address, std::uint32_t size, Parts parts, const Visit& visit) {
  const std::uintptr_t number = Shadow::number_of(reinterpret_cast<std::uintptr_t>(address), size);
  for (const auto& plane : planes_) {
    if (plane->size != size || (plane->parts & parts) == 0) continue;
    const Cell* const cell = plane->runs.find(number / run_length * size, size);
    if (cell != nullptr && cell->touch != 0) visit((cell->touch - 1) * run_length + number % run_length);
  }
}

void ChainWatch::begin_item(Index position) { indices_at(space_, position, item_); }

Footprint ChainWatch::footprint_of(const Touches& touches, const Touch& touch,
                                   const std::function<std::string()>& survey) {
  Footprints& footprints = launches_.back().history.footprints;
  const AccessKey key =
      key_of(touch.path, touch.cell->touch - 1, is_at(item_, rank_, touches.indices_of(touch), touch.rank));
  const Footprint* known = footprints.find(key);
  if (known != nullptr && !wants_survey_) [[likely]]
    return *known;
  if (surveys_ == most_surveys_in_a_launch) return {};
  ++surveys_;
  wants_survey_ = false;
  footprints.learn(survey());
  return *footprints.assume(key);
}

void ChainWatch::note(const Touches& touches, const Touch& touch, bool changed,
                      const std::function<std::string()>& survey) {
  const bool updated = touch.did(TouchKind::update) || touch.did(TouchKind::group_update);
  if (touch.element.poison != Poison::structure) {
    const bool may_have_stored = touch.element.writable && touch.plain_uses > 0;
    const bool writes =
        changed || updated || (may_have_stored && footprint_of(touches, touch, survey).written != 0);
    return note_parts(touches, touch, whole_element, writes);
  }
  Footprint footprint = footprint_of(touches, touch, survey);
  if (changed)
    footprint.written |= changed_parts(touches.old_bytes(touch), touch.address, touch.element.size);
  // Atomic operations renew the old bytes.
  if (footprint.written == 0 && (changed || updated)) footprint.written = whole_element;
  if (footprint.written != 0) note_parts(touches, touch, footprint.written, true);
  if (const Parts only_read = footprint.read & ~footprint.written)
    note_parts(touches, touch, only_read, false);
}

void ChainWatch::note_parts(const Touches& touches, const Touch& touch, Parts parts, bool writes) {
  if (rank_ == 1) return note_in<1>(touches, touch, parts, writes);
  rank_ == 2 ? note_in<2>(touches, touch, parts, writes) : note_in<3>(touches, touch, parts, writes);
}

template <int Rank>
void ChainWatch::note_in(const Touches& touches, const Touch& touch, Parts parts, bool writes) {
  const auto launch = static_cast<std::uint32_t>(launches_.size());
  const auto ahead_of = [&](const Extreme& other, int axis) -> Index {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(item_[axis]) - other.index);
  };
  const auto compare_with = [&](std::size_t place, bool writers) {
    const Extreme* const others = extremes(place, writers);
    for (int at = 0; at < 2 * Rank && others[0].launch != 0; ++at) {
      const Index ahead = ahead_of(others[at], at / 2);
      if (std::abs(ahead) > needed_ && others[at].launch != launch) [[unlikely]]
        report(touches.site_of(touch), writes,
               {launches_[others[at].launch - 1].kernel, writers, at / 2, item_[at / 2] - ahead});
    }
  };
  const auto compare_at = [&](std::size_t place) {
    compare_with(place, true);
    if (writes) compare_with(place, false);
  };
  std::size_t own_place = touch.place_in_chain;
  if (touch.element.poison == Poison::structure) {
    for_places(touch.address, touch.element.size, parts, compare_at);
    own_place = place_in(plane_of(touch.element.size, parts), touch.address);
  } else {
    compare_at(own_place);
  }

  // Without branches, since the items come in no order.
  Extreme* const own = extremes(own_place, writes);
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
  report_ = beyond_reach({launches_.back().kernel, "item " + indices_text(rank_, item_)}, site, writes,
                         earlier, reach_, needed_);
}

// A chain keeps the host's use of a small array in order.
void ChainWatch::note_host_use(const std::byte* address, ElementType element, const Site& site) {
  if (site.array.allocation() != nullptr && site.array.allocation()->is_small()) return;
  std::uint32_t writer = 0, reader = 0;
  for_places(address, element.size, whole_element, [&](std::size_t place) {
    writer = std::max(writer, extremes(place, true)->launch);
    reader = std::max(reader, extremes(place, false)->launch);
  });
  if (writer != 0) {
    deliver(still_pending(site, launches_[writer - 1].kernel, true));
  } else if (reader != 0 && element.writable && !host_uses_.contains(address)) {
    host_uses_.emplace(address, HostUse{{address, address + element.size}, SavedSite(site), reader});
  }
}

// The lowest address, so that the report is the same on every run.
std::optional<Report> ChainWatch::host_change() const {
  const std::byte* first = nullptr;
  for (const auto& [address, use] : host_uses_) {
    if (!std::equal(use.before.begin(), use.before.end(), address) && (first == nullptr || address < first))
      first = address;
  }
  if (first == nullptr) return {};
  const HostUse& use = host_uses_.at(first);
  return still_pending(use.site, launches_[use.reader - 1].kernel, false);
}

void ChainWatch::conclude() const {
  if (const std::optional<Report> report = report_ ? report_ : host_change()) deliver(*report);
}

}  // namespace weft::detail::checked
