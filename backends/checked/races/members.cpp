#include "members.hpp"

#include <algorithm>

namespace weft::detail::checked {

void ChangedMembers::note_change(std::byte* address, const std::byte* before, std::uint32_t size,
                                 Stamp stamp) {
  changes_.push_back({address, bits_.size(), size, stamp});
  for (std::uint32_t at = 0; at < size; ++at) bits_.push_back(address[at] ^ before[at]);
}

void ChangedMembers::rewind(const Timeline& timeline) {
  for (const Change& change : changes_) {
    Bytes bits(bits_.data() + change.start, bits_.data() + change.start + change.size);
    toggle(change.address, bits);
    if (!suspected_.contains(change.address)) continue;
    History& history = histories_[change.address];
    history.bits.resize(std::max<std::size_t>(history.bits.size(), change.size));
    toggle(history.bits.data(), bits);
    const Actor actor = timeline.actor_of(change.stamp);
    history.by_position.emplace(actor.position, Changed{actor, change.stamp, std::move(bits)});
  }
}

Bytes ChangedMembers::changed_by_others(const std::byte* address, const Actor& actor) const {
  const auto found = histories_.find(address);
  if (found == histories_.end()) return {};
  Bytes bits = found->second.bits;
  for (auto [own, end] = found->second.by_position.equal_range(actor.position); own != end; ++own) {
    if (!own->second.actor.has_no_order_with(actor)) toggle(bits.data(), own->second.bits);
  }
  return std::all_of(bits.begin(), bits.end(), [](std::byte one) { return one == std::byte{}; }) ? Bytes()
                                                                                                 : bits;
}

Stamp ChangedMembers::other_than(const std::byte* address, const Actor& actor) const {
  Stamp first = ~Stamp{0};
  for (const auto& [position, changed] : histories_.at(address).by_position) {
    if (changed.actor.has_no_order_with(actor)) first = std::min(first, changed.stamp);
  }
  return first;
}

}  // namespace weft::detail::checked
