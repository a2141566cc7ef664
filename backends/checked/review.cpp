// What an item's touches turn out to have been, and whether another item's clash with them.
#include <algorithm>
#include <weft/runtime/allocation.hpp>

#include "checker.hpp"
#include "poison.hpp"

namespace weft::detail::checked {

namespace {

// Whether two accesses with no order between them are a race.
bool clash(Access a, Access b, bool in_one_group) {
  const auto either = [&](Access access) { return a == access || b == access; };
  if (either(Access::write)) return true;
  if (!either(Access::update) && !either(Access::group_update)) return false;
  return either(Access::read) || (either(Access::group_update) && !in_one_group);
}

}  // namespace

void Checker::review() {
  for (Source* const source : newly_held_) source->temporary = source->array.allocation()->references == 1;
  for (const Touch& touch : touches_.list()) {
    if (!failed_ && !touch.source->temporary) review(touch);
  }
  if (suspect_ || !untouched_.empty()) take_back_poison();
  touches_.clear();
  if (!newly_held_.empty()) drop_temporaries();
  if (poisoned_index_) {
    fail(*poisoned_index_);
    poisoned_index_.reset();
  }
  if (!timeline_.has_groups()) {
    timeline_.end_item();
    polls_ = 0;
  }
  cursor_.needs_review = false;
}

// Poison that a faulty kernel copied would get a sound array reported after the program has gone on.
void Checker::take_back_poison() {
  for (const Touch& touch : touches_.list()) {
    if (touch.source->temporary || !touch.element.writable || touch.element.poison == Poison::narrow)
      continue;
    if (is_poison(touch.address, touch.element, 0)) {
      std::memcpy(touch.address, touches_.old_bytes(touch), touch.element.size);
    }
  }
}

// An array that a host kernel made for itself is no other item's business, and its memory may be gone.
void Checker::drop_temporaries() {
  for (Source* const source : newly_held_) {
    if (!source->temporary) continue;
    const Reference array = source->array;
    for (Source*& recent : recent_arrays_) recent = nullptr;
    arrays_.erase(array.allocation());
    release(array);
  }
  newly_held_.clear();
}

void Checker::review(const Touch& touch) {
  const bool wrote =
      touch.plain_uses > 0 && touch.element.writable && (touch.overwritten || touches_.changed(touch));
  if (between_phases() && timeline_.group_size() > 1 &&
      (wrote || touch.did(Access::update) || touch.did(Access::group_update))) {
    fail(write_between_phases(culprit(), touches_.site_of(touch)));
  }
  if (touch.atomics == 0) review_poison(touch);
  if (chain_ != nullptr)
    chain_->note(first_item_ + cursor_.item, touches_, touch, wrote || touch.atomics != 0);

  if (wrote) {
    review_access(touch, Access::write);
  } else if (touch.plain_uses > 0 &&
             !touch.compared) {  // a compare-exchange loop may start from a stale read
    review_access(touch, Access::read);
  }
  if (touch.atomics == 0) return;
  for (const Access access : {Access::load, Access::update, Access::group_update}) {
    if (touch.did(access)) review_access(touch, access);
  }
}

void Checker::review_poison(const Touch& touch) {
  Source& source = *touch.source;
  if (touch.element.poison == Poison::narrow) {
    // One chance match must not count again each time that its element is read.
    const Cell& cell = *touch.cell;
    const Stamp latest = std::max({cell.write, cell.update, cell.look}) >> 1;
    if (source.tile == 0 ? latest != 0 : timeline_.in_this_unit(latest)) return;
  }
  const bool was_poison = is_poison(touches_.old_bytes(touch), touch.element, touch.offset());
  const int evidence = was_poison ? evidence_of_read(touch.address, touch.element, touch.offset()) : 0;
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
    const auto surer = std::find_if(all.begin(), all.end(), [](const Touch& other) {
      return !other.element.writable && !other.source->temporary && other.element.poison != Poison::narrow &&
             is_poison(other.address, other.element, 0);
    });
    const Touch& blamed = surer != all.end() ? *surer : touch;
    suspect(blamed.address, touches_.site_of(blamed));
  }
}

// Reviews those of one tile, or all.
void Checker::review_untouched(const Source* tile) {
  std::erase_if(untouched_, [&](const Untouched& element) {
    if (tile != nullptr && element.site.tile != tile->tile) return false;
    if (is_poison(element.address, element.element, 0)) suspect(element.address, element.site);
    return true;
  });
}

void Checker::review_access(const Touch& touch, Access access) {
  Cell& cell = *touch.cell;
  // The marks that earlier groups left at a tile's address were made on tiles of their own.
  const bool in_tile = touch.source->tile != 0;
  const auto of_other_unit = [&](Stamp stamp) {
    return stamp != 0 && !in_tile && !timeline_.in_this_unit(stamp);
  };
  const Stamp own = timeline_.stamp(cursor_.item);

  const auto compare_with = [&](Mark mark, Access plain, Access flagged) {
    const Stamp stamp = mark >> 1;
    if (stamp == own) return;
    const Access earlier = (mark & 1) != 0 ? flagged : plain;
    const bool elsewhere = of_other_unit(stamp);
    if (!clash(access, earlier, !elsewhere) || !(elsewhere || timeline_.in_this_step(stamp))) return;
    if (timeline_.acquired_from(stamp) || (suspect_ && suspect_->address != touch.address)) return;
    const Between between = !timeline_.has_groups() ? Between::items
                            : elsewhere             ? Between::groups
                                                    : Between::items_of_a_phase;
    fail_finally(
        race(culprit(), touches_.site_of(touch), access, timeline_.describe(stamp), earlier, between));
  };
  if (cell.write != 0) compare_with(cell.write, Access::write, Access::write);
  if (cell.update != 0) compare_with(cell.update, Access::group_update, Access::update);
  if (cell.look != 0 && access != Access::read) compare_with(cell.look, Access::read, Access::load);

  // Of two marks, the one that more accesses clash with stays: an unflagged one, then another unit's.
  Mark& mark = access == Access::write                            ? cell.write
               : access == Access::read || access == Access::load ? cell.look
                                                                  : cell.update;
  const Mark flag = access == Access::load || access == Access::update ? 1 : 0;
  const Stamp old = mark >> 1;
  const bool elsewhere = of_other_unit(old) && !timeline_.acquired_from(old);
  const bool stays = (mark & 1) == flag ? elsewhere : flag != 0 && (elsewhere || timeline_.in_this_unit(old));
  if (!stays) mark = own << 1 | flag;
  if (!in_tile) timeline_.remember_unit();
}

}  // namespace weft::detail::checked
