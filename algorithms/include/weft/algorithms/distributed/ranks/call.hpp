// One collective call: its messages, how the ranks agree that a step of it has failed, and how they find that
// they are in different calls.
//
// The calls on a channel are numbered, and the tag of a call's messages is a digest of its number and its
// intent. So the messages of different calls never meet, and ranks that disagree wait. One that has waited
// for a while asks the ranks that it waits for. The first to see that its own call of that number differs
// raises an alarm on all ranks, and those that are still in the call abandon it and throw.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstring>
#include <utility>
#include <weft/algorithms/distributed/ranks/channel.hpp>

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

inline std::string options_text(const MpiOptions& options) {
  return std::string("MpiOptions{") + (options.gpu_aware ? "true, " : "false, ") +
         std::to_string(options.chunk_bytes) + "}";
}

struct Network {
  std::shared_ptr<Channel> channel;
  MpiOptions options = {};
  mutable MpiTraffic traffic = {};

  int rank() const { return channel->rank(); }
  int size() const { return channel->size(); }
  bool matches(const Network& other) const { return channel->matches(*other.channel); }
};

class CollectiveCall {
 public:
  CollectiveCall(const Network& network, const Intent& intent)
      : network_(network), channel_(*network.channel), intent_(intent) {
    require_running();
    begin();
    first_ = number_;
    first_tag_ = tag_;
  }
  ~CollectiveCall() {
    const std::lock_guard lock(channel_.mutex_);
    if (messages_.requests.empty()) {
      messages_.arrays.clear();
      std::swap(messages_, channel_.spare_);
    } else {
      channel_.leftovers_.push_back(std::move(messages_));
    }
  }
  CollectiveCall(const CollectiveCall&) = delete;
  CollectiveCall& operator=(const CollectiveCall&) = delete;

  const Network& network() const { return network_; }
  Index number() const { return number_; }
  // Whether it has thrown an error that the other ranks know of.
  bool has_failed() const { return has_failed_; }

  // For the second half of a call, which has a number of its own since other calls may lie between.
  void go_on_as(Intent intent) {
    require_running();
    intent_ = intent.with("arrays", digests_.whole());
    begin();
  }

  // These start messages, which `wait` completes. Those between two ranks keep their order.
  void send(const Hold& memory, const void* data, Index bytes, int peer) {
    network_.traffic.messages += post<false>(memory, const_cast<void*>(data), bytes, peer);
    network_.traffic.bytes += bytes;
  }
  void receive(const Hold& memory, void* data, Index bytes, int peer) {
    post<true>(memory, data, bytes, peer);
  }

  bool poll() { return messages_.test(); }

  void wait() {
    for (int tries = 0; !messages_.test(); ++tries) {
      if (tries == tries_before_notes) wait_long();
    }
    messages_.requests.clear();
    messages_.peers.clear();
    messages_.arrays.clear();
  }

