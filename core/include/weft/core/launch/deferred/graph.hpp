// Work that is recorded once and run many times.
#pragma once

#include <string_view>
#include <weft/core/launch/deferred/chain.hpp>
#include <weft/core/launch/launch_state.hpp>

namespace weft {

class Graph;

namespace detail {
struct GraphState;
Graph record_graph(const Label& label, HostCode code);
}  // namespace detail

/// What `record` kept, with its arrays. A copy is the same graph, and a default one is empty.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph& other) noexcept;
  Graph& operator=(Graph other) noexcept;
  ~Graph();

  /// Runs the work in its order. It is ordered like one launch that uses all its arrays, and on a GPU it does
  /// not wait.
  void run() const;
  void run(const Queue& queue) const;

 private:
  friend Graph detail::record_graph(const detail::Label& label, detail::HostCode code);
  detail::GraphState* state_ = nullptr;
};

/// Calls `function()` once, and keeps this thread's launches, copies and algorithms instead of running them.
/// An array made inside is zeroed at every run. A call that would wait on a GPU throws weft::Error, on every
/// back end. A label may come first.
template <class Function>
Graph record(std::string_view label, Function&& function, detail::SourceLine source = detail::SourceLine()) {
  return detail::record_graph({label, source}, detail::HostCode([&] { function(); }));
}

template <class Function>
Graph record(Function&& function, detail::SourceLine source = detail::SourceLine()) {
  return weft::record(std::string_view(), function, source);
}

}  // namespace weft
