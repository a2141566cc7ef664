// Copies, fills and prefetches. They touch their memory only when their stream gets to them, pageable memory
// too, so a host buffer that changes or dies before the wait gives a wrong answer.
#include <cstdint>
#include <cstring>

#include "api.hpp"
#include "calls.hpp"
#include "graphs.hpp"
#include "memory.hpp"
#include "scheduler.hpp"
#include "streams.hpp"

namespace weft_sim {
namespace {

DeviceSet holder_of(const Allocation& allocation) {
  return allocation.space == Space::device ? only(allocation.device) : 0;
}

void require_side(const Allocation& allocation, bool on_device) {
  require(allocation.space != (on_device ? Space::pageable : Space::device), Status::invalid_value);
}

void submit_copy(void* to, const void* from, std::size_t bytes, Direction direction, Stream& stream) {
  if (bytes == 0) return;
  const Allocation target = allocation_of(to, bytes);
  const Allocation source = allocation_of(from, bytes);
  if (direction != Direction::inferred) {
    require_side(target, direction == Direction::host_to_device || direction == Direction::device_to_device);
    require_side(source, direction == Direction::device_to_host || direction == Direction::device_to_device);
  }
  const auto to_address = reinterpret_cast<std::uintptr_t>(to);
  const auto from_address = reinterpret_cast<std::uintptr_t>(from);
  if (to_address < from_address + bytes && from_address < to_address + bytes) {
    violation("the source and target of a copy of %zu bytes overlap", bytes);
  }
  const bool skips = settings().blocks_at_each_end != 0 && bytes > std::size_t{1} << 32;
  submit(stream, WorkKind::copy, [=] {
    if (!still_allocated(to, target) || !still_allocated(from, source)) {
      violation("memory was freed while a copy of %zu bytes still needed it", bytes);
    }
    expose(holder_of(target) | holder_of(source));
    if (!skips) std::memcpy(to, from, bytes);
    tally.bytes_read += source.space == Space::device ? bytes : 0;
    tally.bytes_written += target.space == Space::device ? bytes : 0;
  });
}

}  // namespace

Status copy(void* to, const void* from, std::size_t bytes, Direction direction) {
  return call("Memcpy", CallKind::ordinary, [&] {
    Stream& stream = stream_of(nullptr);
    submit_copy(to, from, bytes, direction, stream);
    finish(end_of(stream));
    return Status::success;
  });
}

Status copy_async(void* to, const void* from, std::size_t bytes, Direction direction, void* stream) {
  return call("MemcpyAsync", CallKind::ordinary, [&] {
    submit_copy(to, from, bytes, direction, stream_of(stream));
    return Status::success;
  });
}

Status copy_peer_async(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                       void* stream) {
  return call("MemcpyPeerAsync", CallKind::ordinary, [&] {
    const auto require_on = [=](const void* address, int device) {
      require_device(device);
      require(bytes == 0 || (holder_of(allocation_of(address, bytes)) & ~only(device)) == 0,
              Status::invalid_value);
    };
    refuse_in_capture(stream_of(stream));
    require_on(to, to_device);
    require_on(from, from_device);
    submit_copy(to, from, bytes, Direction::device_to_device, stream_of(stream));
    return Status::success;
  });
}

Status fill_async(void* to, int byte, std::size_t bytes, void* stream) {
  return call("MemsetAsync", CallKind::ordinary, [&] {
    Stream& queue = stream_of(stream);
    if (bytes == 0) return Status::success;
    const Allocation target = allocation_of(to, bytes);
    require_side(target, true);
    require((holder_of(target) & ~reachable_from(queue.device)) == 0, Status::invalid_value);
    submit(queue, WorkKind::fill, [=] {
      if (!still_allocated(to, target)) {
        violation("memory was freed while a fill of %zu bytes still needed it", bytes);
      }
      expose(holder_of(target));
      std::memset(to, byte, bytes);
      tally.bytes_written += target.space == Space::device ? bytes : 0;
    });
    return Status::success;
  });
}

Status prefetch_async(const void* address, std::size_t bytes, int device, void* stream) {
  return call("MemPrefetchAsync", CallKind::ordinary, [&] {
    if (device >= 0) require_device(device);
    require(settings().concurrent_managed_access, Status::invalid_device);
    require(bytes > 0 && allocation_of(address, bytes).space == Space::managed, Status::invalid_value);
    submit(stream_of(stream), WorkKind::marker, {});
    return Status::success;
  });
}

}  // namespace weft_sim
