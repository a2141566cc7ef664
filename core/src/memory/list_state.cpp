#include <algorithm>
#include <memory>
#include <weft/core/array/list_state.hpp>
#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/allocation.hpp>

namespace weft::detail {

namespace {

// A read-only copy of some bytes, where a request says.
struct CopiedTable {
  CopiedTable() = default;
  CopiedTable(ArrayRequest request, const void* bytes, std::size_t size) {
    Index extent = static_cast<Index>(size);
    const Index stride = 1;
    request.extents = &extent;
    const NewArray made = allocate(request);
    memory = Handle({made.reference.bits | Reference::read_only});
    data = made.data;
    copy({made.reference, made.data, 1, 1, &extent, &stride}, {Reference{0}, bytes, 1, 1, &extent, &stride});
  }

  Handle memory;
  const void* data = nullptr;
};

// Asks for memory that can be used wherever all the arrays can.
ArrayRequest request_beside(const ListRequest& list) {
  ArrayRequest request{1, nullptr, 1, host(), MemoryKind::pinned, false, list.label};
  const Reference* anchor = nullptr;
  for (const ListedArray* array = list.arrays; array != list.arrays + list.count; ++array) {
    const Allocation* const memory = array->reference.allocation();
    if (memory == nullptr || memory->kind == MemoryKind::pinned) continue;
    if (anchor == nullptr) {
      request.place = memory->device;
      request.kind = memory->kind;
      if (!memory->is_shared()) anchor = &array->reference;
    } else if (!memory->is_shared() && memory->device != request.place.device) {
      throw WrongDevice("an ArrayList was given " + name_of(*anchor) + " on " +
                        short_name(device_of(*anchor)) + " and, as array " +
                        std::to_string(array - list.arrays) + ", " + name_of(array->reference) + " on " +
                        short_name(memory->device) + ". Work runs on one device: make a list for each.");
    }
  }
  return request;
}

}  // namespace

struct ListState {
  explicit ListState(const ListRequest& request)
      : kept(request.owner.object, request.owner.release),
        boxes{nullptr, request.count, request.rank + 1, 0} {
    const ArrayRequest beside = request_beside(request);
    number_items(request);
    boxes.numbers = numbers.data();
    add_guide();
    slots = CopiedTable(beside, request.slots, request.slot_size * static_cast<std::size_t>(request.count));
    boxes_beside = CopiedTable(beside, numbers.data(), sizeof(Index) * numbers.size());

    arrays.push_back(slots.memory.reference());
    for (Index at = 0; at < request.count; ++at) {
      if (request.arrays[at].reference.allocation() != nullptr)
        arrays.push_back(request.arrays[at].reference);
    }
  }

  void number_items(const ListRequest& request) {
    numbers.assign(static_cast<std::size_t>(request.count) + 1, 0);
    for (Index at = 0; at < request.count; ++at) {
      const ListedArray& array = request.arrays[at];
      std::uint64_t size = 1;
      for (int axis = 0; axis < request.rank; ++axis) size *= static_cast<std::uint64_t>(array.extent[axis]);
      Index* const start = numbers.data() + at;
      if (__builtin_add_overflow(start[0], size, &start[1]))
        throw Error(
            "the arrays of an ArrayList have more elements than a 64-bit count holds. Split the list.");
      if (size != 0) widen_bounds(at, array, start[0] == 0);
      numbers.push_back(at);
      numbers.insert(numbers.end(), array.begin, array.begin + request.rank);
      numbers.push_back(1);
      numbers.insert(numbers.end(), array.extent, array.extent + request.rank);
    }
  }

  void widen_bounds(Index at, const ListedArray& array, bool is_first) {
    for (int axis = 0; axis < boxes.rank; ++axis) {
      const Index from = axis == 0 ? at : array.begin[axis - 1];
      const Index to = from + (axis == 0 ? 1 : array.extent[axis - 1]);
      begin[axis] = is_first ? from : std::min(begin[axis], from);
      end[axis] = is_first ? to : std::max(end[axis], to);
    }
  }

  // A few entries for each box, so that most positions need no search.
  void add_guide() {
    const Index size = boxes.size();
    while (size >> boxes.shift > 8 * boxes.count) ++boxes.shift;
    std::vector<Index> guide;
    for (Index entry = 0, box = 0; entry <= (size >> boxes.shift); ++entry) {
      while (box + 1 < boxes.count && boxes.start_of(box + 1) <= entry << boxes.shift) ++box;
      guide.push_back(box);
    }
    guide.push_back(boxes.count - 1);
    numbers.insert(numbers.end(), guide.begin(), guide.end());
    boxes.numbers = numbers.data();
  }

  std::atomic<Index> references{1};
  std::unique_ptr<void, void (*)(void*)> kept;
  std::vector<Reference> arrays;  // and the slots
  std::vector<Index> numbers;
  BoxTable boxes;
  Index begin[max_rank] = {}, end[max_rank] = {};
  CopiedTable slots, boxes_beside;
};

SharedList::SharedList(const ListRequest& request) : state_(new ListState(request)) {}

void SharedList::retain() const noexcept { state_->references.fetch_add(1, std::memory_order_relaxed); }

void SharedList::release() noexcept {
  if (state_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete state_;
}

const void* SharedList::capture() const noexcept {
  Launch* const launch = thread_state.capturing;
  if (launch == nullptr) return nullptr;
  launch->note(state_->arrays.data(), static_cast<int>(state_->arrays.size()));
  return state_->slots.data;
}

Device SharedList::device() const { return empty() ? Device() : device_of(state_->slots.memory.reference()); }

void SharedList::wait() const {
  if (empty()) return;
  for (const Reference array : state_->arrays) wait_for(array);
}

void SharedList::bounds(Index* begin, Index* extent) const {
  for (int axis = 0; axis < state_->boxes.rank; ++axis) {
    begin[axis] = state_->begin[axis];
    extent[axis] = state_->end[axis] - state_->begin[axis];
  }
}

BoxTable SharedList::boxes_on_host() const { return state_->boxes; }

HeldBoxes SharedList::boxes_for(Device device) const {
  CopiedTable table = state_->boxes_beside;
  const Allocation* const memory = table.memory.reference().allocation();
  if (memory == nullptr || !(memory->is_shared() || memory->device == device)) {
    table = CopiedTable({1, nullptr, 1, device, MemoryKind::local, false, "a list's indices"},
                        state_->numbers.data(), sizeof(Index) * state_->numbers.size());
  }
  HeldBoxes held{table.memory, state_->boxes};
  held.table.numbers = static_cast<const Index*>(table.data);
  return held;
}

void reject_list_in_kernel() {
  throw Error(
      "weft::indices was given a kernel's own copy of an ArrayList. Take the indices outside the kernel, or "
      "loop "
      "over the list by its size().");
}

}  // namespace weft::detail
