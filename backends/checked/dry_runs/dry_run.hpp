// Comparing bytes cannot show which members an item read, nor that it stored the value that was there. To
// confirm a fault the item or group is run again with some bytes changed, in a copy of the process, so
// that the program sees nothing of it.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "../launch/touches.hpp"
#include "../races/timeline.hpp"

namespace weft::detail::checked {

// What `work` returns in a silent copy of this process, or nothing if it dies or takes too many seconds.
// The copy has no files, and changes no memory that it shares with others.
std::optional<std::string> in_copy_of_process(const Launch& launch, double seconds,
                                              const std::function<std::string()>& work);

using Bytes = std::vector<std::byte>;

// a ^= b, for as many bytes as b has.
void toggle(std::byte* a, const Bytes& b);

// Takes the place of the checks while one item or group runs again.
class DryRun {
 public:
  // The bits of an element that are to be flipped while an actor uses it; none if it is empty.
  using Disguise = std::function<Bytes(const std::byte* address, const Actor& actor)>;
  struct Disguised {
    const std::byte* address;
    Actor actor;
    SavedSite site;
  };

  // An element, at its first touch in a step.
  struct Use {
    std::byte* address;
    Bytes before, flipped;
    ElementType element;
    Path path;
    int rank;
    Index indices[max_rank] = {};
    std::size_t earlier_touches = 0;  // in its step, of tiles too
    std::byte* trap = nullptr;
  };

  explicit DryRun(Disguise disguise = {}) : disguise_(std::move(disguise)) {}

  // The item gets a store trap for each element, which leaves the arrays as they are.
  void use_store_traps() { uses_traps_ = true; }
  // For a run of which only a crash is of interest.
  void keep_nothing() { keeps_ = false; }
  // An `attempt` is abandoned at the access after so many.
  void limit_accesses(Index most) { most_accesses_ = most; }

  void count_access();
  // Returns the memory that the item is to use.
  std::byte* touch(std::byte* address, ElementType element, const Actor& actor, const Site& site,
                   const TouchedMemory& source);
  // Before and after an atomic operation, which must meet the true value.
  void around_atomic(const void* target);
  void end_step();
  // Adds to the outcome.
  void note(const void* bytes, std::size_t size);

  // A digest of all that was written and returned.
  std::uint64_t outcome() const { return outcome_; }
  Index accesses() const { return accesses_; }
  const std::vector<Use>& uses() const { return uses_; }
  const std::vector<Disguised>& disguised() const { return disguised_; }
  // What an element held when it was first touched for a second time in one step.
  const Bytes* at_second_touch(const std::byte* address) const;
  void undo();

 private:
  Disguise disguise_;
  bool uses_traps_ = false, keeps_ = true;
  Index accesses_ = 0, most_accesses_ = INT64_MAX;
  std::vector<Use> uses_;
  std::size_t step_start_ = 0;
  std::unordered_map<const std::byte*, std::size_t> in_step_;
  std::unordered_map<const std::byte*, Bytes> second_touches_;
  std::vector<Disguised> disguised_;
  std::uint64_t outcome_ = 0;
};

}  // namespace weft::detail::checked
