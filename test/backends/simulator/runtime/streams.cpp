#include "streams.hpp"

#include <cstdint>
#include <unordered_map>

#include "api.hpp"
#include "calls.hpp"
#include "devices.hpp"
#include "graphs.hpp"
#include "memory.hpp"

namespace weft_sim {
namespace {

constexpr std::uintptr_t per_thread_handle = 2;  // in CUDA and HIP alike

struct Event {
  int device;
  bool timed;
  Mark mark;                             // Of the latest record. Without one the event counts as complete.
  std::shared_ptr<double> milliseconds;  // Written when the stream gets there.
};

struct State {
  std::unordered_map<void*, std::shared_ptr<Stream>> streams;
  std::shared_ptr<Stream> legacy_streams[most_devices];
  std::unordered_map<void*, Event> events;
  std::uintptr_t last_handle = 0x1000;
};

State& state() {
  static State& instance = *new State;
  return instance;
}

Event& event_of(void* handle) {
  const auto found = state().events.find(handle);
  require(found != state().events.end(), Status::invalid_handle);
  return found->second;
}

// The legacy stream is idle only once the blocking streams are, which a marker in it waits for.
Mark idle_point(Stream& stream) {
  return stream.legacy ? submit(stream, WorkKind::marker, {}) : end_of(stream);
}

}  // namespace

void* new_handle() {
  return reinterpret_cast<void*>(state().last_handle += 16);  // NOLINT(performance-no-int-to-ptr)
}

Stream& stream_of(void* handle) {
  if (handle == nullptr) {
    auto& legacy = state().legacy_streams[current_device()];
    if (!legacy) legacy = new_stream(current_device(), false, true);
    return *legacy;
  }
  if (reinterpret_cast<std::uintptr_t>(handle) == per_thread_handle) {
    static thread_local std::shared_ptr<Stream> own[most_devices];
    if (!own[current_device()]) own[current_device()] = new_stream(current_device(), true, false);
    return *own[current_device()];
  }
  const auto found = state().streams.find(handle);
  require(found != state().streams.end(), Status::invalid_handle);
  return *found->second;
}

Status create_stream(void** stream, bool blocking) {
  return call("StreamCreate", CallKind::ordinary, [&] {
    *stream = new_handle();
    state().streams[*stream] = new_stream(current_device(), blocking, false);
    return Status::success;
  });
}

Status destroy_stream(void* stream) {
  return call("StreamDestroy", CallKind::finishing,
              [&] { return state().streams.erase(stream) == 1 ? Status::success : Status::invalid_handle; });
}

Status synchronize_stream(void* stream) {
  return call("StreamSynchronize", CallKind::finishing, [&] {
    refuse_in_capture(stream_of(stream));
    finish(idle_point(stream_of(stream)));
    return Status::success;
  });
}

Status query_stream(void* stream) {
  return call("StreamQuery", CallKind::ordinary, [&] {
    refuse_in_capture(stream_of(stream));
    return poll(end_of(stream_of(stream))) ? Status::success : Status::not_ready;
  });
}

Status synchronize_device() {
  return call("DeviceSynchronize", CallKind::finishing, [&] {
    finish_device(current_device());
    return Status::success;
  });
}

Status create_event(void** event, bool timed) {
  return call("EventCreate", CallKind::ordinary, [&] {
    *event = new_handle();
    state().events[*event] = {current_device(), timed, {}, {}};
    return Status::success;
  });
}

Status destroy_event(void* event) {
  return call("EventDestroy", CallKind::finishing,
              [&] { return state().events.erase(event) == 1 ? Status::success : Status::invalid_handle; });
}

Status record_event(void* event, void* stream) {
  return call("EventRecord", CallKind::ordinary, [&] {
    Event& recorded = event_of(event);
    Stream& queue = stream_of(stream);
    require(recorded.device == queue.device, Status::invalid_handle);
    std::function<void()> stamp;
    if (recorded.timed) {
      recorded.milliseconds = std::make_shared<double>();
      stamp = [time = recorded.milliseconds, device = queue.device] { *time = busy_milliseconds(device); };
    }
    recorded.mark = submit(queue, WorkKind::marker, std::move(stamp));
    return Status::success;
  });
}

Status wait_for_event(void* stream, void* event) {
  return call("StreamWaitEvent", CallKind::ordinary, [&] {
    submit(stream_of(stream), WorkKind::marker, {}, {event_of(event).mark});
    return Status::success;
  });
}

Status synchronize_event(void* event) {
  return call("EventSynchronize", CallKind::finishing, [&] {
    finish(event_of(event).mark);
    return Status::success;
  });
}

Status query_event(void* event) {
  return call("EventQuery", CallKind::ordinary,
              [&] { return poll(event_of(event).mark) ? Status::success : Status::not_ready; });
}

Status get_elapsed_time(float* milliseconds, void* start, void* stop) {
  return call("EventElapsedTime", CallKind::ordinary, [&] {
    const Event& first = event_of(start);
    const Event& last = event_of(stop);
    require(first.milliseconds && last.milliseconds && first.device == last.device, Status::invalid_handle);
    if (!reached(first.mark) || !reached(last.mark)) return Status::not_ready;
    *milliseconds = static_cast<float>(*last.milliseconds - *first.milliseconds);
    return Status::success;
  });
}

Holdings holdings() {
  const std::lock_guard lock(runtime_lock());
  Holdings held{.streams = state().streams.size(), .events = state().events.size(), .graphs = count_graphs()};
  count_memory(held);
  return held;
}

}  // namespace weft_sim
