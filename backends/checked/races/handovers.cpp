#include "handovers.hpp"

#include <algorithm>

namespace weft::detail::checked {

void Handovers::store(const void* address, Stamp party, Stamp until) {
  Release release{party, until, {}};
  for (const Acquired& one : acquired_) release.seen.push_back(one.release);
  latest_[address] = releases_.size();
  releases_.push_back(std::move(release));
}

void Handovers::load(const void* address, std::size_t touches) {
  const auto found = latest_.find(address);
  if (found == latest_.end() || (!acquired_.empty() && acquired_.back().release == found->second)) return;
  acquired_.push_back({found->second, touches});
}

void Handovers::end_item() {
  for (Acquired& one : acquired_) one.touches = 0;
}

void Handovers::end_party() { acquired_.clear(); }

bool Handovers::follows(std::size_t touch, const Cell& cell, Stamp party, Stamp earlier) {
  if (const auto found = withheld_.find(&cell); found != withheld_.end() && found->second == earlier)
    return false;
  // The last load before the touch is the likeliest to have been for it.
  const auto after = std::partition_point(acquired_.begin(), acquired_.end(),
                                          [&](const Acquired& one) { return one.touches <= touch; });
  return std::any_of(std::make_reverse_iterator(after), acquired_.rend(),
                     [&](const Acquired& one) { return leads_to(one.release, party, earlier); });
}

bool Handovers::leads_to(std::size_t release, Stamp party, Stamp earlier) {
  std::vector<std::size_t> pending{release};
  std::unordered_set<std::size_t> met;
  while (!pending.empty()) {
    const Release& next = releases_[pending.back()];
    pending.pop_back();
    if (next.known_to_follow == earlier || (next.party == party && earlier < next.until)) {
      releases_[release].known_to_follow = earlier;
      return true;
    }
    for (const std::size_t seen : next.seen) {
      if (met.insert(seen).second) pending.push_back(seen);
    }
  }
  return false;
}

}  // namespace weft::detail::checked
