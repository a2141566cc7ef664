// Recording keeps every call as a step, on all back ends alike. On a GPU the steps are then put on a stream
// of their own under capture, so no code of the caller's runs while the vendor's rules for captures hold.
#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/core/launch/deferred/graph.hpp>
#include <weft/runtime/pending_launches.hpp>
#include <weft/runtime/recording.hpp>

namespace weft {

namespace detail {

namespace {

using Entries = std::span<const Recording::Entry>;

class LaunchStep final : public GraphStep {
 public:
  explicit LaunchStep(PendingLaunches::Kept launch) : launch_(std::move(launch)) {
    if (!launch_->type().calls_library) device = launch_->device();
    arrays = launch_->arrays();
    items = launch_->items();
  }

  void replay() const override {
    if (deferral.chain == nullptr) return launch_->run();
    Launch launch(launch_->device(), launch_->label());
    launch_->note_arrays(launch);
    deferral.chain->take(launch, launch_->type(), launch_->work(), items, launch_->box(),
                         [&] { return launch_; });
  }
  void capture(Stream stream, QueueState& queue) const override { launch_->capture(stream, queue); }

 private:
  PendingLaunches::Kept launch_;
};

class HostStep final : public GraphStep {
 public:
  using Object = std::unique_ptr<void, void (*)(void*)>;
  HostStep(Object object, void (*run)(void*)) : object_(std::move(object)), run_(run) {}
  void replay() const override { run_(object_.get()); }

 private:
  Object object_;
  void (*run_)(void*);
};

// Takes off the first entry, and those after it that have the same key.
template <class Key>
Entries take_alike(Entries& entries, const Key& key) {
  const auto first = std::invoke(key, entries[0]);
  const Entries alike(entries.begin(), std::ranges::find_if(entries, [&](const Recording::Entry& entry) {
                        return std::invoke(key, entry) != first;
                      }));
  entries = entries.subspan(alike.size());
  return alike;
}

// Reading the thread's state is slow beside a small launch, so it is read once for steps that have the same.
void replay_steps(Entries entries) {
  while (!entries.empty()) {
    const Entries alike = take_alike(entries, &Recording::Entry::state);
    std::optional<CallState::Scope> state;
    if (alike[0].state != CallState::now()) state.emplace(alike[0].state);
    for (const auto& entry : alike) entry.step->replay();
  }
}

void replay(Entries entries) {
  while (!entries.empty()) {
    const Entries alike = take_alike(entries, &Recording::Entry::chain);
    if (alike[0].chain == 0) {
      replay_steps(alike);
    } else {
      chain(Reach{alike[0].reach}, [&] { replay_steps(alike); });
    }
  }
}

// Neighbouring steps that are replayed, or that form one graph of the vendor's on one GPU.
class StepRun {
 public:
  StepRun(Entries entries, Device device) : entries_(entries), device_(device) {
    if (device.is_host()) return;
    for (const auto& entry : entries) {
      items_ += entry.step->items;
      for (const Handle& array : entry.step->arrays) arrays_.push_back(array.reference().bits);
    }
    std::sort(arrays_.begin(), arrays_.end());
    arrays_.erase(std::unique(arrays_.begin(), arrays_.end()), arrays_.end());
  }
  ~StepRun() {
    for (const auto& [queue, graph] : graphs_) machine().driver->destroy_graph(device_.number(), graph);
  }
  StepRun(const StepRun&) = delete;
  StepRun& operator=(const StepRun&) = delete;

  void prepare() {
    if (!device_.is_host()) graph_for(queue_for(device_));
  }

  void run(const Label& label) {
    if (device_.is_host()) return replay(entries_);
    QueueState& queue = queue_for(device_);
    void* const graph = graph_for(queue);
    Launch launch(device_, label);
    for (const std::uintptr_t bits : arrays_) launch.note({bits});
    launch.begin(items_);
    machine().driver->launch_graph(queue.stream(), graph);
    launch.end();
  }

 private:
  // A kernel's arguments say where its queue takes faults, so each queue has a graph of its own.
  void* graph_for(QueueState& queue) {
    const std::lock_guard lock(mutex_);
    if (const auto known = graphs_.find(&queue); known != graphs_.end()) return known->second;
    const Queue aside(device_);
    const Stream stream = Place(aside).queue->stream();
    const auto enqueue = [&] {
      for (const auto& entry : entries_) entry.step->capture(stream, queue);
    };
    void* const graph = machine().driver->make_graph(stream, HostCode(enqueue));
    return graphs_[&queue] = graph;
  }

  Entries entries_;
  Device device_;
  Index items_ = 0;
  std::vector<std::uintptr_t> arrays_;
  std::mutex mutex_;
  std::map<QueueState*, void*> graphs_;
};

}  // namespace

struct GraphState {
  explicit GraphState(const void* frame) : recording(frame) {}
  std::atomic<int> references{1};
  std::string text;
  SourceLine source{};
  Recording recording;
  std::vector<std::unique_ptr<StepRun>> segments;
};

void record_launch(std::shared_ptr<const KeptLaunch> launch) {
  const KeptLaunch& kept = *launch;
  deferral.recording->add_launch(std::make_shared<const LaunchStep>(std::move(launch)), kept);
}

void record_host_code(const Launch& holder, void* object, void (*run)(void*), void (*destroy)(void*)) {
  HostStep::Object owned(object, destroy);
  auto step = std::make_shared<HostStep>(std::move(owned), run);
  for (int at = 0; at < holder.array_count(); ++at) step->arrays.push_back(handle_to(holder.arrays()[at]));
  deferral.recording->add(std::move(step));
}

Graph record_graph(const Label& label, HostCode code) {
  if (thread_state.running != nullptr)
    throw Error("weft::record was called inside a kernel. Record the graph before the launch.");
  run_pending();
  Graph graph;
  GraphState& state = *(graph.state_ = new GraphState(__builtin_frame_address(0)));
  state.text = label.text.empty() ? "graph at " + label.name() : label.text;
  state.source = label.source;
  {
    const DeferralScope inside({nullptr, &state.recording});
    code();
  }
  state.recording.finish();

  const bool has_graphs = machine().driver != nullptr && machine().driver->has_graphs();
  const auto device_of = [&](const Recording::Entry& entry) {
    return has_graphs ? entry.step->device : Device();
  };
  const DeferralScope plainly;
  for (Entries left = state.recording.entries; !left.empty();) {
    const Entries alike = take_alike(left, device_of);
    state.segments.emplace_back(std::make_unique<StepRun>(alike, device_of(alike[0])))->prepare();
  }
  return graph;
}

}  // namespace detail

Graph::Graph(const Graph& other) noexcept : state_(other.state_) {
  if (state_ != nullptr) state_->references.fetch_add(1, std::memory_order_relaxed);
}

Graph& Graph::operator=(Graph other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Graph::~Graph() {
  if (state_ != nullptr && state_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete state_;
}

void Graph::run() const {
  using namespace detail;
  if (state_ == nullptr) return;
  run_pending();
  if (is_recording()) return deferral.recording->add(state_->recording);
  const DeferralScope plainly;
  const auto turn = state_->recording.take_turn();
  for (const auto& segment : state_->segments) segment->run({state_->text, state_->source});
}

void Graph::run(const Queue& queue) const {
  const QueueScope scope(queue);
  run();
}

}  // namespace weft
