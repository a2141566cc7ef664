// The buffers and requests of one exchange of halos, which are made once.
#pragma once

#include <optional>
#include <weft/algorithms/distributed/host/halo_moves.hpp>
#include <weft/algorithms/distributed/ranks/exchange.hpp>

namespace weft::detail::mpi {

class HaloPlan {
 public:
  HaloPlan(const Network& network, std::vector<Part> fields, Device device)
      : network_(network),
        fields_(std::move(fields)),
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
    add_requests(routes_.receives, MPI_Recv_init, "MPI_Recv_init");
    receives_ = static_cast<int>(requests_.size());
    add_requests(routes_.sends, MPI_Send_init, "MPI_Send_init");
  }
  ~HaloPlan() {
    if (!is_running()) return;
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }
  HaloPlan(const HaloPlan&) = delete;
  HaloPlan& operator=(const HaloPlan&) = delete;

  const std::vector<Part>& fields() const { return fields_; }
  Device device() const { return device_; }
  bool has_messages() const { return !requests_.empty(); }

  // The three steps of an exchange. A device does the first and the last without the host's waiting.
  void pack(Slots& slots) {
    slots.memory[most_fields] = Hold(buffer_);
    slots.data[most_fields] = buffer_.data();
    ++network_.traffic.exchanges;
    if (slots.memory[most_fields].is_on_host()) start_until(receives_);
    move({"pack halos", routes_.packing, packing_, routes_.word}, slots);
    if (uploads_) weft::copy(reachable_.slice(sent()), buffer_.slice(sent()));
    if (has_messages() && !slots.memory[most_fields].is_on_host()) packed_ = current_queue(device_).record();
  }

  // The messages go even if a kernel has failed, so that no other rank waits for them.
  void send() {
    const int count = static_cast<int>(requests_.size());
    if (started_ == count) return;
    try {
      packed_.wait();
    } catch (...) {
      start_until(count);
      throw;
    }
    start_until(count);
    network_.traffic.messages += count - receives_;
    network_.traffic.bytes += routes_.sent_bytes;
  }

  void unpack(const Slots& slots) {
    if (!has_messages()) return;
    started_ = 0;
    with_device([&] {
      check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
    });
    // On a queue of its own, it passes the kernel that is running.
    if (uploads_) weft::copy(*uploads_, buffer_.slice(received()), reachable_.slice(received()));
    move({"unpack halos", routes_.unpacking, unpacking_, routes_.word}, slots);
  }

 private:
  Span sent() const { return {0, routes_.sent_bytes}; }
  Span received() const { return {routes_.sent_bytes, routes_.buffer_bytes}; }

  // A GPU-aware MPI copies on the current device, in whichever call makes progress.
  template <class Call>
  void with_device(const Call& call) const {
    with_device_selected(device_, HostCode(call));
  }

  // Requests may start in any order, so each chunk has a tag of its own, as far as MPI promises tags.
  template <class Make>
  void add_requests(const std::vector<HaloRoutes::Message>& messages, Make make, const char* call) {
    for (const HaloRoutes::Message& message : messages) {
      if (message.bytes / network_.options.chunk_bytes >= 32767)
        throw Error("a halo of " + std::to_string(message.bytes) +
                    " bytes needs too many messages. Raise chunk_bytes.");
      network_.in_chunks(message.bytes, [&](Index at, int length, Index number) {
        MPI_Request request = MPI_REQUEST_NULL;
        with_device([&] {
          check(make(reachable_.data() + message.offset + at, length, MPI_BYTE, message.peer,
                     1 + static_cast<int>(number), network_.ranks.handle(), &request),
                call);
        });
        requests_.push_back(request);
      });
    }
  }

  void start_until(int end) {
    const int first = std::exchange(started_, end);
    if (first < end)
      with_device([&] { check(MPI_Startall(end - first, requests_.data() + first), "MPI_Startall"); });
  }

  void move(const MoveList& list, const Slots& slots) const {
    if (!list.moves.empty()) with_version(device_, [&](auto version) { make_moves(version, list, slots); });
  }

  const Network& network_;
  std::vector<Part> fields_;
  Device device_;
  HaloRoutes routes_;
  Array<std::byte> buffer_, reachable_;  // the second is what MPI sees
  Array<const Move> packing_, unpacking_;
  std::optional<Queue> uploads_;
  Event packed_;
  std::vector<MPI_Request> requests_;  // the receives come first
  int receives_ = 0, started_ = 0;
};

}  // namespace weft::detail::mpi
