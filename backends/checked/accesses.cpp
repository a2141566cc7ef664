// What happens at each access: the checks that need no review, and the note for those that do.
#include <algorithm>
#include <memory>
#include <utility>
#include <weft/runtime/allocation.hpp>

#include "checker.hpp"
#include "poison.hpp"

namespace weft::detail::checked {

namespace {

// An item that polls one atomic this often is waiting for an item that cannot run before it ends.
constexpr Index most_polls = Index{1} << 26;

std::byte* bytes_of(void* memory) { return static_cast<std::byte*>(memory); }

bool lives_elsewhere(Reference array, Device device) {
  return array.allocation() != nullptr && kind_of(array) == MemoryKind::local && device_of(array) != device;
}

bool needs_a_wait(Reference array) {
  return array.is(Reference::counted) && kind_of(array) != MemoryKind::local && !host_may_touch(array);
}

// Outside a kernel an exception is safe.
void* element_for_host_code(void* if_inside, Element element, const Site& site) {
  const auto culprit = [] { return Culprit{"host code", "it"}; };
  if (lives_elsewhere(site.array, host())) on_another_device(culprit(), site, host()).raise();
  if (if_inside == nullptr) out_of_bounds(culprit(), site).raise();
  if (needs_a_wait(site.array)) not_waited_for(culprit(), site).raise();
  if (ChainWatch* const chain = ChainWatch::for_host_code()) {
    if (const std::string* const writer = chain->writer_of(if_inside, element.size))
      still_pending(culprit(), site, *writer).raise();
  }
  return if_inside;
}

}  // namespace

void* Checker::array_element(std::byte* if_inside, Element element, const Site& site) {
  if (failed_) limit_work_after_fault();
  Source* const source = failed_ ? nullptr : source_of(site);
  if (if_inside == nullptr) return stand_in(element, site);
  if (source != nullptr) touch(*source, if_inside, element, site);
  return if_inside;
}

// Null if the kernel may not use the array.
Source* Checker::source_of(const Site& site) {
  if (on_device_ && site.array.is(Reference::counted) && !launch_.owns(site.array)) {
    // An operator is not a kernel, and how a launch holds it is not this back end's to see.
    if (cursor_.item >= 0 && !suspect_) fail(not_captured(culprit(), site));
    return nullptr;
  }
  Source*& recent = recent_arrays_[(site.array.bits >> 3) * 0x9E3779B97F4A7C15 >> 60];
  if (recent == nullptr || recent->array.allocation() != site.array.allocation()) recent = meet(site);
  return recent;
}

Source* Checker::meet(const Site& site) {
  const Allocation* const allocation = site.array.allocation();
  if (const auto known = arrays_.find(allocation); known != arrays_.end()) return &known->second;
  if (lives_elsewhere(site.array, launch_.device())) {
    fail(on_another_device(culprit(), site, launch_.device()));
    return nullptr;
  }
  if (needs_a_wait(site.array) && !launch_.owns(site.array)) {
    fail(not_waited_for(culprit(), site));
    return nullptr;
  }
  Source& source = arrays_[allocation];
  source.array = site.array;
  if (allocation != nullptr) source.begin = bytes_of(allocation->block.data);
  if (site.array.is(Reference::counted)) {
    // The kernel could drop its last handle before the review.
    source.array = share(site.array);
    newly_held_.push_back(&source);
    cursor_.needs_review = true;
  }
  return &source;
}

void Checker::touch(Source& source, std::byte* address, Element element, const Site& site) {
  if (cursor_.item < 0) return;
  if (std::find(element_sizes_.begin(), element_sizes_.end(), element.size) == element_sizes_.end()) {
    element_sizes_.push_back(element.size);
  }
  Cell& cell = shadow_.at(reinterpret_cast<std::uintptr_t>(address), element.size);
  // If a number is still fresh at its second touch, as in `a(i) = 2 * a(i)`, the first was a read.
  if (cell.touch != 0 && (element.poison == Poison::integer || element.poison == Poison::real) &&
      is_poison(address, element, 0) && !between_phases()) {
    suspect(address, site);
  }
  touches_.add(cell, source, address, element, site);
  cursor_.needs_review = true;
}

// Reports the index, and gives the kernel memory to go on with. An integer is 1, so that it can divide.
void* Checker::stand_in(Element element, const Site& site) {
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

  constexpr std::size_t alignment = 128;
  std::size_t room = element.size + alignment;
  if (stand_ins_.empty() || stand_ins_.back().size() < room) stand_ins_.emplace_back(room);
  void* memory = stand_ins_.back().data();
  std::align(alignment, element.size, memory, room);
  std::memset(memory, 0, element.size);
  if (element.poison != Poison::real && element.poison != Poison::structure) *bytes_of(memory) = std::byte{1};
  return memory;
}

void Checker::data_taken(Reference array) {
  if (on_device_ && cursor_.item >= 0 && !failed_ && !suspect_) {
    fail(not_captured(culprit(), {array, 0, 0, nullptr, nullptr}));
  }
}

void* Checker::tile_element(std::byte* first, std::byte* if_inside, Element element, Site site) {
  if (failed_) limit_work_after_fault();
  const auto tile = std::find_if(tiles_.begin(), tiles_.end(), [&](const Source& known) {
    return known.begin <= first && first < known.end;
  });
  if (tile != tiles_.end()) site.tile = tile->tile;
  if (if_inside == nullptr) return stand_in(element, site);
  if (tile != tiles_.end() && !failed_) touch(*tile, if_inside, element, site);
  return if_inside;
}

// A tile that is declared anywhere but between phases is one item's own, and only its bounds are checked.
void Checker::tile_begins(std::byte* first, Index count, Element element) {
  if (!between_phases()) return;
  fill_with_poison(first, count, element);
  tiles_.push_back({Reference{0}, ++tiles_begun_, first, first + count * element.size});
}

void Checker::tile_ends(std::byte* first) {
  const auto tile =
      std::find_if(tiles_.begin(), tiles_.end(), [&](const Source& known) { return known.begin == first; });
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
void Checker::scratch_taken(std::byte* first, Index count, Element element) {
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

Touch* Checker::atomic_begins(const void* target, AtomicUse use) {
  using enum AtomicUse;
  if (failed_) limit_work_after_fault();
  if (failed_ || cursor_.item < 0) return nullptr;
  cursor_.needs_review = true;
  if (use == store) timeline_.store(target, cursor_.item);
  if (use == load) timeline_.load(target);
  if (on_device_ && (use == load || use == compare || use == exchange)) {
    polls_ = std::exchange(polled_, target) == target ? polls_ + 1 : 0;
    if (polls_ > most_polls) {
      fail(endless_wait(culprit()));
      settle_suspect();
      report_->raise();
    }
  }

  Touch* const touch = touch_around(target);
  if (touch == nullptr) return nullptr;
  if (use != store && use != exchange && is_poison(touch->address, touch->element, touch->offset())) {
    if (!suspect_) suspect(touch->address, touches_.site_of(*touch));
  }
  // Another thread's launch may be changing the element too, so only a plain use lets this count as a write.
  if (touch->plain_uses > 0) --touch->plain_uses;
  touch->overwritten |= touches_.changed(*touch);
  touch->compared |= use == compare;
  touch->note(use == load ? Access::load : use == group_update ? Access::group_update : Access::update);
  return touch;
}

void* array_element(Reference array, void* if_inside, Element element, int rank, const Index* indices,
                    const Index* extents) {
  const Site site{array, 0, rank, indices, extents};
  Checker* const checker = Checker::current();
  return checker != nullptr ? checker->array_element(bytes_of(if_inside), element, site)
                            : element_for_host_code(if_inside, element, site);
}

void* tile_element(void* first, Element element, int rank, const Index* indices, const Index* extents) {
  std::byte* if_inside = nullptr;
  if (AccessHooks<char>::inside(rank, indices, extents)) {
    Index offset = 0;
    for (int axis = 0; axis < rank; ++axis) offset = offset * extents[axis] + indices[axis];
    if_inside = bytes_of(first) + offset * element.size;
  }
  const Site site{Reference{0}, -1, rank, indices, extents};
  Checker* const checker = Checker::current();
  return checker != nullptr ? checker->tile_element(bytes_of(first), if_inside, element, site)
                            : element_for_host_code(if_inside, element, site);
}

// It is a failed assertion, as on every back end, but with more to say. The launch goes on.
void bad_slice(Reference array, int rank, const Index* extents, int axis, StepSpan part, bool single) {
  const Checker* const checker = Checker::current();
  if (checker == nullptr) return;
  const std::string text =
      slice_out_of_bounds(checker->culprit(), {array, 0, rank, nullptr, extents}, axis, part, single);
  record_host_fault({text.c_str(), __FILE__, __LINE__, true, part.begin});
}

void data_taken(Reference array) {
  if (Checker* const checker = Checker::current()) checker->data_taken(array);
}

void tile_begins(void* first, Index count, Element element) {
  if (Checker* const checker = Checker::current()) checker->tile_begins(bytes_of(first), count, element);
}

void tile_ends(void* first) noexcept {
  if (Checker* const checker = Checker::current()) checker->tile_ends(bytes_of(first));
}

void scratch_taken(void* first, Index count, Element element) {
  if (Checker* const checker = Checker::current()) checker->scratch_taken(bytes_of(first), count, element);
}

void storage_used(void* storage, std::size_t bytes) { Checker::current()->frames().exempt(storage, bytes); }

AtomicScope::AtomicScope(const void* target, AtomicUse use)
    : touch_(Checker::current() != nullptr ? Checker::current()->atomic_begins(target, use) : nullptr) {}

AtomicScope::~AtomicScope() {
  if (touch_ != nullptr) Checker::current()->atomic_ends(*touch_);
}

}  // namespace weft::detail::checked