  // A step that each rank takes alone. If it fails, the next `agree` throws on all.
  template <class Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (...) {
      if (has_failed_) throw;
      if (!failure_) failure_ = std::make_unique<RankFailure>(RankFailure::current(network_.rank()));
    }
  }

  // Waits for the messages and for all ranks. Throws the error of the lowest rank that had one.
  void agree() { combine_bytes(nullptr, 0, nullptr); }

  template <class Step>
  void together(const Step& step) {
    attempt(step);
    agree();
  }

  // As `agree`, and combines every rank's value by an operator for which no order matters.
  template <class Op, class T>
  T combine(T mine) {
    combine_bytes(&mine, sizeof mine, [](std::byte* own, const std::byte* other, std::size_t /*bytes*/) {
      const auto value_in = [](const std::byte* bytes) {
        std::array<std::byte, sizeof(T)> copy;
        std::memcpy(copy.data(), bytes, sizeof(T));
        return std::bit_cast<T>(copy);
      };
      const auto both = static_cast<T>(Op{}(value_in(own), value_in(other)));
      std::memcpy(own, &both, sizeof(T));
    });
    return mine;
  }

  // As `agree`, and gives every rank the root's bytes.
  void broadcast(void* data, std::size_t bytes, int root) {
    if (network_.rank() != root) std::memset(data, 0, bytes);
    combine_bytes(data, bytes, merge_bits);
  }

  // As `agree`, and returns every rank's number in the ranks' order.
  std::vector<Index> from_all(Index mine) {
    std::vector<Index> all(static_cast<std::size_t>(network_.size()));
    all.data()[network_.rank()] = mine;
    combine_bytes(all.data(), all.size() * sizeof mine, merge_bits);
    return all;
  }

  // While an exception is handled that keeps this rank from going on: throws it here and on the ranks that
  // wait for this one.
  [[noreturn]] void give_up() {
    if (has_failed_) throw;
    const Note alarm = note(Note::alarm, RankFailure::current(network_.rank()));
    const std::lock_guard lock(channel_.mutex_);
    channel_.log_.take(alarm);
    channel_.tell_all(alarm);
    abandon(alarm.about);
  }

 private:
  using Combine = void(std::byte* own, const std::byte* other, std::size_t bytes);
  using Clock = std::chrono::steady_clock;

  static constexpr int tries_before_notes = 2000;
  static constexpr Index calls_between_notes = 64;
  static constexpr std::chrono::milliseconds wait_before_asking{50};

  static void merge_bits(std::byte* own, const std::byte* other, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; ++at) own[at] |= other[at];
  }

  void begin() {
    digests_ = intent_.digests();
    const std::lock_guard lock(channel_.mutex_);
    if (number_ == 0) std::swap(messages_, channel_.spare_);
    number_ = channel_.log_.add(intent_.operation(), digests_);
    tag_ = channel_.tag_of(digests_.whole(), number_);
    if (number_ % calls_between_notes == 0) channel_.read_notes(&intent_);
  }

  Note note(Note::Kind kind, const RankFailure& about) const {
    return {kind, network_.rank(), tag_, first_, number_, digests_, about};
  }

  template <bool Receives>
  void post_one(void* data, Index bytes, int peer) {
    messages_.peers.push_back({peer, Receives});
    const int length = static_cast<int>(bytes);
    if constexpr (Receives) {
      check(MPI_Irecv(data, length, MPI_BYTE, peer, tag_, channel_.handle_, messages_.add()), "MPI_Irecv");
    } else {
      check(MPI_Isend(data, length, MPI_BYTE, peer, tag_, channel_.handle_, messages_.add()), "MPI_Isend");
    }
  }

  // Returns how many messages the bytes take.
  template <bool Receives>
  Index post(const Hold& memory, void* data, Index bytes, int peer) {
    if (messages_.arrays.empty() || messages_.arrays.back().key() != memory.key())
      messages_.arrays.push_back(memory);
    const Index most = network_.options.chunk_bytes;
    Index count = 0;
    for (Index at = 0; at < bytes; at += most, ++count)
      post_one<Receives>(static_cast<std::byte*>(data) + at, bytes - at < most ? bytes - at : most, peer);
    return count;
  }

  // Returns when the messages are complete.
  [[gnu::noinline]] void wait_long() {
    const Clock::time_point start = Clock::now();
    for (bool has_asked = false; !messages_.test();) {
      const std::lock_guard lock(channel_.mutex_);
      channel_.read_notes(channel_.log_.count() == number_ ? &intent_ : nullptr);
      for (const Index number : {first_, number_}) {
        if (const Note* const alarm = channel_.log_.alarm_for(number, number))
          abandon(RankFailure(alarm->about));
      }
      if (has_asked || Clock::now() - start < wait_before_asking) continue;
      has_asked = true;
      const std::vector<bool> awaited = peers_where([](MPI_Request request, bool /*receives*/) {
        int done = 0;
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        return done == 0;
      });
      channel_.tell(note(Note::question, {RankFailure::other, intent_.text()}),
                    [&](int peer) { return awaited[static_cast<std::size_t>(peer)]; });
    }
  }

  template <class Test>
  std::vector<bool> peers_where(const Test& test) const {
    std::vector<bool> found(static_cast<std::size_t>(network_.size()));
    for (std::size_t at = 0; at < messages_.peers.size(); ++at) {
      const auto [rank, receives] = messages_.peers[at];
      if (test(messages_.requests[at], receives)) found[static_cast<std::size_t>(rank)] = true;
    }
    return found;
  }

  // Ends the receives, and leaves the sends to the channel, which is locked.
  [[noreturn]] void abandon(const RankFailure& failure) {
    has_failed_ = true;
    for (std::size_t at = 0; at < messages_.peers.size(); ++at) {
      if (!messages_.peers[at].receives || messages_.requests[at] == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&messages_.requests[at]);
      MPI_Wait(&messages_.requests[at], MPI_STATUS_IGNORE);
    }
    const std::vector<bool> served =
        peers_where([](MPI_Request /*request*/, bool receives) { return !receives; });
    channel_.leftovers_.push_back(std::exchange(messages_, {}));
    Note discard = note(Note::discard, {});
    for (const int tag : {first_tag_, tag_}) {
      discard.tag = tag;
      channel_.dead_tags_.push_back({tag, number_});
      channel_.tell(discard, [&](int peer) { return served[static_cast<std::size_t>(peer)]; });
      if (first_tag_ == tag_) break;
    }
    failure.raise();
  }

  // By recursive doubling, in messages of the first rank that failed and the value. The ranks past a power
  // of two hand theirs to a partner.
  void combine_bytes(void* value, std::size_t bytes, Combine* merge) {
    const int rank = network_.rank(), size = network_.size();
    const std::size_t length = sizeof(int) + bytes;
    messages_.bytes.resize(2 * length);
    std::byte *const own = messages_.bytes.data(), *const other = own + length;
    int first_failed = failure_ ? rank : size;
    std::memcpy(own, &first_failed, sizeof(int));
    if (value != nullptr) std::memcpy(own + sizeof(int), value, bytes);

    const auto meet = [&](int peer, bool sends, bool receives) {
      if (receives) post_one<true>(other, static_cast<Index>(length), peer);
      if (sends) post_one<false>(own, static_cast<Index>(length), peer);
      wait();
      if (!receives) return;
      int failed = 0;
      std::memcpy(&failed, other, sizeof(int));
      first_failed = failed < first_failed ? failed : first_failed;
      std::memcpy(own, &first_failed, sizeof(int));
      if (merge != nullptr) merge(own + sizeof(int), other + sizeof(int), bytes);
    };
    const auto even = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
    if (rank >= even) {
      post_one<true>(other, static_cast<Index>(length), rank - even);
      meet(rank - even, true, false);
      std::memcpy(own, other, length);
      std::memcpy(&first_failed, own, sizeof(int));
    } else {
      if (rank + even < size) meet(rank + even, false, true);
      for (int apart = 1; apart < even; apart *= 2) meet(rank ^ apart, true, true);
      if (rank + even < size) meet(rank + even, true, false);
    }
    if (first_failed < size) fail_as(first_failed);
    if (value != nullptr) std::memcpy(value, own + sizeof(int), bytes);
  }

  [[noreturn]] void fail_as(int rank) {
    RankFailure failure = failure_ ? *failure_ : RankFailure();
    failure_.reset();
    broadcast(&failure, sizeof failure, rank);
    has_failed_ = true;
    failure.raise();
  }

  const Network& network_;
  Channel& channel_;
  Intent intent_;
  Intent::Digests digests_{};
  Index first_ = 0, number_ = 0;
  int first_tag_ = 0, tag_ = 0;
  InFlight messages_;
  std::unique_ptr<RankFailure> failure_;
  bool has_failed_ = false;
};

// Returns body(call). What that throws is thrown on the ranks that wait for this one, too.
template <class Body>
auto collectively(const Network& network, const Intent& intent, const Body& body) {
  CollectiveCall call(network, intent);
  try {
    return body(call);
  } catch (...) {
    call.give_up();
  }
}

// What grids and distributed arrays have in common: the indices of the whole, and those of this rank.
struct Ownership {
  const Network* network = nullptr;
  Identity identity = {};
  Domain whole = {}, mine = {};
  Digest split = 0;  // the same for two objects whose cells have the same owners
};

// Throws unless the root is a rank.
inline void check_root(const char* operation, int root, const Network& network) {
  if (root >= 0 && root < network.size()) return;
  throw Error(std::string(operation) + " was given the root " + std::to_string(root) +
              ". Give one from 0 to " + std::to_string(network.size() - 1) + ".");
}

}  // namespace detail::mpi

}  // namespace weft
