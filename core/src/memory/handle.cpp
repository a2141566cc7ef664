// Making and describing the memory behind an Array.
#include <cstring>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/host_memory.hpp>
#include <weft/runtime/observer.hpp>
#include <weft/runtime/pending_launches.hpp>
#include <weft/runtime/pool.hpp>
#include <weft/runtime/recording.hpp>

#include "wraps.hpp"

namespace weft::detail {

namespace {

std::string subject_of(const ArrayRequest& request) {
  return request.label.empty() ? "an array" : "array '" + std::string(request.label) + "'";
}

[[noreturn]] void reject_extents(const ArrayRequest& request, const char* problem) {
  throw Error(subject_of(request) + " cannot have the extents " +
              extents_text(request.rank, request.extents) + ": " + problem);
}

std::size_t checked_bytes(const ArrayRequest& request) {
  auto bytes = static_cast<Index>(request.element_size);
  bool empty = false;
  bool overflows = false;
  for (int axis = 0; axis < request.rank; ++axis) {
    const Index extent = request.extents[axis];
    if (extent < 0) reject_extents(request, "one is negative. Give extents of 0 or more.");
    empty = empty || extent == 0;
    overflows = __builtin_mul_overflow(bytes, extent, &bytes) || overflows;
  }
  if (empty) return 0;
  if (overflows) reject_extents(request, "its size in bytes overflows a 64-bit count. Check the extents.");
  return static_cast<std::size_t>(bytes);
}

Device device_for(const ArrayRequest& request) {
  if (request.kind == MemoryKind::pinned) return {};
  return request.place.given ? request.place.device : current_device();
}

Residence residence_of(const ArrayRequest& request) {
  if (request.kind != MemoryKind::local) return Residence::unknown;
  if (request.place.names_host) return Residence::host;
  return request.place.given || thread_state.scoped_device != nullptr ? Residence::unknown
                                                                      : Residence::device;
}

Reference reference_to(Allocation* memory) {
  return {reinterpret_cast<std::uintptr_t>(memory) | Reference::counted};
}

// The first reference to an array. See Launch::capture.
Reference first_reference_to(Allocation* memory) {
  if (thread_state.capturing != nullptr) {
    thread_state.counting = thread_state.capturing;
    thread_state.counting->note(reference_to(memory));
  }
  return reference_to(memory);
}

// For memory that no pool holds.
Allocation* new_record(const ArrayRequest& request, Device device) {
  auto* const memory = new Allocation;
  memory->device = device;
  memory->kind = request.kind;
  memory->residence = residence_of(request);
  memory->label = request.label;
  return memory;
}

// The queue whose pending blocks a request may be given. Null for the plain host.
QueueState* queue_of(const ArrayRequest& request, Device device) {
  if (request.place.queue != nullptr && !request.place.device.is_host()) return request.place.queue;
  return device.is_host() ? nullptr : &queue_for(device);
}

void zero_on_device(Allocation& memory, QueueState& queue) {
  machine().driver->zero(queue.stream(), memory.block.data, memory.bytes);
  memory.uses.record_birth(queue.submitted());
}

void prepare(Allocation& memory, const ArrayRequest& request, QueueState* queue) {
  if (!request.zeroed) return;
  if (memory.pool->is_plain_host() || memory.kind == MemoryKind::pinned) {
    if (memory.pool->is_plain_host() && memory.bytes >= large_host_block) {
      (memory.released_at == 0 ? touch_first : zero_on_host)(memory.block.data, memory.bytes);
    } else {
      std::memset(memory.block.data, 0, memory.bytes);
    }
  } else if (memory.kind == MemoryKind::local) {
    zero_on_device(memory, *queue);
  } else {
    // The host may use a new unified array at once, and should not have to wait for earlier kernels.
    const DeferralScope plainly;
    const Queue aside(memory.device.is_host() ? device(machine().first_device) : memory.device);
    zero_on_device(memory, *Place(aside).queue);
    aside.wait();
  }
}

constinit std::atomic<std::uint64_t> wraps{0};

}  // namespace

const char this_copy_of_weft = 0;

std::uint64_t wrap_count() { return wraps; }

NewArray allocate(const ArrayRequest& request) {
  const std::size_t bytes = checked_bytes(request);
  const Device device = device_for(request);
  if (bytes == 0) return {first_reference_to(new_record(request, device)), nullptr};

  const MemoryKind kind = machine().driver == nullptr ? MemoryKind::local : request.kind;
  QueueState* const queue = queue_of(request, device);
  if (queue != nullptr) queue->require_usable();
  const bool in_own_code = thread_state.running == nullptr && thread_state.capturing == nullptr;
  if (deferral.chain != nullptr && in_own_code) deferral.chain->make_room(bytes);
  const Observed observed({Activity::Kind::allocation,
                           {request.label, SourceLine(nullptr, 0)},
                           static_cast<Index>(bytes),
                           device});
  Allocation* const memory = Pool::of(device, kind).take(bytes, request.label, queue);
  if (memory == nullptr) reject_allocation(device, kind, request.label, bytes);
  memory->device = device;
  memory->kind = request.kind;
  memory->residence = residence_of(request);
  memory->first = static_cast<std::byte*>(memory->block.data);
  memory->span = bytes;
  memory->freshness.element_size = 0;
  try {
    prepare(*memory, request, queue);
    if (deferral.recording != nullptr && in_own_code) deferral.recording->note_new(*memory, request.zeroed);
  } catch (...) {
    memory->pool->give_back(memory);
    throw;
  }
  return {first_reference_to(memory), memory->block.data};
}

Reference wrap_memory(const ArrayRequest& request, const void* data, const Index* strides, Owner owner) {
  try {
    const std::size_t bytes = checked_bytes(request);
    if (bytes != 0 && data == nullptr) {
      throw Error("wrap was given a null pointer for " + subject_of(request) + " of " +
                  extents_text(request.rank, request.extents) + " elements. Pass the memory's address.");
    }
    for (int axis = 0; axis < request.rank && bytes != 0; ++axis) {
      if (strides[axis] >= 0) continue;
      throw Error("wrap was given the negative stride " + std::to_string(strides[axis]) + " on axis " +
                  std::to_string(axis) + " for " + subject_of(request) +
                  ". Start at the lowest address and use strides of 0 or more.");
    }
    std::unique_ptr<Allocation> memory(new_record(request, device_for(request)));
    memory->bytes = bytes;
    memory->first = static_cast<std::byte*>(const_cast<void*>(data));
    memory->span = bytes == 0 ? 0 : request.element_size;
    for (int axis = 0; axis < request.rank && bytes != 0; ++axis)
      memory->span +=
          static_cast<std::size_t>((request.extents[axis] - 1) * strides[axis]) * request.element_size;
    memory->wrap_number = ++wraps;
    memory->owner = owner;
    if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->wrapped(*memory, data);
    if (is_recording() && thread_state.capturing == nullptr && memory->is_borrowed())
      deferral.recording->note_wrapped(*memory);
    enter_wrap(*memory);
    return first_reference_to(memory.release());
  } catch (...) {
    if (owner.release != nullptr) owner.release(owner.object);
    throw;
  }
}

void set_owner(Reference array, Owner owner) noexcept { array.allocation()->owner = owner; }

Device device_of(Reference array) {
  return array.allocation() == nullptr ? Device() : array.allocation()->device;
}

MemoryKind kind_of(Reference array) {
  return array.allocation() == nullptr ? MemoryKind::local : array.allocation()->kind;
}

const std::string& label_of(Reference array) {
  static const auto* const none = new std::string;
  return array.allocation() == nullptr ? *none : array.allocation()->label;
}

std::string name_of(Reference array) {
  const std::string& label = label_of(array);
  return label.empty() ? "an unlabelled array" : "'" + label + "'";
}

std::string extents_text(int rank, const Index* extents) {
  std::string text = std::to_string(extents[0]);
  for (int axis = 1; axis < rank; ++axis) text += " x " + std::to_string(extents[axis]);
  return text;
}

std::string bounds_text(int rank, const Index* origin, const Index* extents) {
  std::string text;
  for (int axis = 0; axis < rank; ++axis) {
    text.append(axis == 0 ? "" : " x ").append(std::to_string(origin[axis])).append("..");
    text.append(std::to_string(origin[axis] + extents[axis] - 1));
  }
  return text;
}

void wait_for(Reference array) {
  settle("weft::wait");
  if (array.allocation() == nullptr) return;
  prepare_use(array.allocation(), Access::write);
  array.allocation()->uses.wait_all();
  array.allocation()->uses.throw_fault();
}

void prefetch(Reference array, Place to) {
  Allocation* const memory = array.allocation();
  if (memory == nullptr || memory->kind != MemoryKind::unified || memory->pool == nullptr ||
      machine().driver == nullptr) {
    return;
  }
  Device through = to.device.is_host() ? memory->device : to.device;
  if (through.is_host()) through = device(machine().first_device);
  QueueState& queue = to.queue != nullptr && !to.device.is_host() ? *to.queue : queue_for(through);
  queue.require_usable();
  memory->uses.order(queue, Access::read);
  machine().driver->prefetch(queue.stream(), memory->block.data, memory->bytes, to.device.number());
  memory->uses.record(queue.submitted(), Access::unordered);
}

}  // namespace weft::detail
