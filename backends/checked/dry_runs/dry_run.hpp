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
std::optional<std::string> in_copy_of_process(double seconds, const std::function<std::string()>& work);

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

  explicit DryRun(Disguise disguise = {}) : disguise_(std::move(disguise)) {}

  void touch(std::byte* address, std::uint32_t size, const Actor& actor, const Site& site);
  // Before and after an atomic operation, which must meet the true value.
  void around_atomic(const void* target);
  void end_step();
  // Adds to the outcome.
  void note(const void* bytes, std::size_t size);

  // A digest of all that was written and returned.
  std::uint64_t outcome() const { return outcome_; }
  const std::vector<Disguised>& disguised() const { return disguised_; }
  // What an element held when it was first touched for a second time in one step.
  const Bytes* at_second_touch(const std::byte* address) const;
  void undo();

 private:
  struct Use {
    std::byte* address;
    Bytes before, flipped;
  };

  Disguise disguise_;
  std::vector<Use> uses_;
  std::size_t step_start_ = 0;
  std::unordered_map<const std::byte*, std::size_t> in_step_;
  std::unordered_map<const std::byte*, Bytes> second_touches_;
  std::vector<Disguised> disguised_;
  std::uint64_t outcome_ = 0;
};

}  // namespace weft::detail::checked
