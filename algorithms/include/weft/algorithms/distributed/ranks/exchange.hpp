// One round of messages in which each rank sends a run of a buffer to each other rank.
#pragma once

#include <weft/algorithms/distributed/ranks/call.hpp>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/core/array/transfer.hpp>

namespace weft::detail::mpi {

// Where each rank's run begins, and where the last one ends.
using Bounds = std::vector<Index>;

inline Span run_of(const Bounds& bounds, int rank) {
  return {bounds[static_cast<std::size_t>(rank)], bounds[static_cast<std::size_t>(rank) + 1]};
}

inline Bounds bounds_of(const std::vector<Index>& counts) {
  Bounds bounds{0};
  for (const Index count : counts) bounds.push_back(bounds.back() + count);
  return bounds;
}

// The rows of a contiguous array as bytes, and the host memory through which MPI reaches them.
class Buffer {
 public:
  Buffer() = default;
  template <class T, int Rank>
  Buffer(const Network& network, const Array<T, Rank>& rows, Bounds bounds) : bounds_(std::move(bounds)) {
    Extents<Rank> one_row = rows.extents();
    one_row[0] = 1;
    for (Index& bound : bounds_) bound *= one_row.product() * static_cast<Index>(sizeof(T));
    bytes_ = Hold(rows).array<Array<std::byte>>(reinterpret_cast<std::byte*>(rows.data()),
                                                Extents<1>{{bounds_.back()}}, Extents<1>{{1}});
    const bool direct = Hold(rows).is_on_host() || network.options.gpu_aware || network.size() == 1;
    reachable_ =
        direct ? bytes_ : Array<std::byte>(pinned, uninitialized, "MPI's staging buffer", bytes_.size());
    staged_ = !direct;
    own_ = run_of(bounds_, network.rank());
  }

  // Waits until MPI may read the others' runs, or write them.
  void prepare_to_send() const {
    copy_others(reachable_, bytes_);
    weft::wait(reachable_);
  }
  void prepare_to_receive() const { weft::wait(reachable_); }
  // Queues the copy of what MPI wrote.
  void take_received() const { copy_others(bytes_, reachable_); }

  Array<std::byte> own() const { return bytes_.slice(own_); }
  Span run(int rank) const { return run_of(bounds_, rank); }
  std::byte* data() const { return reachable_.data(); }
  Hold memory() const { return Hold(reachable_); }

 private:
  void copy_others(const Array<std::byte>& to, const Array<std::byte>& from) const {
    if (!staged_) return;
    for (const Span part : {Span{0, own_.begin}, Span{own_.end, to.size()}})
      weft::copy(to.slice(part), from.slice(part));
  }

  Bounds bounds_;
  Array<std::byte> bytes_, reachable_;
  Span own_{0, 0};
  bool staged_ = false;
};

// Calls `code` with the device selected on which a GPU-aware MPI copies, in whichever call makes progress.
template <class Code>
void with_device_of(const Buffer& from, const Buffer& to, const Code& code) {
  with_device_selected((to.memory().is_on_host() ? from : to).memory().device(), HostCode(code));
}

// Starts moving the runs of `from` into those of the other ranks' `to`. `fill` writes `from` first. If it
// fails on some rank the messages still go, and `finish_exchange` throws on all.
template <class Fill>
void start_exchange(CollectiveCall& call, const Buffer& from, const Buffer& to, const Fill& fill) {
  call.attempt([&] {
    to.prepare_to_receive();  // first too, since MPI writes there even if `fill` throws
    fill();
    weft::copy(to.own(), from.own());
    to.prepare_to_receive();
    from.prepare_to_send();
  });
  const int me = call.network().rank(), ranks = call.network().size();
  const Hold source = from.memory(), target = to.memory();
  with_device_of(from, to, [&] {
    // Each rank starts with its neighbour, so that they do not all call on rank 0 first.
    for (int step = 1; step < ranks; ++step) {
      const int peer = (me + ranks - step) % ranks;
      call.receive(target, to.data() + to.run(peer).begin, to.run(peer).end - to.run(peer).begin, peer);
    }
    for (int step = 1; step < ranks; ++step) {
      const int peer = (me + step) % ranks;
      call.send(source, from.data() + from.run(peer).begin, from.run(peer).end - from.run(peer).begin, peer);
    }
  });
  ++call.network().traffic.exchanges;
}

inline void finish_exchange(CollectiveCall& call, const Buffer& from, const Buffer& to) {
  with_device_of(from, to, [&] { call.agree(); });
  to.take_received();
}

inline void exchange(CollectiveCall& call, const Buffer& from, const Buffer& to) {
  start_exchange(call, from, to, [] {});
  finish_exchange(call, from, to);
}

}  // namespace weft::detail::mpi
