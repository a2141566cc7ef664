// The buffers and routes of one exchange of halos, which are made once.
#pragma once

#include <optional>
#include <weft/algorithms/distributed/host/halo_moves.hpp>
#include <weft/algorithms/distributed/ranks/exchange.hpp>

namespace weft::detail::mpi {

class HaloPlan {
 public:
  HaloPlan(const Network& network, std::vector<Part> fields, Device device)
      : fields_(std::move(fields)),
        device_(device),
        routes_(fields_),
        buffer_(device, uninitialized, "the halos' buffer", routes_.buffer_bytes),
        reachable_(buffer_),
        packing_(from_host(routes_.packing, device, "the halos' plan")),
        unpacking_(from_host(routes_.unpacking, device, "the halos' plan")) {
    if (!Hold(buffer_).is_on_host() && !network.options.gpu_aware && !buffer_.empty()) {
      reachable_ = Array<std::byte>(pinned, uninitialized, "MPI's staging buffer", buffer_.size());
      uploads_.emplace(device);
    }
    memory_ = Hold(reachable_);
  }

  const std::vector<Part>& fields() const { return fields_; }
  Device device() const { return device_; }
  bool has_messages() const { return routes_.buffer_bytes != 0; }

  // The three steps of an exchange. A device does the first and the last without the host's waiting.
  void pack(CollectiveCall& call, Slots& slots) {
    slots.memory[most_fields] = Hold(buffer_);
    slots.data[most_fields] = buffer_.data();
    ++call.network().traffic.exchanges;
    if (slots.memory[most_fields].is_on_host()) post(call, Posted::receives);
    move({"pack halos", routes_.packing, packing_, routes_.word}, slots);
    if (uploads_) weft::copy(reachable_.slice(sent()), buffer_.slice(sent()));
    if (has_messages() && !slots.memory[most_fields].is_on_host()) packed_ = current_queue(device_).record();
  }

  // The messages go even if a kernel has failed, so that no other rank waits for them.
  void send(CollectiveCall& call) {
    if (posted_ == Posted::all) return;
    try {
      packed_.wait();
    } catch (...) {
      post(call, Posted::all);
      throw;
    }
    post(call, Posted::all);
  }

  void unpack(CollectiveCall& call, const Slots& slots) {
    posted_ = Posted::none;
    if (!has_messages()) return;
    with_device([&] { call.wait(); });
    // On a queue of its own, it passes the kernel that is running.
    if (uploads_) weft::copy(*uploads_, buffer_.slice(received()), reachable_.slice(received()));
    move({"unpack halos", routes_.unpacking, unpacking_, routes_.word}, slots);
  }

 private:
  enum class Posted : std::uint8_t { none, receives, all };

  Span sent() const { return {0, routes_.sent_bytes}; }
  Span received() const { return {routes_.sent_bytes, routes_.buffer_bytes}; }

  // A GPU-aware MPI copies on the current device, in whichever call makes progress.
  template <class Code>
  void with_device(const Code& code) const {
    with_device_selected(device_, HostCode(code));
  }

  void post(CollectiveCall& call, Posted until) {
    const Posted before = std::exchange(posted_, until);
    if (!has_messages()) return;
    with_device([&] {
      std::byte* const data = reachable_.data();
      if (before == Posted::none) {
        for (const auto& [peer, offset, bytes] : routes_.receives)
          call.receive(memory_, data + offset, bytes, peer);
      }
      if (until == Posted::all) {
        for (const auto& [peer, offset, bytes] : routes_.sends)
          call.send(memory_, data + offset, bytes, peer);
      }
    });
  }

  void move(const MoveList& list, const Slots& slots) const {
    if (!list.moves.empty()) with_version(device_, [&](auto version) { make_moves(version, list, slots); });
  }

  std::vector<Part> fields_;
  Device device_;
  HaloRoutes routes_;
  Array<std::byte> buffer_, reachable_;  // the second is what MPI sees
  Array<const Move> packing_, unpacking_;
  std::optional<Queue> uploads_;
  Event packed_;
  Hold memory_;  // of `reachable_`
  Posted posted_ = Posted::none;
};

}  // namespace weft::detail::mpi
