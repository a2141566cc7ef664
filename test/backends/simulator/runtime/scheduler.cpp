#include "scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "calls.hpp"
#include "graphs.hpp"
#include "memory.hpp"
#include "order_log.hpp"

namespace weft_sim {
namespace {

// A driver's queue is finite too: a launch into a full one waits.
constexpr std::size_t queue_depth = 1024;

struct State {
  std::vector<std::shared_ptr<Stream>> streams;
  std::uint64_t last_id = 0;
  double busy_milliseconds[most_devices] = {};
};

State& state() {
  static State& instance = *new State;
  return instance;
}

const Mark* first_obstacle(const Stream& stream) {
  for (const Mark& mark : stream.pending.front().after) {
    if (!reached(mark)) return &mark;
  }
  return nullptr;
}

void run_front(Stream& stream) {
  const Work& work = stream.pending.front();
  if (work.run && !devices_lost()) {
    const auto start = std::chrono::steady_clock::now();
    work.run();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    state().busy_milliseconds[stream.device] += taken.count();
  }
  stream.pending.pop_front();
}

// Waits point only at earlier work, so the chain ends.
Stream& next_needed_by(Stream& stream) {
  Stream* needed = &stream;
  while (const Mark* obstacle = first_obstacle(*needed)) needed = obstacle->stream.get();
  return *needed;
}

Stream& newest_ready(Stream& needed) {
  Stream* newest = &needed;
  for (const auto& stream : state().streams) {
    if (!stream->pending.empty() && stream->pending.front().id > newest->pending.front().id &&
        first_obstacle(*stream) == nullptr) {
      newest = stream.get();
    }
  }
  return *newest;
}

void run_until(const Mark& mark) {
  if (reached(mark)) return;
  const Schedule schedule = settings().schedule;
  const bool overtake = schedule == Schedule::seeded ? draw() % 2 == 0 : schedule == Schedule::newest_first;
  while (!reached(mark)) {
    Stream& needed = next_needed_by(*mark.stream);
    run_front(overtake ? newest_ready(needed) : needed);
  }
  expose(0);
}

}  // namespace

std::shared_ptr<Stream> new_stream(int device, bool blocking, bool legacy) {
  auto& streams = state().streams;
  std::erase_if(streams,
                [](const auto& stream) { return stream.use_count() == 1 && stream->pending.empty(); });
  const auto& stream = streams.emplace_back(std::make_shared<Stream>());
  stream->device = device;
  stream->blocking = blocking;
  stream->legacy = legacy;
  return stream;
}

Mark end_of(Stream& stream) { return {stream.shared_from_this(), stream.last_id}; }

bool reached(const Mark& mark) {
  return !mark.stream || mark.stream->pending.empty() || mark.stream->pending.front().id > mark.id;
}

Mark submit(Stream& stream, WorkKind kind, std::function<void()> run, std::vector<Mark> after) {
  if (captured(stream, kind, run)) return {};
  if (stream.legacy || stream.blocking) {
    for (const auto& other : state().streams) {
      if (other->device == stream.device && (stream.legacy ? other->blocking : other->legacy)) {
        after.push_back(end_of(*other));
      }
    }
  }
  const std::uint64_t id = ++state().last_id;
  log_submission({id, kind, stream.device}, stream.last_id, after);
  stream.last_id = id;
  stream.pending.push_back({id, kind, std::move(run), std::move(after)});
  if (stream.pending.size() > queue_depth) {
    run_until({stream.shared_from_this(), std::next(stream.pending.begin(), queue_depth / 2)->id});
  }
  return end_of(stream);
}

void finish(const Mark& mark) {
  run_until(mark);
  log_host_wait(mark.id);
}

void finish_device(int device) {
  std::vector<Mark> ends;
  for (const auto& stream : state().streams) {
    if (stream->device == device) ends.push_back(end_of(*stream));
  }
  std::sort(ends.begin(), ends.end(), [](const Mark& a, const Mark& b) { return a.id > b.id; });
  for (const Mark& end : ends) finish(end);
}

bool poll(const Mark& mark) {
  if (reached(mark)) {
    log_host_wait(mark.id);
    return true;
  }
  if (draw() % 4 == 0) {
    run_front(next_needed_by(*mark.stream));
    expose(0);
  }
  return false;
}

double busy_milliseconds(int device) { return state().busy_milliseconds[device]; }

std::size_t pending_work() {
  const std::lock_guard lock(runtime_lock());
  std::size_t count = 0;
  for (const auto& stream : state().streams) {
    for (const Work& work : stream->pending) count += work.kind != WorkKind::marker ? 1 : 0;
  }
  return count;
}

}  // namespace weft_sim
