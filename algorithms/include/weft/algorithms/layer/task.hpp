// Work that a tuned version does itself, rather than as a kernel. To the rest of weft it is one launch: it is
// ordered by its arrays, it appears in the profile, and a failed assertion in it reaches the caller.
#pragma once

#include <weft/core/launch/deferred/chain.hpp>
#include <weft/core/launch/launch_state.hpp>

namespace weft::detail {

// An algorithm has a name, but no line in the caller's file.
inline Label label_for(const char* operation) { return {operation, SourceLine(nullptr, 0)}; }

class Task {
 public:
  // Work that may allocate or wait stays out of the vendors' graphs.
  enum class Does : std::uint8_t { anything, only_queue };

  // Calls work(task, held), where `held` is the launch's copy of `holder`: anything that holds arrays. A
  // graph keeps both, so outside `with_kept_version` the work captures by value.
  template <Does What = Does::anything, class Holder, class Work>
  static void run(Device device, const char* operation, Index items, const Holder& holder, const Work& work) {
    run<What>(device, label_for(operation), items, holder, work);
  }
  template <Does What = Does::anything, class Holder, class Work>
  static void run(Device device, const Label& label, Index items, const Holder& holder, const Work& work) {
    using Whole = Kept<Holder, Work>;
    constexpr bool calls_library = What == Does::anything;
    Launch launch(device, label);
    launch.submit(type_of_work<Whole, false, calls_library>, items,
                  [&] { return Whole{launch.capture(holder), work}; });
  }

  Device device() const { return launch_.device(); }

  // On the host: calls work(worker) for each worker from 0, side by side as far as threads are granted. The
  // calls may also come one after the other.
  template <class Work>
  void run_workers(int workers, const Work& work) {
    run_workers(
        workers, [](const void* erased, int worker) { (*static_cast<const Work*>(erased))(worker); }, &work);
  }

  // On the host: calls work(context, begin, end) for parts of some units, on as many threads as their cost
  // in clock ticks repays.
  void share(Index units, float ticks_per_unit, void (*work)(const void*, Index, Index), const void* context);

  // On a GPU: calls call(stream) with the device selected, to queue work through a vendor's library. A result
  // other than 0 is an error code of the vendor's runtime, and is thrown.
  template <class Call>
  void enqueue(const Call& call) {
    enqueue([](const void* erased,
               void* stream) { return static_cast<int>((*static_cast<const Call*>(erased))(stream)); },
            &call);
  }

 private:
  template <class Holder, class Work>
  struct Kept {
    Holder held;
    Work work;

    static void run(Launch& launch, void* erased) {
      Task(launch).perform(
          [](Task& task, const void* whole) {
            const Kept& kept = *static_cast<const Kept*>(whole);
            kept.work(task, kept.held);
          },
          erased);
    }
  };

  explicit Task(Launch& launch) : launch_(launch) {}
  // The work's own bookkeeping may run out of memory, which is then an OutOfMemory like any other.
  void perform(void (*work)(Task&, const void*), const void* context);
  void run_workers(int workers, void (*work)(const void*, int), const void* context);
  void enqueue(int (*call)(const void*, void*), const void* context);

  Launch& launch_;
};

// Calls `code` with a GPU as its vendor's current device, as other libraries that use its memory expect.
void with_device_selected(Device device, HostCode code);

// About how many items it takes to keep all of a device busy.
inline Index items_to_fill(Device device) {
  return device.is_host() ? 64 * Index{host_thread_count()} : Index{1} << 18;
}

// The holder of a task with several arrays.
template <class First, class Second>
struct Both {
  First first;
  Second second;
};
template <class First, class Second>
Both(First, Second) -> Both<First, Second>;

}  // namespace weft::detail
