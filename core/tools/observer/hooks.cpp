// The hooks, and the session's life: it starts with the process and reports after the program's own statics.
#include <pthread.h>

#include <cstdlib>
#include <weft/runtime/machine.hpp>

#include "../display/text.hpp"
#include "session.hpp"

namespace weft::detail {

std::atomic<bool> may_be_observed{true};

namespace {

double process_start = 0;
// A forked child has neither the parent's threads nor its GPU, and may hold a copy of a locked mutex.
bool forked = false;

Session& session();

// What a report throws must not turn the program's exit into an abort.
template <void (Session::*Step)()>
void at_exit() noexcept {
  try {
    if (!forked) (session().*Step)();
  } catch (const std::exception& error) {
    display::print("weft: the report at exit failed: " + std::string(error.what()) + '\n');
  }
}

// Never destroyed, as other threads may go on launching. If it throws, the next call tries again.
Session& session() {
  static Session& instance = []() -> Session& {
    Session& made = *new Session(process_start > 0 ? process_start : display::now());
    if (made.records()) {
      std::atexit(at_exit<&Session::finish>);
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
    }
    return made;
  }();
  return instance;
}

// The driver, if a vendor's profiler is listening to it.
Driver* attach_driver() {
  const Machine& found = machine();
  if (found.driver == nullptr) return nullptr;
  if (session().records()) {
    session().attach(found.driver, found.device_count);
    // The GPU runtime has started by now, so this handler runs before the one with which it unloads.
    std::atexit(at_exit<&Session::leave_devices>);
  }
  return found.driver->wants_spans() ? found.driver : nullptr;
}

Driver* span_listener() {
  static Driver* const listener = attach_driver();
  return listener;
}

// What the program does before its first array is part of the run too.
[[gnu::constructor(101)]] void start_with_process() {
  process_start = display::now();
  try {
    for (const char* variable : {"WEFT_PROFILE", "WEFT_TRACE", "WEFT_MONITOR"}) {
      if (std::getenv(variable) != nullptr) session();
    }
  } catch (const std::exception&) {
    // The first activity throws it again, where the program can catch it.
  }
}

// Asked once: a thread that launches during exit would find the OpenMP runtime gone.
std::size_t most_workers() {
  static const int most = std::max(std::max(64, os::core_count()), backend_runtime().host_threads());
  return static_cast<std::size_t>(most);
}

int this_thread_number() {
  static std::atomic<int> threads{0};
  thread_local const int number = ++threads;
  return number;
}

}  // namespace

Observation* begin_observing(const Activity& activity) {
  using Kind = Activity::Kind;
  const bool records = !forked && session().records();
  Driver* const listener = forked ? nullptr : span_listener();
  if (!records && listener == nullptr) {
    may_be_observed.store(false, std::memory_order_relaxed);
    return nullptr;
  }

  Record record{.kind = activity.kind,
                .label = activity.label.name(),
                .amount = activity.amount,
                .device = activity.device.number(),
                .source = activity.source.number(),
                .queue = activity.queue,
                .thread = this_thread_number()};
  if (record.kind == Kind::kernel && record.label.empty()) record.label = "kernel";
  const bool may_fork = records && record.kind == Kind::kernel && record.device < 0;
  std::vector<double> busy(may_fork ? most_workers() : 0);
  const bool has_span = listener != nullptr && (record.kind == Kind::kernel || record.kind == Kind::region);
  if (has_span) listener->begin_span(display::printable(record.label).c_str());

  auto* const observation = new Observation;
  observation->record = std::move(record);
  observation->busy = std::move(busy);
  observation->stream = activity.stream;
  observation->has_span = has_span;
  if (records) session().begin(*observation);
  return observation;
}

void end_observing(Observation* observation) noexcept {
  try {
    if (!forked && observation->has_span) span_listener()->end_span();
    if (!forked && session().records()) session().end(*observation);
  } catch (const std::bad_alloc&) {
    // One measurement is lost, and the program's work is not.
  }
  delete observation;
}

void observe_past(const Activity& activity, double ago, double seconds, double busy) {
  Observation* const observation = begin_observing(activity);
  if (observation == nullptr) return;
  const int threads = host_thread_count();
  for (int thread = 0; thread < threads; ++thread)
    observe_thread(observation, thread, threads, busy / threads);
  observation->past = {display::now() - ago, seconds};
  end_observing(observation);
}

void observe_not_deferred(std::string reason) {
  if (!forked && session().records()) session().note_not_deferred(std::move(reason));
}

void observe_thread(Observation* observation, int thread, int worker_count, double busy_seconds) noexcept {
  if (observation == nullptr || static_cast<std::size_t>(thread) >= observation->busy.size()) return;
  observation->busy[static_cast<std::size_t>(thread)] += busy_seconds;
  if (observation->worker_count.load(std::memory_order_relaxed) < worker_count) {
    observation->worker_count.store(worker_count, std::memory_order_relaxed);
  }
}

}  // namespace weft::detail
