// A rank's latest collective calls, which it compares with those that other ranks wait in. Nothing here
// needs MPI.
#pragma once

#include <optional>
#include <vector>
#include <weft/algorithms/distributed/ranks/intent.hpp>
#include <weft/core/error.hpp>

namespace weft::detail::mpi {

// An error as it travels to other ranks.
struct RankFailure {
  enum Kind : std::uint8_t { other, wrong_device, shape_mismatch, out_of_memory, kernel_fault, device_lost };

  RankFailure() = default;
  RankFailure(Kind of, const std::string& message);
  // The exception that is being handled.
  static RankFailure current(int rank);
  [[noreturn]] void raise() const;

  Kind kind = other;
  char text[2000] = {};
};

// What ranks tell each other when something takes long or has gone wrong.
struct Note {
  enum Kind : std::uint8_t {
    question,  // "I wait for you in this call, which `about` describes."
    alarm,     // "This call cannot succeed; throw `about`."
    discard    // "Nobody wants my messages with this tag."
  };

  Kind kind;
  int sender;
  int tag;
  Index first, number;  // they differ for a call that completes an earlier one
  Intent::Digests digests;
  RankFailure about;
};

class CallLog {
 public:
  // So many calls are remembered. Notes are read far more often.
  static constexpr Index length = 1024;

  // Returns the call's number, from 1.
  Index add(const char* operation, const Intent::Digests& digests) {
    entries_[++count_ % length] = {operation, digests};
    return count_;
  }
  Index count() const { return count_; }

  // Takes a question or an alarm.
  void take(const Note& note);
  // The alarm for one of these calls, if there is one.
  const Note* alarm_for(Index first, Index last) const;
  // Answers the questions about calls that this rank has begun. Returns an alarm for the first that differs,
  // which the log has taken. `latest` is the latest call, if that is under way.
  std::optional<Note> find_mismatch(int rank, const Intent* latest);
  // For a rank that makes no more calls: why the job has to end, or nothing.
  std::string reason_to_end(int rank) const;

 private:
  struct Entry {
    const char* operation;
    Intent::Digests digests;
  };

  Entry entries_[length] = {};
  Index count_ = 0;
  std::vector<Note> questions_, alarms_;
};

}  // namespace weft::detail::mpi
