// Stream capture. A graph is a line of kernels, copies and fills, with the arguments that they had.
#include "graphs.hpp"

#include <map>
#include <thread>

#include "api.hpp"
#include "calls.hpp"
#include "streams.hpp"

namespace weft_sim {
namespace {

struct Graph {
  int device;
  bool is_ready;
  std::vector<std::pair<WorkKind, std::function<void()>>> nodes;
};

struct Capture {
  CaptureMode mode;
  std::thread::id thread;
  Graph graph;
  bool spoilt = false;
};

struct State {
  std::map<const Stream*, Capture> captures;
  std::map<void*, Graph> graphs;
};

State& state() {
  static State& instance = *new State;
  return instance;
}

Capture* capture_of(const Stream& stream) {
  const auto found = state().captures.find(&stream);
  return found == state().captures.end() ? nullptr : &found->second;
}

Graph& graph_of(void* handle, bool is_ready) {
  const auto found = state().graphs.find(handle);
  require(found != state().graphs.end() && found->second.is_ready == is_ready, Status::invalid_value);
  return found->second;
}

}  // namespace

bool captured(Stream& stream, WorkKind kind, std::function<void()>& run) {
  Capture* const capture = capture_of(stream);
  if (capture == nullptr) return false;
  require(!capture->spoilt, Status::capture_invalidated);
  if (kind == WorkKind::marker) refuse_in_capture(stream);
  capture->graph.nodes.emplace_back(kind, std::move(run));
  return true;
}

void refuse_in_capture(Stream& stream) {
  Capture* const capture = capture_of(stream);
  if (capture != nullptr) capture->spoilt = true;
  require(capture == nullptr, Status::capture_unsupported);
}

void refuse_unsafe_call() {
  bool allowed = true;
  for (auto& [stream, capture] : state().captures) {
    const bool is_own = capture.thread == std::this_thread::get_id();
    if (capture.mode == CaptureMode::relaxed || (capture.mode == CaptureMode::thread && !is_own)) continue;
    capture.spoilt = true;
    allowed = false;
  }
  require(allowed, Status::capture_unsupported);
}

std::size_t count_graphs() { return state().graphs.size(); }

Status begin_capture(void* stream, CaptureMode mode) {
  return call("StreamBeginCapture", CallKind::ordinary, [&] {
    const Stream& queue = stream_of(stream);
    require(!queue.legacy, Status::capture_unsupported);
    require(capture_of(queue) == nullptr, Status::illegal_state);
    state().captures[&queue] = {mode, std::this_thread::get_id(), {queue.device, false, {}}};
    return Status::success;
  });
}

Status end_capture(void* stream, void** graph) {
  return call("StreamEndCapture", CallKind::finishing, [&] {
    *graph = nullptr;
    auto ended = state().captures.extract(&stream_of(stream));
    require(!ended.empty(), Status::illegal_state);
    require(!ended.mapped().spoilt, Status::capture_invalidated);
    state().graphs[*graph = new_handle()] = std::move(ended.mapped().graph);
    return Status::success;
  });
}

Status get_capture_status(void* stream, CaptureStatus* status) {
  return call("StreamIsCapturing", CallKind::ordinary, [&] {
    const Capture* const capture = capture_of(stream_of(stream));
    *status = capture == nullptr ? CaptureStatus::none
              : capture->spoilt  ? CaptureStatus::invalidated
                                 : CaptureStatus::active;
    return Status::success;
  });
}

Status instantiate_graph(void** ready, void* graph) {
  return call("GraphInstantiate", CallKind::ordinary, [&] {
    Graph copy = graph_of(graph, false);
    copy.is_ready = true;
    state().graphs[*ready = new_handle()] = std::move(copy);
    return Status::success;
  });
}

Status launch_graph(void* ready, void* stream) {
  return call("GraphLaunch", CallKind::ordinary, [&] {
    const Graph& graph = graph_of(ready, true);
    Stream& queue = stream_of(stream);
    require(queue.device == graph.device, Status::invalid_value);
    refuse_in_capture(queue);
    for (const auto& [kind, run] : graph.nodes) submit(queue, kind, run);
    return Status::success;
  });
}

Status destroy_graph(void* graph, bool is_ready) {
  return call(is_ready ? "GraphExecDestroy" : "GraphDestroy", CallKind::finishing, [&] {
    graph_of(graph, is_ready);
    state().graphs.erase(graph);
    return Status::success;
  });
}

}  // namespace weft_sim
