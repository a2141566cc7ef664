// weft's own copy of a caller's communicator, which all grids and arrays on that one share. Besides the
// messages of calls it carries notes, with the tag 0.
#pragma once

#include <mpi.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <thread>
#include <weft/algorithms/distributed/ranks/call_log.hpp>
#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail::mpi {

inline std::string error_text(int status) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  return text;
}

inline void check(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  throw Error(std::string(call) + " failed: " + error_text(status) +
              ". The ranks may be out of step now; end the program.");
}

inline bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

inline void require_running() {
  if (is_running()) return;
  throw Error(
      "a distributed array or grid was used while MPI is not running. Call MPI_Init first, or make a "
      "weft::MpiScope at the start of main.");
}

// Messages under way, with the memory that MPI may still use for them.
struct InFlight {
  struct Peer {
    int rank;
    bool receives;
  };

  bool test() {
    int done = 0;
    check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
          "MPI_Testall");
    return done != 0;
  }
  MPI_Request* add() { return &requests.emplace_back(MPI_REQUEST_NULL); }

  std::vector<MPI_Request> requests;
  std::vector<Peer> peers;
  std::vector<Hold> arrays;
  std::vector<std::byte> bytes;
};

class Channel {
 public:
  // Collective the first time that it meets a communicator.
  static std::shared_ptr<Channel> of(MPI_Comm callers) {
    require_running();
    if (callers == MPI_COMM_NULL) {
      throw Error(
          "a distributed array or grid was given MPI_COMM_NULL. Make it only on the communicator's own "
          "ranks.");
    }
    Registry& all = registry();
    std::shared_ptr<Channel>* kept = nullptr;
    int found = 0;
    check(MPI_Comm_get_attr(callers, all.key, static_cast<void*>(&kept), &found), "MPI_Comm_get_attr");
    if (found != 0) return *kept;

    std::shared_ptr<Channel> made = std::make_shared<Channel>(callers);
    check(MPI_Comm_set_attr(callers, all.key, new std::shared_ptr<Channel>(made)), "MPI_Comm_set_attr");
    const std::lock_guard lock(all.mutex);
    std::erase_if(all.channels, [](const auto& old) { return old.use_count() == 1 && old->try_to_close(); });
    all.channels.push_back(made);
    return made;
  }

