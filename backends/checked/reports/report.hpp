// The text of every report. `where` is a kernel's description or "host code", and `who` is an item's.
#pragma once

#include <string>

#include "../launch/touches.hpp"

namespace weft::detail::checked {

struct Report {
  std::string text;
  std::string heading;        // its kind, kernel and array, which its repetitions share
  bool wrong_device = false;  // else a KernelFault

  [[noreturn]] void raise() const;
};

struct Culprit {
  std::string where;
  std::string who;
  bool in_team = false;
};

inline Culprit host_code() { return {"host code", "it"}; }

Report out_of_bounds(const Culprit& culprit, const Site& site);
std::string slice_out_of_bounds(const Culprit& culprit, const Site& site, int axis, StepSpan part,
                                bool single);
enum class Between { items, items_of_a_phase, groups };
Report race(const Culprit& culprit, const Site& site, TouchKind access, const std::string& other,
            TouchKind others_access, Between between);
Report uninitialized_read(const Culprit& culprit, const Site& site);
Report write_between_phases(const Culprit& culprit, const Site& site);
Report changed_local(const Culprit& culprit, bool in_once);
Report unshared_tile(const Culprit& culprit, int line);
// The site has rank 0 if only the array's `data()` was taken.
Report not_captured(const Culprit& culprit, const Site& site);
Report on_another_device(const Culprit& culprit, const Site& site, Device running_on);
Report not_waited_for(const Culprit& culprit, const Site& site);
// An item of an earlier launch in a chain, by its index on one axis.
struct EarlierItem {
  std::string kernel;
  bool wrote;
  int axis;
  Index index;
};
Report beyond_reach(const Culprit& culprit, const Site& site, bool wrote, const EarlierItem& earlier,
                    Index reach, Index needed);
Report stale_halo(const Culprit& culprit, const Site& site);
Report deposit_on_copy(const Culprit& culprit, const Site& site);
Report lost_deposits(const Site& grid);
// Host code has used an element that a pending kernel writes, or changed one that it reads.
Report still_pending(const Site& site, const std::string& kernel, bool writes);
// The culprit uses a member of an element that the other changes.
Report member_race(const Culprit& culprit, const Site& site, const std::string& other, Between between);
Report used_host_memory(const Culprit& culprit);
Report write_in_step(const Culprit& culprit, const Site& site);
Report lost_write(const Culprit& culprit, const Site& site);
// `example` shows the law broken.
Report not_associative(const std::string& where, const std::string& example);
Report not_commutative(const std::string& where, const std::string& example);
// The comparison puts `what`.
Report no_order(const std::string& where, const std::string& what);
Report changed_capture(const Culprit& culprit);
Report escaped_handle(const Culprit& culprit);
Report vec_out_of_bounds(const Culprit& culprit, Index index, Index size);
Report list_out_of_bounds(const Culprit& culprit, Index index, Index size);
// `lies` says where the memory is.
Report wrongly_wrapped(const Site& site, Device claimed, const std::string& lies);
Report phase_within_phase(const Culprit& culprit);
Report endless_wait(const Culprit& culprit);

}  // namespace weft::detail::checked
