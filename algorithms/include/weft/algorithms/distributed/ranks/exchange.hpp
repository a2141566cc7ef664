// One round of messages in which each rank sends a run of a buffer to each other rank.
#pragma once

#include <weft/algorithms/distributed/ranks/communicator.hpp>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/core/array/transfer.hpp>

namespace weft {

/// How a distributed array's or grid's messages travel. It must be the same on all ranks.
struct MpiOptions {
  /// Hand device memory straight to MPI, which must be built for that. Otherwise it passes through pinned
  /// memory.
  bool gpu_aware = false;
  /// The longest message. MPI counts in an `int`, so more is sent as several.
  Index chunk_bytes = Index{1} << 30;

  friend bool operator==(const MpiOptions&, const MpiOptions&) = default;
};

/// What this rank has sent to others for an array, the few small collectives aside.
struct MpiTraffic {
  Index exchanges = 0;
  Index messages = 0;
  Index bytes = 0;
};

namespace detail::mpi {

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

struct Network {
  Communicator ranks;
  MpiOptions options;
  mutable MpiTraffic traffic = {};

  // Calls post(offset, length, number) for each message that so many bytes take.
  template <class Post>
  void in_chunks(Index bytes, const Post& post) const {
    for (Index at = 0, number = 0; at < bytes; at += options.chunk_bytes, ++number)
      post(at, static_cast<int>(bytes - at < options.chunk_bytes ? bytes - at : options.chunk_bytes), number);
  }

  // These block, and take ordinary host memory.
  void send(const void* data, Index bytes, int peer) const {
    in_chunks(bytes, [&](Index at, int length, Index /*number*/) {
      check(MPI_Send(static_cast<const std::byte*>(data) + at, length, MPI_BYTE, peer, 0, ranks.handle()),
            "MPI_Send");
      ++traffic.messages;
      traffic.bytes += length;
    });
  }
  void receive(void* data, Index bytes, int peer) const {
    in_chunks(bytes, [&](Index at, int length, Index /*number*/) {
      check(MPI_Recv(static_cast<std::byte*>(data) + at, length, MPI_BYTE, peer, 0, ranks.handle(),
                     MPI_STATUS_IGNORE),
            "MPI_Recv");
    });
  }

  // Throws unless the root is a rank, and the one that rank 0 was given.
  void check_root(const char* operation, int root, int root_of_first) const {
    if (root >= 0 && root < ranks.size() && root == root_of_first) return;
    throw Error(std::string(operation) + " was given the root " + std::to_string(root) +
                ". Give every rank the same one, from 0 to " + std::to_string(ranks.size() - 1) + ".");
  }
};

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
    const bool direct = Hold(rows).is_on_host() || network.options.gpu_aware || network.ranks.size() == 1;
    reachable_ =
        direct ? bytes_ : Array<std::byte>(pinned, uninitialized, "MPI's staging buffer", bytes_.size());
    staged_ = !direct;
    own_ = run_of(bounds_, network.ranks.rank());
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
  Device device() const { return reachable_.device(); }
  bool is_on_host() const { return Hold(reachable_).is_on_host(); }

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

// Moves the runs of `from` into those of the other ranks' `to`. `fill` writes `from` first. If it fails on
// some rank the messages still go, so that nobody waits for them, and `finish` throws on all.
class Exchange {
 public:
  template <class Fill>
  Exchange(const Network& network, const Buffer& from, const Buffer& to, const Fill& fill)
      : to_(to), device_(to.is_on_host() ? from.device() : to.device()), agreement_(network.ranks, [&] {
          to.prepare_to_receive();  // first too, since MPI writes there even if `fill` throws
          fill();
          weft::copy(to.own(), from.own());
          to.prepare_to_receive();
          from.prepare_to_send();
        }) {
    with_device_selected(device_, HostCode([&] { post(network, from); }));
  }
  ~Exchange() {
    try {
      if (is_running()) wait_for_messages();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `finish` is the way to learn of it
    }
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  bool poll() {
    int done = 0;
    with_device_selected(
        device_, HostCode([&] {
          check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE),
                "MPI_Testall");
        }));
    return done != 0;
  }

  void finish() {
    wait_for_messages();
    agreement_.conclude();
    to_.take_received();
  }

 private:
  void wait_for_messages() {
    with_device_selected(
        device_, HostCode([&] {
          check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
                "MPI_Waitall");
        }));
  }

  void post(const Network& network, const Buffer& from) {
    const int ranks = network.ranks.size();
    const MPI_Comm handle = network.ranks.handle();  // NOLINT(misc-misplaced-const)
    const auto in_chunks = [&](const Buffer& buffer, int peer, const auto& post_one) {
      const Span run = buffer.run(peer);
      network.in_chunks(run.end - run.begin, [&](Index at, int length, Index /*number*/) {
        post_one(buffer.data() + run.begin + at, length, peer, &requests_.emplace_back(MPI_REQUEST_NULL));
      });
    };
    const auto receive = [&](std::byte* data, int bytes, int peer, MPI_Request* request) {
      check(MPI_Irecv(data, bytes, MPI_BYTE, peer, 0, handle, request), "MPI_Irecv");
    };
    const auto send = [&](std::byte* data, int bytes, int peer, MPI_Request* request) {
      check(MPI_Isend(data, bytes, MPI_BYTE, peer, 0, handle, request), "MPI_Isend");
      ++network.traffic.messages;
      network.traffic.bytes += bytes;
    };
    // Each rank starts with its neighbour, so that they do not all call on rank 0 first.
    for (int step = 1; step < ranks; ++step)
      in_chunks(to_, (network.ranks.rank() + ranks - step) % ranks, receive);
    for (int step = 1; step < ranks; ++step) in_chunks(from, (network.ranks.rank() + step) % ranks, send);
    ++network.traffic.exchanges;
  }

  const Buffer& to_;
  Device device_;  // a GPU-aware MPI copies on the current one, in whichever call makes progress
  Agreement agreement_;
  std::vector<MPI_Request> requests_;
};

inline void exchange(const Network& network, const Buffer& from, const Buffer& to) {
  Exchange(network, from, to, [] {}).finish();
}

}  // namespace detail::mpi

}  // namespace weft
