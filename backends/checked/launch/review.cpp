// What an item's touches turn out to have been, and whether another item's clash with them.
#include <algorithm>
#include <weft/runtime/allocation.hpp>

#include "../memory/halos.hpp"
#include "../memory/poison.hpp"
#include "../memory/watcher.hpp"
#include "../reports/settings.hpp"
#include "checker.hpp"

namespace weft::detail::checked {

namespace {

// Whether two accesses with no order between them are a race.
bool clash(TouchKind a, TouchKind b, bool in_one_group) {
  const auto either = [&](TouchKind access) { return a == access || b == access; };
  if (either(TouchKind::write)) return true;
  if (!either(TouchKind::update) && !either(TouchKind::group_update)) return false;
  return either(TouchKind::read) || (either(TouchKind::group_update) && !in_one_group);
}

}  // namespace

void Checker::review() {
  if (dry_run_ != nullptr) dry_run_->end_step();
  for (TouchedMemory* const source : newly_held_)
    source->temporary = source->array.allocation()->references == 1;
  if (chain_ != nullptr) chain_->begin_item(running_position());
  for (const Touch& touch : touches_.list()) {
    if (!failed_ && !touch.source->temporary) review(touch);
  }
  if (suspect_ || !untouched_.empty() || settings().goes_on) take_back_poison();
  touches_.clear();
  if (!newly_held_.empty()) drop_temporaries();
  if (poisoned_index_) {
    fail(*poisoned_index_);
    poisoned_index_.reset();
  }
  has_stored_ = false;
  if (!timeline_.has_groups()) polls_ = 0;
  if (!handovers_.empty()) timeline_.has_groups() ? handovers_.end_item() : handovers_.end_party();
  cursor_.needs_review = false;
}

// Poison that a faulty kernel copied would get a sound array reported after the program has gone on.
void Checker::take_back_poison() {
  for (const Touch& touch : touches_.list()) {
    if (touch.source->temporary || !touch.element.writable || touch.element.poison == Poison::narrow ||
        (touch.element.poison == Poison::integer && !suspect_))
      continue;
    if (is_poison(touch.address, touch.element, 0)) {
      std::memcpy(touch.address, touches_.old_bytes(touch), touch.element.size);
    }
  }
}

// An array that a host kernel made for itself is no other item's business, and its memory may be gone.
void Checker::drop_temporaries() {
  for (TouchedMemory* const source : newly_held_) {
    if (!source->temporary) continue;
    const Reference array = source->array;
    for (TouchedMemory*& recent : recent_arrays_) recent = nullptr;
    arrays_.erase(array.allocation());
    release(array);
  }
  newly_held_.clear();
}

[[gnu::always_inline]] inline void Checker::review(const Touch& touch) {
  const bool wrote =
      touch.plain_uses > 0 && touch.element.writable && (touch.overwritten || touches_.changed(touch));
  if (between_phases() && timeline_.group_size() > 1 &&
      (wrote || touch.did(TouchKind::update) || touch.did(TouchKind::group_update))) {
    fail(write_between_phases(culprit(), touches_.site_of(touch)));
  }
  if (touch.atomics == 0 &&
      (touch.element.poison == Poison::narrow || is_poison(touches_.old_bytes(touch), touch.element, 0)))
    review_poison(touch);
  if (wrote) note_members(touch);
  has_written_ |= wrote || touch.atomics != 0;
  if (wrote && touch.element.poison == Poison::integer && !suspect_) {
    if (unsigned char* const flag = written_flag(touch.source->array, touch.address, touch.element))
      *flag = 1;
  }
  if (touch.source->halos != nullptr) review_halos(touch, wrote || touch.did(TouchKind::update));
  if (chain_ != nullptr && touch.source->tile == 0) chain_->note(touches_, touch, wrote, survey_);

  if (wrote) {
    review_access(touch, TouchKind::write);
  } else if (touch.plain_uses > 0 &&
             !touch.compared) {  // a compare-exchange loop may start from a stale read
    review_access(touch, TouchKind::read);
  }
  if (touch.follows_store && touch.plain_uses > 0)
    handovers_.withhold(*touch.cell, timeline_.stamp(cursor_.item));
  if (touch.atomics == 0) return;
  for (const TouchKind access : {TouchKind::load, TouchKind::update, TouchKind::group_update}) {
    if (touch.did(access)) review_access(touch, access);
  }
}

void Checker::note_members(const Touch& touch) {
  const bool may_be_suspected = touch.element.poison == Poison::structure || discards_reads_;
  if (!may_be_suspected || touch.source->tile != 0 || !touches_.changed(touch)) return;
  members_.note_change(touch.address, touches_.old_bytes(touch), touch.element.size,
                       timeline_.stamp(cursor_.item));
}

// A store of the value that a cell has looks like a read.
[[gnu::noinline]] void Checker::review_halos(const Touch& touch, bool wrote) {
  TouchedMemory& source = *touch.source;
  Halos& halos = *source.halos;
  const Index cell = halos.cell_at(touch.address, touch.element.size);
  if (cell < 0) return;
  if (touch.did(TouchKind::update) && halos.is_halo(cell)) {
    if (!halos.note_deposit(cell)) fail(deposit_on_copy(culprit(), touches_.site_of(touch)));
    return;
  }
  if (wrote && halos.is_halo(cell) && source.stores_in_halos == 0) source.stores_in_halos = 1;
  if (wrote) return halos.note_write(cell);
  if (!halos.is_halo(cell)) return;

  const SavedSite site = touches_.site_of(touch);
  if (!halos.is_stale(cell)) {
    Index item[max_rank] = {};
    const int rank = timeline_.has_groups() ? 0 : indices_at(work_.space, first_item_ + cursor_.item, item);
    if (touch.element.writable && std::equal(item, item + rank, site.indices, site.indices + site.rank))
      halos.note_possible_write(cell);
    return;
  }
  if (touch.element.writable && source.stores_in_halos == 0)
    source.stores_in_halos =
        stored(timeline_.stamp(cursor_.item), touch.address, touch.element.size) ? 1 : -1;
  if (touch.element.writable && source.stores_in_halos > 0) return halos.note_write(cell);
  fail(stale_halo(culprit(), site));
}

void Checker::review_poison(const Touch& touch) {
  TouchedMemory& source = *touch.source;
  if (touch.element.poison == Poison::narrow) {
    // One chance match must not count again each time that its element is read.
    const Cell& cell = *touch.cell;
    const Stamp latest = std::max({cell.write, cell.update, cell.look}) >> 1;
    if (source.tile == 0 ? latest != 0 : timeline_.in_this_unit(latest)) return;
  }
  const bool was_poison = is_fresh(source, touch.address, touches_.old_bytes(touch), touch.element);
  int evidence = was_poison ? evidence_of_read(touch.address, touch.element, touch.offset()) : 0;
  unsigned char* const flag = written_flag(source.array, touch.address, touch.element);
  if (evidence != 0 && flag != nullptr && !between_phases() && !suspect_) {
    // An integer may have been given such a value. After a few of those in one array, the rest are believed.
    constexpr int few = 3;
    const bool is_stored = touch.element.writable && source.stores_of_pattern >= 0 &&
                           (source.stores_of_pattern >= few ||
                            stored(timeline_.stamp(cursor_.item), touch.address, touch.element.size));
    source.stores_of_pattern = is_stored ? source.stores_of_pattern + 1 : -1;
    *flag = is_stored ? 1 : 0;
    evidence = is_stored ? 0 : proof;
  }
  if (evidence == 0) {
    if (was_poison || touch.element.poison == Poison::narrow) source.evidence = 0;
  } else if (between_phases() && touch.element.writable) {
    if (touch.element.poison == Poison::narrow) return;
    untouched_.push_back({touch.address, touch.element, touches_.site_of(touch)});
  } else if ((source.evidence += evidence) >= proof) {
    source.evidence = 0;
    if (suspect_) return;
    // Where poison was copied from one fresh element to another, a read-only one is surely the source.
    const auto& all = touches_.list();
    const auto surer = std::find_if(all.begin(), all.end(), [&](const Touch& other) {
      return !other.element.writable && !other.source->temporary && other.element.poison != Poison::narrow &&
             is_fresh(*other.source, other.address, other.address, other.element);
    });
    const Touch& blamed = surer != all.end() ? *surer : touch;
    suspect(blamed.address, touches_.site_of(blamed));
  }
}

// Reviews those of one tile, or all.
void Checker::review_untouched(const TouchedMemory* tile) {
  std::erase_if(untouched_, [&](const Untouched& element) {
    if (tile != nullptr && element.site.tile != tile->tile) return false;
    if (is_poison(element.address, element.element, 0)) suspect(element.address, element.site);
    return true;
  });
}

Between Checker::between(bool in_different_units) const {
  if (!timeline_.has_groups()) return Between::items;
  return in_different_units ? Between::groups : Between::items_of_a_phase;
}

[[gnu::noinline]] void Checker::report_race(const Touch& touch, TouchKind access, Stamp other,
                                            TouchKind others_access, bool elsewhere) {
  const auto make_report = [&] {
    return race(culprit(), touches_.site_of(touch), access, timeline_.describe(other), others_access,
                between(elsewhere));
  };
  const bool in_array = touch.source->tile == 0;
  const bool across_groups =
      elsewhere && (access == TouchKind::group_update || others_access == TouchKind::group_update);
  const bool may_be_discarded =
      discards_reads_ && (access == TouchKind::read || others_access == TouchKind::read);
  if ((touch.element.poison == Poison::structure || may_be_discarded) && in_array && !across_groups)
    return members_.suspect(touch.address, make_report);
  // What looks like a read may have stored the value that was there.
  if (in_array && !failed_ && !std::exchange(touch.source->has_raced, true)) {
    if (access == TouchKind::read && stored(timeline_.stamp(cursor_.item), touch.address, touch.element.size))
      access = TouchKind::write;
    if (others_access == TouchKind::read) {
      // The other item found the element as this one did.
      const Bytes now(touch.address, touch.address + touch.element.size);
      std::memcpy(touch.address, touches_.old_bytes(touch), now.size());
      if (stored(other, touch.address, touch.element.size)) others_access = TouchKind::write;
      std::memcpy(touch.address, now.data(), now.size());
    }
  }
  fail_finally(make_report());
}

[[gnu::always_inline]] inline void Checker::review_access(const Touch& touch, TouchKind access) {
  Cell& cell = *touch.cell;
  // The marks that earlier groups left at a tile's address were made on tiles of their own.
  const bool in_tile = touch.source->tile != 0;
  const auto of_other_unit = [&](Stamp stamp) {
    return stamp != 0 && !in_tile && !timeline_.in_this_unit(stamp);
  };
  const Stamp own = timeline_.stamp(cursor_.item);
  const auto follows = [&](Stamp earlier) {
    return !handovers_.empty() &&
           handovers_.follows(cell.touch - 1, cell, timeline_.party_of(earlier), earlier);
  };

  const auto compare_with = [&](Mark mark, TouchKind plain, TouchKind flagged) {
    const Stamp stamp = mark >> 1;
    if (stamp == own) return;
    const TouchKind earlier = (mark & 1) != 0 ? flagged : plain;
    const bool elsewhere = of_other_unit(stamp);
    if (!clash(access, earlier, !elsewhere) || !(elsewhere || timeline_.runs_beside(stamp))) return;
    if (follows(stamp) || (suspect_ && suspect_->address != touch.address)) return;
    report_race(touch, access, stamp, earlier, elsewhere);
  };
  if (cell.write != 0) compare_with(cell.write, TouchKind::write, TouchKind::write);
  if (cell.update != 0) compare_with(cell.update, TouchKind::group_update, TouchKind::update);
  if (cell.look != 0 && access != TouchKind::read) compare_with(cell.look, TouchKind::read, TouchKind::load);

  // Of two marks, the one that more accesses clash with stays: an unflagged one, then another unit's.
  Mark& mark = access == TouchKind::write                               ? cell.write
               : access == TouchKind::read || access == TouchKind::load ? cell.look
                                                                        : cell.update;
  const Mark flag = access == TouchKind::load || access == TouchKind::update ? 1 : 0;
  const Stamp old = mark >> 1;
  const bool elsewhere = (of_other_unit(old) || timeline_.in_other_inner_team(old)) && !follows(old);
  const bool stays = (mark & 1) == flag ? elsewhere : flag != 0 && (elsewhere || timeline_.in_this_unit(old));
  if (!stays) mark = own << 1 | flag;
  if (!in_tile) timeline_.remember_unit();
}

}  // namespace weft::detail::checked
