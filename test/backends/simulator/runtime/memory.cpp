#include "memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <utility>

#include "arena.hpp"
#include "calls.hpp"
#include "graphs.hpp"

namespace weft_sim {
namespace {

struct State {
  State() { host.set_open(true); }

  Arena devices[most_devices];
  Arena host;  // Managed and pinned memory.
  std::size_t used[most_devices] = {};
  std::map<const char*, Allocation> live;
  std::uint64_t serial = 0;
  DeviceSet watched = 0;
};

State& state() {
  static State& instance = *new State;
  return instance;
}

// Stands for the host's own memory, which is the limit of managed and pinned allocations.
constexpr std::size_t host_bytes = std::size_t{16} << 30;

std::size_t free_bytes_of(int device) {
  const std::size_t taken = settings().memory_of_others + state().used[device];
  return settings().memory - std::min(taken, settings().memory);
}

const Allocation* find(const void* address, std::size_t bytes) {
  const char* const first = static_cast<const char*>(address);
  auto found = state().live.upper_bound(first);
  if (found == state().live.begin()) return nullptr;
  --found;
  const auto offset = static_cast<std::size_t>(first - found->first);
  const Allocation& allocation = found->second;
  return offset < allocation.bytes && bytes <= allocation.bytes - offset ? &allocation : nullptr;
}

Status release(const char* function, void* address, bool pinned) {
  return call(function, CallKind::finishing, [&] {
    if (address == nullptr) return Status::success;
    refuse_unsafe_call();
    State& s = state();
    char* const block = static_cast<char*>(address);
    const auto found = s.live.find(block);
    require(found != s.live.end() && (found->second.space == Space::pinned) == pinned, Status::invalid_value);
    const Allocation allocation = found->second;

    // Freeing waits for one device. Work on the others goes on, and may still need the block.
    finish_device(allocation.device);
    s.live.erase(found);
    if (allocation.space == Space::device) {
      expose(only(allocation.device));
      s.devices[allocation.device].give_back(block, allocation.bytes);
      expose(0);
      s.used[allocation.device] -= allocation.bytes;
    } else {
      s.host.give_back(block, allocation.bytes);
    }
    return Status::success;
  });
}

}  // namespace

bool is_host_memory(const void* address) { return state().host.contains(address); }

void watch_pages(DeviceSet devices) {
  expose(0);
  state().watched = devices;
}

bool count_page(const void* address, bool is_write) {
  constexpr std::uintptr_t page = 4096;
  const Allocation* const allocation = find(address, 1);
  if (allocation == nullptr || allocation->space != Space::device ||
      (state().watched & only(allocation->device)) == 0)
    return false;
  (is_write ? tally.bytes_written : tally.bytes_read) += page;
  void* const first =
      const_cast<char*>(static_cast<const char*>(address)) - reinterpret_cast<std::uintptr_t>(address) % page;
  return mprotect(first, page, is_write ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

void expose(DeviceSet devices) {
  const DeviceSet watched = std::exchange(state().watched, 0);
  for (int device = 0; device < most_devices; ++device) {
    if ((watched & only(device)) != 0)
      state().devices[device].set_open(true);  // so that all its pages are alike
    state().devices[device].set_open((devices & only(device)) != 0);
  }
}

Allocation allocation_of(const void* address, std::size_t bytes) {
  if (const Allocation* allocation = find(address, bytes)) return *allocation;
  require(address != nullptr && !state().host.contains(address), Status::invalid_value);
  for (const Arena& arena : state().devices) require(!arena.contains(address), Status::invalid_value);
  return {};
}

bool still_allocated(const void* address, const Allocation& allocation) {
  if (allocation.space == Space::pageable) return true;
  const Allocation* const now = find(address, 1);
  return now != nullptr && now->serial == allocation.serial;
}

Status allocate(Space space, void** address, std::size_t bytes) {
  const char* const function = space == Space::device    ? "Malloc"
                               : space == Space::managed ? "MallocManaged"
                                                         : "HostAlloc";
  return call(function, CallKind::ordinary, [&] {
    refuse_unsafe_call();
    require(address != nullptr && (bytes > 0 || space != Space::managed), Status::invalid_value);
    if (bytes == 0) {
      *address = nullptr;
      return Status::success;
    }
    State& s = state();
    const int device = current_device();
    const std::size_t room = free_bytes_of(device);
    require(!allocation_must_fail() && bytes <= (space == Space::device ? room : host_bytes),
            Status::out_of_memory);
    if (space == Space::managed && bytes > room) {
      violation("%zu bytes of managed memory can hang a device that has %zu free", bytes, room);
    }

    expose(space == Space::device ? only(device) : 0);
    char* const block = (space == Space::device ? s.devices[device] : s.host).take(bytes);
    expose(0);
    require(block != nullptr, Status::out_of_memory);
    if (space == Space::device) s.used[device] += bytes;
    s.live[block] = {space, device, bytes, ++s.serial};
    *address = block;
    return Status::success;
  });
}

Status free_device(void* address) { return release("Free", address, false); }
Status free_pinned(void* address) { return release("FreeHost", address, true); }

Status get_memory_info(std::size_t* free_bytes, std::size_t* total_bytes) {
  return call("MemGetInfo", CallKind::ordinary, [&] {
    *free_bytes = free_bytes_of(current_device());
    *total_bytes = settings().memory;
    return Status::success;
  });
}

Status locate(const void* address, Space* space, int* device) {
  return call("PointerGetAttributes", CallKind::ordinary, [&] {
    const Allocation* const allocation = find(address, 1);
    *space = allocation != nullptr ? allocation->space : Space::pageable;
    *device = allocation != nullptr ? allocation->device : -1;
    return Status::success;
  });
}

Status get_device_pointer(void** on_device, void* on_host) {
  return call("HostGetDevicePointer", CallKind::ordinary, [&] {
    require(allocation_of(on_host, 1).space == Space::pinned, Status::invalid_value);
    *on_device = on_host;
    return Status::success;
  });
}

void count_memory(Holdings& holdings) {
  holdings.allocations = state().live.size();
  for (const auto& [address, allocation] : state().live) holdings.bytes += allocation.bytes;
}

}  // namespace weft_sim
