// All that is known about one running launch.
//
// `a(i)` is a plain reference, so a read and a write look alike. Each touch therefore notes the element's
// bytes, and when the item ends they are reviewed: what changed was written, and the rest was read. A launch
// takes 16 bytes for each element near those that it touches. Fresh memory holds a pattern (poison.hpp), and
// a group kernel's stack frames are compared before and after each phase.
#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <unordered_map>

#include "../chains/reach.hpp"
#include "../dry_runs/attempt.hpp"
#include "../races/handovers.hpp"
#include "../races/members.hpp"
#include "../races/timeline.hpp"
#include "frame.hpp"
#include "named_loads.hpp"

namespace weft::detail::checked {

// A launch as the checks see it.
struct CheckedLaunch {
  Launch& launch;
  AnyBox space;
  const int* group_sizes;  // null in a launch of items
  Captures captures;
  const void* kernel;  // the same in all launches of one kernel, and in no others
  std::function<void(Checker&, Index position)> run_one;  // item or group
};

enum class Depth : std::uint8_t { light, full };

struct Verdict {
  std::optional<Report> report;
  bool follows_assertion = false;  // which core will throw instead
};

// Ends a launch, as `run_items` says.
bool conclude(Launch& launch, const Verdict& verdict);

class Checker {
 public:
  // While it lives it is this thread's current one.
  Checker(const CheckedLaunch& work, Depth depth, DryRun* dry_run = nullptr);
  ~Checker();
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  static Checker* current() { return current_checker; }

  // The course of the launch (checker.cpp).
  ItemCursor& cursor() { return cursor_; }
  bool is_light() const { return light_; }
  DryRun* dry_run() const { return dry_run_; }
  void begin_block(Index first);
  void run_group(Index position, std::byte* scratch, std::size_t scratch_bytes,
                 void (*group)(const void*, Index, void*), const void* context);
  bool between_phases() const { return timeline_.has_groups() && cursor_.item == timeline_.between_slot(); }
  // `bottom` is the lowest address of the kernel's frames.
  void run_phase(const void* bottom, bool is_once, int count, void (*item)(const void*, int),
                 const void* context);
  void reject_inner_phase();
  FrameWatch& frames() { return frames_; }
  Culprit culprit() const;
  void fail(Report report);
  bool failed() const { return failed_; }
  void compare_captures();
  Verdict verdict() const { return {report_, follows_assertion_}; }
  bool finish();

  // Teams (teams/teams.cpp).
  void* begin_team();
  void end_team();
  void expect_team(int depth);
  void run_inner_teams(const void* bottom, Index count, void (*row)(const void*, Index), const void* context);

  // What the kernel does (accesses.cpp).
  void* array_element(std::byte* if_inside, ElementType element, const Site& site);
  void* tile_element(std::byte* first, std::byte* if_inside, ElementType element, Site site);
  void* stand_in(ElementType element, const Report& report);
  void data_taken(Reference array);
  void shared_tile_follows() { shared_line_ = next_tiles_line; }
  void tile_declared(int line);
  void tile_begins(std::byte* first, Index count, ElementType element);
  void tile_ends(std::byte* first);
  void scratch_taken(std::byte* first, Index count, ElementType element);
  Touch* atomic_begins(const void* target, AtomicUse use, bool changes);
  void atomic_ends(const void* target, const Touch* touch);
  void lane_step(bool begins);
  void lanes_may_idle() { discards_reads_ = discards_reads_ || !has_written_; }
  void load_begins(const void* value, std::size_t size, std::size_t part_size, const void* element,
                   const void* caller);
  void load_ends(const void* value);
  NamedLoads& named_loads() { return named_loads_; }

  // An operator is tried on the first values of a launch that differ from each other (laws.cpp).
  bool tries_operator() const { return !light_ && dry_run_ == nullptr && !failed_ && trials_ < most_trials; }
  void count_trials(int count) { trials_ += count; }

  // Before the launch runs (host_memory.cpp).
  void try_without_host_memory();

  // Judges the touches of the item that has just ended (review.cpp).
  void review();

 private:
  // A read of poison. It is reported only when no later item has turned it into a race.
  struct Suspect {
    const std::byte* address;
    bool in_tile;
    Report report;
  };

  // Poison that was touched between phases, maybe only to hand a reference or a pointer to a later phase.
  struct Untouched {
    const std::byte* address;
    ElementType element;
    SavedSite site;
  };

