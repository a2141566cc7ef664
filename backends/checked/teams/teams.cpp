#include "../launch/checker.hpp"
// The hooks are known by now.
#include "teams.hpp"

namespace weft::detail::checked {

void* begin_team() { return Checker::current()->begin_team(); }
void end_team() { Checker::current()->end_team(); }
void expect_team(int depth) { Checker::current()->expect_team(depth); }

// All that lies above this function's frame is suspended while the inner teams run.
[[gnu::noinline]] void run_inner_teams(Index count, void (*row)(const void*, Index), const void* context) {
  Checker& checker = *Checker::current();
  if (checker.between_phases()) {
    checker.run_inner_teams(__builtin_frame_address(0), count, row, context);
    asm volatile("");  // a tail call would reuse this frame
    return;
  }
  checker.reject_inner_phase();
  for (Index k = 0; k < count; ++k) row(context, k);
}

void* Checker::begin_team() {
  next_step(timeline_.between_slot());
  return fresh_scratch_;
}

void Checker::end_team() { next_step(timeline_.once_slot()); }

void Checker::expect_team(int depth) {
  if (depth != timeline_.team_depth()) reject_inner_phase();
}

[[gnu::noinline]] void Checker::run_inner_teams(const void* bottom, Index count,
                                                void (*row)(const void*, Index), const void* context) {
  next_step(timeline_.between_slot());
  timeline_.begin_inner_teams();
  const struct Ending {
    Checker& checker;
    ~Ending() {
      checker.next_step(checker.timeline_.between_slot());
      checker.timeline_.end_inner_teams();
    }
  } ending{*this};

  const bool watching = !light_ && dry_run_ == nullptr;
  FrameWatch outer = frames_;
  if (watching) outer.begin_phase(bottom);
  const bool backwards = backwards_ = !backwards_;
  for (Index step = 0; step < count; ++step) {
    limit_work_after_fault();
    next_step(timeline_.between_slot());
    timeline_.next_inner_team();
    row(context, backwards ? count - 1 - step : step);
    if (watching && !failed_ && outer.changed()) fail(changed_local(culprit(), false));
  }
}

}  // namespace weft::detail::checked