  explicit Channel(MPI_Comm callers) {
    check(MPI_Comm_dup(callers, &handle_), "MPI_Comm_dup");
    MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
    int *most = nullptr, found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&most), &found);
    if (found != 0) most_tag_ = *most;
  }

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Whether both have the same processes in the same order.
  bool matches(const Channel& other) const {
    if (this == &other) return true;
    require_running();
    int likeness = MPI_UNEQUAL;
    check(MPI_Comm_compare(handle_, other.handle_, &likeness), "MPI_Comm_compare");
    return likeness == MPI_IDENT || likeness == MPI_CONGRUENT;
  }

 private:
  friend class CollectiveCall;

  struct Registry {
    Registry() {
      const auto release = [](MPI_Comm /*callers*/, int /*key*/, void* kept, void* /*more*/) {
        delete static_cast<std::shared_ptr<Channel>*>(kept);
        return int{MPI_SUCCESS};
      };
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr), "MPI_Comm_create_keyval");
      // MPI_Finalize first deletes the attributes of MPI_COMM_SELF.
      int last = MPI_KEYVAL_INVALID;
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &last, nullptr), "MPI_Comm_create_keyval");
      check(MPI_Comm_set_attr(MPI_COMM_SELF, last, nullptr), "MPI_Comm_set_attr");
    }
    int key = MPI_KEYVAL_INVALID;
    std::mutex mutex;
    std::vector<std::shared_ptr<Channel>> channels;
  };

  struct DeadTag {
    int tag;
    Index number;
  };

  static Registry& registry() {
    static auto* const all = new Registry;  // never destroyed, as MPI may end after `main`
    return *all;
  }

  // Waits until all ranks are leaving, and ends the job if one of them waits for this one instead.
  static int leave(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*more*/) {
    std::vector<std::shared_ptr<Channel>>& channels = registry().channels;
    try {
      while (!channels.empty()) {
        const auto closed = std::erase_if(channels, [](const auto& open) { return open->try_to_close(); });
        for (const auto& channel : channels) {
          if (const std::string reason = channel->log_.reason_to_end(channel->rank_); !reason.empty())
            throw Error(reason);
        }
        if (closed == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
    } catch (const std::exception& error) {
      std::fflush(nullptr);
      std::fprintf(stderr, "weft: %s\n", error.what());
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_SUCCESS;
  }

  // It succeeds once every rank has tried with all of its own messages delivered.
  bool try_to_close() {
    read_notes(nullptr);
    if (closing_ == MPI_REQUEST_NULL) {
      if (!leftovers_.empty()) return false;
      check(MPI_Ibarrier(handle_, &closing_), "MPI_Ibarrier");
    }
    int done = 0;
    check(MPI_Test(&closing_, &done, MPI_STATUS_IGNORE), "MPI_Test");
    if (done != 0) MPI_Comm_free(&handle_);
    return done != 0;
  }

  int tag_of(Digest call, Index number) const {
    return 1 + static_cast<int>(((call >> 1) + static_cast<Digest>(number)) % static_cast<Digest>(most_tag_));
  }

  // Sends a note to each other rank that `is_told`.
  template <class Test>
  void tell(const Note& note, const Test& is_told) {
    InFlight& sent = leftovers_.emplace_back();
    const auto* const first = reinterpret_cast<const std::byte*>(&note);
    sent.bytes.assign(first, first + sizeof note);
    for (int peer = 0; peer < size_; ++peer) {
      if (peer != rank_ && is_told(peer))
        check(MPI_Issend(sent.bytes.data(), sizeof note, MPI_BYTE, peer, 0, handle_, sent.add()),
              "MPI_Issend");
    }
  }
  void tell_all(const Note& note) {
    tell(note, [](int /*peer*/) { return true; });
  }

  bool has_message(int tag, MPI_Status& status) const {
    int found = 0;
    check(MPI_Iprobe(MPI_ANY_SOURCE, tag, handle_, &found, &status), "MPI_Iprobe");
    return found != 0;
  }

  // `latest` is the latest call, if that is under way.
  void read_notes(const Intent* latest) {
    for (MPI_Status status; has_message(0, status);) {
      Note note{};
      check(MPI_Recv(&note, sizeof note, MPI_BYTE, status.MPI_SOURCE, 0, handle_, MPI_STATUS_IGNORE),
            "MPI_Recv");
      note.kind == Note::discard ? dead_tags_.push_back({note.tag, note.number}) : log_.take(note);
    }
    while (const std::optional<Note> alarm = log_.find_mismatch(rank_, latest)) tell_all(*alarm);
    discard_dead_messages();
    std::erase_if(leftovers_, [](InFlight& messages) { return messages.test(); });
  }

  // Those of abandoned calls, which a later call with the same tag would take for its own.
  void discard_dead_messages() {
    for (const DeadTag& dead : dead_tags_) {
      for (MPI_Status status; has_message(dead.tag, status);) {
        int length = 0;
        MPI_Get_count(&status, MPI_BYTE, &length);
        InFlight& unwanted = leftovers_.emplace_back();
        unwanted.bytes.resize(static_cast<std::size_t>(length));
        check(MPI_Irecv(unwanted.bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, dead.tag, handle_,
                        unwanted.add()),
              "MPI_Irecv");
      }
    }
    std::erase_if(dead_tags_,
                  [&](const DeadTag& dead) { return dead.number < log_.count() - CallLog::length; });
  }

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 0;
  int most_tag_ = 32767;  // what MPI promises

  std::mutex mutex_;  // for all below
  CallLog log_;
  InFlight spare_;  // so that a steady call allocates nothing
  std::vector<InFlight> leftovers_;
  std::vector<DeadTag> dead_tags_;
  MPI_Request closing_ = MPI_REQUEST_NULL;
};

}  // namespace weft::detail::mpi
