// What happens at each access: the checks that need no review, and the note for those that do.
#include <algorithm>
#include <memory>
#include <utility>
#include <weft/core/values/vec.hpp>
#include <weft/runtime/allocation.hpp>

#include "../memory/halos.hpp"
#include "../memory/poison.hpp"
#include "../memory/watcher.hpp"
#include "../reports/ledger.hpp"
#include "checker.hpp"

namespace weft::detail::checked {

namespace {

// An item that polls one atomic this often is waiting for an item that cannot run before it ends.
constexpr Index most_polls = Index{1} << 26;

// The further arrays of a long list share a number.
constexpr int most_numbered_arrays = 64;

std::byte* bytes_of(void* memory) { return static_cast<std::byte*>(memory); }

bool lives_elsewhere(Reference array, Device device) {
  return array.allocation() != nullptr && kind_of(array) == MemoryKind::local && device_of(array) != device;
}

bool needs_a_wait(Reference array) {
  return array.is(Reference::counted) && kind_of(array) != MemoryKind::local && !host_may_touch(array);
}

// Memory for a kernel to go on with. An integer is 1, so that it can divide.
void* make_stand_in(std::list<Bytes>& stand_ins, ElementType element) {
  constexpr std::size_t alignment = 128;
  std::size_t room = element.size + alignment;
  if (stand_ins.empty() || stand_ins.back().size() < room) stand_ins.emplace_back(room);
  void* memory = stand_ins.back().data();
  std::align(alignment, element.size, memory, room);
  std::memset(memory, 0, element.size);
  if (element.poison != Poison::real && element.poison != Poison::structure) *bytes_of(memory) = std::byte{1};
  return memory;
}

void* stand_in_for_host_code(const Report& report, ElementType element) {
  deliver(report);
  thread_local std::list<Bytes> stand_ins;
  return make_stand_in(stand_ins, element);
}

// Outside a kernel an exception is safe.
[[gnu::noinline]] void* element_for_host_code(void* if_inside, ElementType element, const Site& site) {
  if (has_escaped(site.array)) return stand_in_for_host_code(escaped_handle(host_code()), element);
  if (lives_elsewhere(site.array, host())) deliver(on_another_device(host_code(), site, host()));
  if (if_inside == nullptr) return stand_in_for_host_code(out_of_bounds(host_code(), site), element);
  if (needs_a_wait(site.array)) deliver(not_waited_for(host_code(), site));
  if (ChainWatch* const chain = ChainWatch::for_host_code())
    chain->note_host_use(bytes_of(if_inside), element, site);
  if (unsigned char* const flag = element.writable ? written_flag(site.array, if_inside, element) : nullptr)
    *flag = 1;
  if (Halos* const halos = element.writable ? Halos::of(site.array) : nullptr) halos->forget();
  return if_inside;
}

// For a Vec's component or a list's array that does not exist.
void* stand_in_for_part(Report (*report)(const Culprit&, Index, Index), Index index, Index size,
                        std::size_t bytes) {
  const ElementType element{static_cast<std::uint32_t>(bytes), Poison::structure, true};
  if (Checker* const checker = Checker::current())
    return checker->stand_in(element, report(checker->culprit(), index, size));
  return stand_in_for_host_code(report(host_code(), index, size), element);
}

}  // namespace

void* Checker::array_element(std::byte* if_inside, ElementType element, const Site& site) {
  if (failed_) limit_work_after_fault();
  if (dry_run_ != nullptr) dry_run_->count_access();
  TouchedMemory* const source = failed_ ? nullptr : source_of(site);
  if (source == nullptr && !is_held(site.array)) return make_stand_in(stand_ins_, element);
  if (if_inside == nullptr) return stand_in(element, site);
  return source != nullptr && !light_ ? touch(*source, if_inside, element, site) : if_inside;
}

// Null if the kernel may not use the array.
TouchedMemory* Checker::source_of(const Site& site) {
  if (on_device_ && site.array.is(Reference::counted) && !launch_.owns(site.array)) {
    // An operator is not a kernel, and how a launch holds it is not this back end's to see.
    if (cursor_.item >= 0 && !suspect_) fail(not_captured(culprit(), site));
    host_memory_.reset();
    return nullptr;
  }
  // Two arrays that share a slot take that and the next.
  TouchedMemory** const recent = recent_arrays_ + ((site.array.bits >> 6) * 0x9E3779B97F4A7C15 >> 56);
  for (TouchedMemory* const known : {recent[0], recent[1]}) {
    if (known != nullptr && known->array.allocation() == site.array.allocation()) return known;
  }
  recent[1] = recent[0];
  return recent[0] = meet(site);
}

[[gnu::noinline]] TouchedMemory* Checker::meet(const Site& site) {
  const Allocation* const allocation = site.array.allocation();
  if (const auto known = arrays_.find(allocation); known != arrays_.end()) return &known->second;
  if (!is_held(site.array)) {
    fail(escaped_handle(culprit()));
    return nullptr;
  }
  if (lives_elsewhere(site.array, launch_.device())) {
    fail(on_another_device(culprit(), site, launch_.device()));
    return nullptr;
  }
  if (needs_a_wait(site.array) && !launch_.owns(site.array)) {
    fail(not_waited_for(culprit(), site));
    return nullptr;
  }
  TouchedMemory& source = arrays_[allocation];
  source.array = site.array;
  const int numbered = std::min(launch_.array_count(), most_numbered_arrays);
  while (source.number < numbered && launch_.arrays()[source.number].allocation() != allocation)
    ++source.number;
  if (!light_ && dry_run_ == nullptr) source.halos = Halos::of(site.array);
  if (allocation != nullptr) source.begin = bytes_of(allocation->block.data);
  if (site.array.is(Reference::counted)) {
    // The kernel could drop its last handle before the review.
    source.array = share(site.array);
    newly_held_.push_back(&source);
    cursor_.needs_review = true;
  }
  return &source;
}

// Whether anything keeps the array's memory alive: its handle, this launch, or one around it.
bool Checker::is_held(Reference array) const {
  const auto is_it = [&](Reference held) { return held.allocation() == array.allocation(); };
  return array.allocation() == nullptr || array.is(Reference::counted) ||
         std::any_of(launch_.arrays(), launch_.arrays() + launch_.array_count(), is_it) ||
         (outer_ != nullptr && outer_->is_held(array));
}

// Whether `value`, which an element holds or held, means that nothing has been written to it.
bool Checker::is_fresh(const TouchedMemory& source, const std::byte* address, const std::byte* value,
                       ElementType element) {
  if (!is_poison(value, element,
                 reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(source.begin)))
    return false;
  if (element.poison != Poison::integer) return true;
  if (source.tile != 0) return !met_pattern_;
  const unsigned char* const flag = written_flag(source.array, address, element);
  if (flag != nullptr && *flag == 0) return true;
  met_pattern_ = true;
  return false;
}

// Returns the memory that the kernel is to use.
std::byte* Checker::touch(TouchedMemory& source, std::byte* address, ElementType element, const Site& site) {
  if (cursor_.item < 0) return address;
  cursor_.needs_review = true;
  if (dry_run_ != nullptr) {
    const Actor actor = timeline_.actor_of(timeline_.stamp(cursor_.item));
    return dry_run_->touch(address, element, actor, site, source);
  }
  if (source.element_size != element.size) {
    source.element_size = element.size;
    if (std::find(element_sizes_.begin(), element_sizes_.end(), element.size) == element_sizes_.end())
      element_sizes_.push_back(element.size);
  }
  Cell& cell = shadow_.at(reinterpret_cast<std::uintptr_t>(address), element.size);
  // If a number is still fresh at its second touch, as in `a(i) = 2 * a(i)`, the first was a read.
  if (cell.touch != 0 && (element.poison == Poison::integer || element.poison == Poison::real) &&
      is_poison(address, element, 0) && !between_phases() && is_fresh(source, address, address, element) &&
      !suspect_) {
    unsigned char* const flag = written_flag(source.array, address, element);
    if (flag != nullptr && stored(timeline_.stamp(cursor_.item), address, element.size, true)) {
      *flag = 1;
    } else {
      suspect(address, site);
    }
  }
  // The shuffled order hides from the processor what the next items will use.
  __builtin_prefetch(address + 512);
  __builtin_prefetch(&cell + 32);
  const bool is_new = cell.touch == 0;
  Touch& touch = touches_.add(cell, source, address, element, site);
  touch.follows_store = has_stored_;
  if (in_step_ && element.writable) {
    step_touches_.push_back({cell.touch - 1, step_bytes_.size()});
    step_bytes_.insert(step_bytes_.end(), address, address + element.size);
  }
  if (chain_ == nullptr || source.tile != 0) return address;
  touch.path = is_new ? Path{site.caller, nullptr, source.number}
                      : Path{touch.path.first_caller, site.caller, source.number};
  if (is_new && element.poison != Poison::structure)
    touch.place_in_chain = chain_->place_of(address, element.size);
  return address;
}

// Reports the index, and gives the kernel memory to go on with.
[[gnu::noinline]] void* Checker::stand_in(ElementType element, const Site& site) {
  if (!failed_ && !suspect_ && !poisoned_index_) {
    if (std::any_of(site.indices, site.indices + site.rank, is_poisoned_index)) {
      poisoned_index_ = out_of_bounds(culprit(), site);
      cursor_.needs_review = true;
    } else {
      fail(out_of_bounds(culprit(), site));
    }
  }
  if (!failed_ && ++work_after_fault_ > most_work_after_fault) {
    review();
    settle_suspect();
  }

  return make_stand_in(stand_ins_, element);
}

void* Checker::stand_in(ElementType element, const Report& report) {
  limit_work_after_fault();
  if (!failed_) fail(report);
  return make_stand_in(stand_ins_, element);
}

void Checker::data_taken(Reference array) {
  if (on_device_ && cursor_.item >= 0 && !failed_ && !suspect_) {
    fail(not_captured(culprit(), {array, 0, 0, nullptr, nullptr}));
    host_memory_.reset();
  }
}

void* Checker::tile_element(std::byte* first, std::byte* if_inside, ElementType element, Site site) {
  if (failed_) limit_work_after_fault();
  const auto tile = std::find_if(tiles_.begin(), tiles_.end(), [&](const TouchedMemory& known) {
    return known.begin <= first && first < known.end;
  });
  if (tile != tiles_.end()) site.tile = tile->tile;
  if (if_inside == nullptr) return stand_in(element, site);
  if (tile != tiles_.end() && !failed_) touch(*tile, if_inside, element, site);
  return if_inside;
}

// One declaration may hold several tiles, which then have one line.
void Checker::tile_declared(int line) {
  if (shared_line_ == next_tiles_line) shared_line_ = line;
  if (line != shared_line_ && between_phases() && !light_ && timeline_.group_size() > 1 && !culprit().in_team)
    fail(unshared_tile(culprit(), line));
}

// A tile that is declared anywhere but between phases is one item's own, and only its bounds are checked.
void Checker::tile_begins(std::byte* first, Index count, ElementType element) {
  if (!between_phases() || light_) return;
  fill_with_poison(first, count, element);
  tiles_.push_back({Reference{0}, ++tiles_begun_, first, first + count * element.size});
}

void Checker::tile_ends(std::byte* first) {
  const auto tile = std::find_if(tiles_.begin(), tiles_.end(),
                                 [&](const TouchedMemory& known) { return known.begin == first; });
  if (tile == tiles_.end()) return;
  if (cursor_.needs_review) next_step(cursor_.item);
  review_untouched(&*tile);
  if (suspect_ && suspect_->in_tile) settle_suspect();
  // Other locals will take its place, and must neither find poison there nor escape the watch.
  std::memset(first, 0, static_cast<std::size_t>(tile->end - tile->begin));
  frames_.end_exemption(first);
  tiles_.erase(tile);
}

// Scratch that the group has taken before keeps its values.
void Checker::scratch_taken(std::byte* first, Index count, ElementType element) {
  if (!between_phases() || count <= 0 || first < fresh_scratch_ || first >= scratch_end_) return;
  if (count > (scratch_end_ - first) / element.size) return;
  tile_begins(first, count, element);
  fresh_scratch_ = first + count * element.size;
}

// The running item's touch of the element that holds an address, which may be that of a member.
Touch* Checker::touch_around(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const auto holds = [&](const Touch& touch) {
    return number - reinterpret_cast<std::uintptr_t>(touch.address) < touch.element.size;
  };
  if (touches_.list().empty()) return nullptr;
  if (holds(touches_.list().back())) return &touches_.list().back();
  for (const std::uint32_t size : element_sizes_) {
    for (const std::uintptr_t near : {number, number - size}) {
      const Cell* const cell = shadow_.find(near, size);
      if (cell != nullptr && cell->touch != 0 && holds(touches_.of(*cell))) return &touches_.of(*cell);
    }
  }
  return nullptr;
}

Touch* Checker::atomic_begins(const void* target, AtomicUse use, bool changes) {
  using enum AtomicUse;
  if (failed_) limit_work_after_fault();
  if (failed_ || cursor_.item < 0) return nullptr;
  cursor_.needs_review = true;
  if (dry_run_ != nullptr) dry_run_->around_atomic(target);
  if (use == store && changes && !light_) {
    const Stamp own = timeline_.stamp(cursor_.item);
    handovers_.store(target, timeline_.party_of(own), timeline_.end_of_step());
    for (Touch& touch : touches_.list()) touch.follows_store = false;
    has_stored_ = true;
  }
  if (use == load) handovers_.load(target, touches_.list().size());
  if (on_device_ && (use == load || use == compare || use == exchange)) {
    polls_ = std::exchange(polled_, target) == target ? polls_ + 1 : 0;
    if (polls_ > most_polls) {
      fail(endless_wait(culprit()));
      settle_suspect();
      report_.value_or(endless_wait(culprit())).raise();
    }
  }

  Touch* const touch = touch_around(target);
  if (touch == nullptr) return nullptr;
  if (use != store && use != exchange &&
      is_fresh(*touch->source, touch->address, touch->address, touch->element)) {
    if (!suspect_) suspect(touch->address, touches_.site_of(*touch));
  }
  // Another thread's launch may be changing the element too, so only a plain use lets this count as a write.
  if (touch->plain_uses > 0) --touch->plain_uses;
  touch->overwritten |= touches_.changed(*touch);
  note_members(*touch);
  touches_.note_bytes(*touch);
  touch->compared |= use == compare;
  touch->note(use == load           ? TouchKind::load
              : use == group_update ? TouchKind::group_update
                                    : TouchKind::update);
  return touch;
}

void Checker::atomic_ends(const void* target, const Touch* touch) {
  if (dry_run_ != nullptr && cursor_.item >= 0) dry_run_->around_atomic(target);
  if (touch == nullptr) return;
  note_members(*touch);
  touches_.note_bytes(*touch);
}

void Checker::lane_step(bool begins) {
  in_step_ = begins;
  for (const auto [number, start] : step_touches_) {
    const Touch& touch = touches_.list()[number];
    if (!failed_ && std::memcmp(&step_bytes_[start], touch.address, touch.element.size) != 0)
      fail(write_in_step(culprit(), touches_.site_of(touch)));
  }
  step_touches_.clear();
  step_bytes_.clear();
}

void Checker::load_begins(const void* value, std::size_t size, std::size_t part_size, const void* element,
                          const void* caller) {
  if (const Touch* const touch = timeline_.has_groups() ? nullptr : touch_around(element))
    named_loads_.begin(value, size, part_size, caller, touch->cell->touch - 1);
}

void Checker::load_ends(const void* value) {
  named_loads_.end(value, [&](std::size_t touch) {
    return lost_write(culprit(), touches_.site_of(touches_.list()[touch]));
  });
}

[[gnu::flatten, gnu::noinline]] void* array_element(Reference array, void* if_inside, ElementType element,
                                                    int rank, const Index* indices, const Index* extents,
                                                    const Index* origin) {
  const Site site{array, 0, rank, indices, extents, origin, __builtin_return_address(0)};
  Checker* const checker = Checker::current();
  return checker != nullptr ? checker->array_element(bytes_of(if_inside), element, site)
                            : element_for_host_code(if_inside, element, site);
}

void* tile_element(void* first, void* if_inside, ElementType element, int rank, const Index* indices,
                   const Index* extents) {
  const Site site{Reference{0}, -1, rank, indices, extents};
  Checker* const checker = Checker::current();
  return checker != nullptr ? checker->tile_element(bytes_of(first), bytes_of(if_inside), element, site)
                            : element_for_host_code(if_inside, element, site);
}

// It is a failed assertion, as on every back end, but with more to say. The launch goes on.
void bad_slice(Reference array, int rank, const Index* extents, const Index* origin, int axis, StepSpan part,
               bool single) {
  const Checker* const checker = Checker::current();
  if (checker == nullptr) return;
  const std::string text =
      slice_out_of_bounds(checker->culprit(), {array, 0, rank, nullptr, extents, origin}, axis, part, single);
  record_host_fault({text.c_str(), __FILE__, __LINE__, true, part.begin});
}

const void* missing_from_list(Index index, Index size, std::size_t array_size) {
  return stand_in_for_part(list_out_of_bounds, index, size, array_size);
}

void data_taken(Reference array) {
  if (Checker* const checker = Checker::current()) checker->data_taken(array);
}

void tile_begins(void* first, Index count, ElementType element, int line) {
  if (Checker* const checker = Checker::current()) {
    checker->tile_declared(line);
    checker->tile_begins(bytes_of(first), count, element);
  }
}

void tile_ends(void* first) noexcept {
  if (Checker* const checker = Checker::current()) checker->tile_ends(bytes_of(first));
}

void scratch_taken(void* first, Index count, ElementType element) {
  if (Checker* const checker = Checker::current()) checker->scratch_taken(bytes_of(first), count, element);
}

void storage_used(void* storage, std::size_t bytes) { Checker::current()->frames().exempt(storage, bytes); }

void lane_step(bool begins) {
  if (Checker* const checker = Checker::current()) checker->lane_step(begins);
}

void lanes_may_idle() {
  if (Checker* const checker = Checker::current()) checker->lanes_may_idle();
}

AtomicScope::AtomicScope(const void* target, AtomicUse use, bool changes)
    : target_(target),
      touch_(Checker::current() != nullptr ? Checker::current()->atomic_begins(target, use, changes)
                                           : nullptr) {}

AtomicScope::~AtomicScope() {
  if (Checker* const checker = Checker::current()) checker->atomic_ends(target_, touch_);
}

}  // namespace weft::detail::checked

void* weft::detail::vec_stand_in(Index index, Index size, std::size_t element_size) {
  return checked::stand_in_for_part(checked::vec_out_of_bounds, index, size, element_size);
}

void weft::detail::note_pack(PackEvent event, const void* pack) noexcept {
  if (checked::Checker* const checker = checked::Checker::current()) checker->named_loads().note(event, pack);
}

[[gnu::noinline]] void weft::detail::load_begins(const void* value, std::size_t size, std::size_t part_size,
                                                 const void* element) {
  if (checked::Checker* const checker = checked::Checker::current())
    checker->load_begins(value, size, part_size, element, __builtin_return_address(0));
}

void weft::detail::load_ends(const void* value) noexcept {
  if (checked::Checker* const checker = checked::Checker::current()) checker->load_ends(value);
}

void weft::detail::shared_tile_follows() {
  if (checked::Checker* const checker = checked::Checker::current()) checker->shared_tile_follows();
}
