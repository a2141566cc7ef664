#include <thread>

#include "../vendor.hpp"

namespace weft_sim::testing {

ISOLATED_CASE("captured work runs only when its graph is launched, as often as it is") {
  const Stream stream = make_stream(), other = make_stream();
  int* const cell = managed_ints(1);
  GPU(Graph_t) graph = nullptr;
  GPU(GraphExec_t) ready = nullptr;
  OK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
  OK(start(1, 1, [=] { *cell += 2; }, stream));
  OK(GPU(StreamEndCapture)(stream, &graph));
  EXPECT(pending_work() == 0);
  OK(GPU(GraphInstantiateWithFlags)(&ready, graph, 0));
  OK(GPU(GraphDestroy)(graph));
  OK(GPU(GraphLaunch)(ready, other));
  OK(GPU(GraphLaunch)(ready, other));
  OK(GPU(GraphExecDestroy)(ready));
  GIVES(invalid_value, GPU(GraphLaunch)(ready, other));
  OK(GPU(StreamSynchronize)(other));
  EXPECT(*cell == 4 && holdings().graphs == 0);
}

ISOLATED_CASE("a wait spoils a capture, and captures neither nest nor take the legacy stream") {
  const Stream stream = make_stream();
  GPU(Graph_t) graph = nullptr;
  GIVES(capture_unsupported, GPU(StreamBeginCapture)(nullptr, GPU(StreamCaptureModeRelaxed)));
  GIVES(illegal_state, GPU(StreamEndCapture)(stream, &graph));
  OK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeRelaxed)));
  GIVES(illegal_state, GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeRelaxed)));
  GIVES(capture_unsupported, GPU(StreamSynchronize)(stream));
  GIVES(capture_invalidated, start(1, 1, [] {}, stream));
  GIVES(capture_invalidated, GPU(StreamEndCapture)(stream, &graph));
  EXPECT(graph == nullptr);
  OK(GPU(StreamSynchronize)(stream));
}

ISOLATED_CASE("the mode of a capture says which threads may allocate meanwhile") {
  const Stream stream = make_stream();
  const auto survives = [&](GPU(StreamCaptureMode) mode, bool on_other_thread) {
    OK(GPU(StreamBeginCapture)(stream, mode));
    const auto allocate = [] {
      void* memory = nullptr;
      static_cast<void>(GPU(Malloc)(&memory, 4));
    };
    on_other_thread ? std::thread(allocate).join() : allocate();
    GPU(Graph_t) graph = nullptr;
    return GPU(StreamEndCapture)(stream, &graph) == GPU(Success);
  };
  EXPECT(!survives(GPU(StreamCaptureModeGlobal), true));
  EXPECT(!survives(GPU(StreamCaptureModeThreadLocal), false));
  EXPECT(survives(GPU(StreamCaptureModeThreadLocal), true));
  EXPECT(survives(GPU(StreamCaptureModeRelaxed), false));
}

}  // namespace weft_sim::testing
