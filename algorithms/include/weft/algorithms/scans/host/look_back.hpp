// One pass over memory on the host, for work in which each chunk needs the total of all before it.
//
// A thread draws a chunk, sums it up and publishes the sum. It then looks back to the nearest chunk whose
// running total is known, adds the sums in between from left to right, and finishes its chunk from its cache.
// Only a running thread holds a ticket, and publishing a sum waits for nobody, so any number of threads ends.
#pragma once

#include <vector>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/layer/task.hpp>

namespace weft::detail {

class ChunkStates {
 public:
  enum State : unsigned char { pending, summed, totalled };

  explicit ChunkStates(Index chunks) : states_(chunks > 1 ? static_cast<std::size_t>(chunks) : 0) {}

  // The next chunk's number, which may be past the last.
  Index draw();
  void publish(Index chunk, State state);
  // The nearest earlier chunk that is totalled, once all in between are summed. -1 if a thread has given up.
  Index look_back(Index chunk);
  // For a thread that will never publish, because the user's function threw.
  void abandon();

 private:
  std::vector<unsigned char> states_;
  bool broken_ = false;
  alignas(128) Index next_ = 0;
};

// `Steps` has the type Value, and start(), combine(a, b), sum(chunk, memory) and finish(chunk, before, next,
// memory). Its Memory lasts from a chunk's sum to its finish; where that is empty, the last sum is skipped.
template <class Steps>
struct LookBackWorker {
  using Value = typename Steps::Value;
  const Steps& shared_steps;
  ChunkStates& states;
  Index chunks;
  Value* sums;
  Value* totals;

  void work() const {
    const Steps steps = shared_steps;  // shows the compiler that no store changes its pointers
    typename Steps::Memory memory;
    for (Index chunk = states.draw(), next = 0; chunk < chunks; chunk = next) {
      const bool last = chunk + 1 == chunks;
      if (!last) assert_fits("a scan's partial sums", chunk + 1, totals - sums);
      if (!last || !std::is_empty_v<typename Steps::Memory>) {
        const Value sum = steps.sum(chunk, memory);
        if (!last) sums[chunk] = sum;
        if (!last && chunk > 0) states.publish(chunk, ChunkStates::summed);
      }
      Index known = chunk == 0 ? 0 : states.look_back(chunk);
      if (known < 0) return;
      Value before = chunk == 0 ? steps.start() : totals[known];
      while (++known < chunk) before = steps.combine(before, sums[known]);
      if (!last) {
        totals[chunk] = steps.combine(before, sums[chunk]);
        states.publish(chunk, ChunkStates::totalled);
      }
      // Drawn early, so that it can be fetched while this one is written.
      next = states.draw();
      steps.finish(chunk, before, next, memory);
    }
  }

  void operator()(int /*worker*/) const {
    struct Guard {
      ChunkStates* unfinished;
      ~Guard() {
        if (unfinished != nullptr) unfinished->abandon();
      }
    } guard{&states};
    work();
    guard.unfinished = nullptr;
  }
};

// How many threads a pass over so many elements is worth.
int scan_workers(Index elements);

template <class Steps>
void run_look_back(const Label& label, const Steps& given, Index elements, Index chunks, int workers) {
  using Value = typename Steps::Value;
  const Temporary memory =
      chunks < 2 ? Temporary() : Temporary(host(), "a scan's partial sums", 2 * (chunks - 1), sizeof(Value));
  auto* const sums = reinterpret_cast<Value*>(memory.data);
  Task::run(host(), label, elements, given, [&](Task& task, const Steps& steps) {
    ChunkStates states(chunks);
    task.run_workers(workers, LookBackWorker<Steps>{steps, states, chunks, sums, sums + (chunks - 1)});
  });
}

}  // namespace weft::detail