  // An element that the running step of `for_lanes` has touched, and where in `step_bytes_` its old bytes
  // are.
  struct InStep {
    std::size_t touch, start;
  };

  static void make_current(Checker* checker);
  void next_step(int slot);
  Index running_position() const { return first_item_ + (timeline_.has_groups() ? 0 : cursor_.item); }
  void fail_finally(Report report);
  void suspect(const std::byte* address, const Site& site);
  void settle_suspect();
  void limit_work_after_fault();
  void forget_accesses();

  TouchedMemory* source_of(const Site& site);
  TouchedMemory* meet(const Site& site);
  bool is_held(Reference array) const;
  bool is_fresh(const TouchedMemory& source, const std::byte* address, const std::byte* value,
                ElementType element);
  std::byte* touch(TouchedMemory& source, std::byte* address, ElementType element, const Site& site);
  Touch* touch_around(const void* address);
  void* stand_in(ElementType element, const Site& site);

  void review(const Touch& touch);
  void review_halos(const Touch& touch, bool wrote);
  void review_poison(const Touch& touch);
  void review_access(const Touch& touch, TouchKind access);
  void review_untouched(const TouchedMemory* tile);
  void take_back_poison();
  void drop_temporaries();
  void report_race(const Touch& touch, TouchKind access, Stamp other, TouchKind others_access,
                   bool elsewhere);
  Between between(bool in_different_units) const;
  void note_members(const Touch& touch);

  // What needs a second run (suspected_faults.cpp).
  void run_dry(DryRun& dry_run, Index position) const;
  Attempt attempt_dry(DryRun& dry_run, double seconds, const std::function<void(Checker&)>& run) const;
  double time_for_dry_runs() const;
  // Whether an access that left an element as it is, stored that value.
  bool stored(Stamp stamp, std::byte* address, std::uint32_t size, bool before_second_touch = false);
  void settle_members();
  void undo_item();
  std::string survey_item();

  // After a fault the item or group runs on to its end, as kernels need not survive an exception. One that
  // makes this many more accesses or phases has lost its way, and is ended by one after all.
  static constexpr Index most_work_after_fault = Index{1} << 24;

  static constexpr int most_trials = 256;

  static inline constinit thread_local Checker* current_checker = nullptr;

  const CheckedLaunch& work_;
  Launch& launch_;
  const bool light_;
  DryRun* const dry_run_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Bytes captures_;
  const Launch::Running running_;
  Checker* outer_;
  const bool on_device_;
  ItemCursor cursor_;

  ChainWatch* chain_;
  const std::function<std::string()> survey_ = [this] { return survey_item(); };
  Index first_item_ = 0;  // of the running block

  Timeline timeline_;
  Shadow shadow_;
  Touches touches_;
  Handovers handovers_;
  bool has_stored_ = false;  // the running item, atomically
  ChangedMembers members_;
  // Whether the kernel computes in lanes that it then leaves out, and so reads what it does not use.
  bool discards_reads_ = false;
  bool has_written_ = false;
  NamedLoads named_loads_;
  bool in_step_ = false;
  std::vector<InStep> step_touches_;
  Bytes step_bytes_;
  int trials_ = 0;
  FrameWatch frames_;
  std::vector<std::uint16_t> item_order_;
  bool backwards_ = false;

  std::unordered_map<const Allocation*, TouchedMemory> arrays_;
  TouchedMemory* recent_arrays_[257] = {};
  std::vector<TouchedMemory*>
      newly_held_;  // arrays that the running item was the first to reach by reference
  std::vector<std::uint32_t> element_sizes_;
  std::list<TouchedMemory> tiles_;
  int tiles_begun_ = 0;
  static constexpr int next_tiles_line = -1;
  int shared_line_ = 0;  // of the latest declaration that began with WEFT_SHARED
  std::byte* fresh_scratch_ = nullptr;
  std::byte* scratch_end_ = nullptr;

  const void* polled_ = nullptr;
  Index polls_ = 0;

  bool met_pattern_ = false;  // in an integer that had been given that value
  std::vector<Untouched> untouched_;
  std::optional<Suspect> suspect_;
  std::optional<Report> poisoned_index_;  // a bounds fault that a read of poison may yet explain
  std::optional<Report> host_memory_;     // which is given if nothing more exact is found
  std::optional<Report> report_;
  bool failed_ = false;
  bool follows_assertion_ = false;
  Index work_after_fault_ = 0;
  std::list<std::vector<std::byte>> stand_ins_;
};

}  // namespace weft::detail::checked
