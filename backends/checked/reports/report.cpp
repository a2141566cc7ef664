#include "report.hpp"

#include <algorithm>
#include <weft/core/error.hpp>
#include <weft/runtime/queue_state.hpp>

#include "../races/timeline.hpp"

namespace weft::detail::checked {

namespace {

// Such as "'u' (3 x 4)", "'u' (-2..0 x 1..4)" or "tile 1 (16 x 17)".
std::string container_text(const Site& site) {
  const std::string name = site.tile == 0  ? name_of(site.array)
                           : site.tile < 0 ? "a tile"
                                           : "tile " + std::to_string(site.tile);
  if (site.rank == 0) return name;
  const bool from_zero =
      site.origin == nullptr || std::count(site.origin, site.origin + site.rank, 0) == site.rank;
  return name + " (" +
         (from_zero ? extents_text(site.rank, site.extents)
                    : bounds_text(site.rank, site.origin, site.extents)) +
         ")";
}

std::string element_text(const Site& site) {
  if (site.rank == 0) return "the data of " + container_text(site);
  return "element " + indices_text(site.rank, site.indices) + " of " + container_text(site);
}

Report fault(const std::string& kind, const Culprit& culprit, const Site* site, const std::string& deed) {
  const std::string start = kind + " fault in " + culprit.where;
  const std::string on =
      site == nullptr ? "" : " on " + container_text({site->array, site->tile, 0, nullptr, nullptr});
  return {start + ": " + culprit.who + " " + deed, start + on, kind == "device"};
}

const char* verb(TouchKind access) {
  switch (access) {
    case TouchKind::read:
      return "read";
    case TouchKind::write:
      return "wrote";
    case TouchKind::load:
      return "atomically loaded";
    case TouchKind::update:
      return "atomically changed";
    case TouchKind::group_update:
      break;
  }
  return "used it.atomic_add on";
}

const char* race_remedy(TouchKind a, TouchKind b, Between between) {
  const auto either = [&](TouchKind access) { return a == access || b == access; };
  if (either(TouchKind::group_update) && between == Between::groups && !either(TouchKind::write)) {
    return "it.atomic_add is atomic within one group alone. Use weft::atomic_add, and read in a later "
           "launch.";
  }
  if (either(TouchKind::update) || either(TouchKind::group_update) || either(TouchKind::load)) {
    return "Make both accesses atomic (weft::atomic_load, weft::atomic_store), or move the plain one to "
           "another launch or phase.";
  }
  if (between == Between::items_of_a_phase) {
    return "Move one of the accesses to a later phase, or combine values with it.atomic_add or g.reduce.";
  }
  return a == b ? "Give each element one writer, or combine values with weft::atomic_add or weft::reduce."
                : "Write to a second array, or move one of the accesses to a later launch.";
}

}  // namespace

void Report::raise() const {
  if (wrong_device) throw WrongDevice(text);
  throw KernelFault(text);
}

Report out_of_bounds(const Culprit& culprit, const Site& site) {
  int axis = 0;
  while (site.indices[axis] >= site.first(axis) && site.indices[axis] < site.first(axis) + site.extents[axis])
    ++axis;
  const Index first = site.first(axis), extent = site.extents[axis];
  return fault("bounds", culprit, &site,
               "asked for " + element_text(site) + ", but axis " + std::to_string(axis) +
                   (extent == 0 ? " is empty"
                                : " runs from " + std::to_string(first) + " to " +
                                      std::to_string(first + extent - 1)) +
                   ". Shrink the range, or test the index first (in a group, with it.inside()).");
}

std::string slice_out_of_bounds(const Culprit& culprit, const Site& site, int axis, StepSpan part,
                                bool single) {
  std::string text = "a slice is out of bounds; " + culprit.who + " asked " + container_text(site) + " for ";
  text += std::to_string(part.begin);
  if (!single) text += " to " + std::to_string(part.end);
  if (part.step != 1) text += " in steps of " + std::to_string(part.step);
  return text + " on axis " + std::to_string(axis) + ". Keep it within the extent; it begins at this index";
}

Report race(const Culprit& culprit, const Site& site, TouchKind access, const std::string& other,
            TouchKind others_access, Between between) {
  if (culprit.in_team && between == Between::items_of_a_phase) {
    return fault(
        "race", culprit, &site,
        std::string(verb(access)) + " " + element_text(site) + ", and " + other + " " + verb(others_access) +
            " it for another index of the same loop. Move one of the accesses to a later team.each, or "
            "combine values with team.reduce or weft::atomic_add.");
  }
  return fault("race", culprit, &site,
               std::string(verb(access)) + " " + element_text(site) + ", and " + other + " " +
                   verb(others_access) + " it in the same " +
                   (between == Between::items_of_a_phase ? "phase. " : "launch. ") +
                   race_remedy(access, others_access, between));
}

Report uninitialized_read(const Culprit& culprit, const Site& site) {
  return fault(
      "uninitialized", culprit, &site,
      "read " + element_text(site) + " before anything was written to it. " +
          (site.tile == 0    ? "Write it first, or make the array without weft::uninitialized."
           : culprit.in_team ? "Scratch starts undefined in every team: fill it in an earlier team.each."
                             : "A tile starts undefined in every group: fill it in an earlier phase."));
}

Report write_between_phases(const Culprit& culprit, const Site& site) {
  if (culprit.in_team) {
    return fault("once", culprit, &site,
                 "wrote " + element_text(site) +
                     " outside the team's calls, where on a GPU every member would write it. Move the write "
                     "into team.once([&] { ... }).");
  }
  return fault("once", culprit, &site,
               "wrote " + element_text(site) +
                   " between phases, where on a GPU every item would write it. Move the write into "
                   "g.once([&] { ... }).");
}

Report changed_local(const Culprit& culprit, bool in_once) {
  if (culprit.in_team) {
    return fault("local", culprit, nullptr,
                 in_once
                     ? "changed a local variable that was declared outside team.once, which on a GPU only "
                       "one member would see. Return the value from team.once, or keep it in scratch."
                     : "changed a local variable that was declared outside the body of its loop, of which "
                       "on a GPU each member has its own copy. Combine values with team.reduce, or keep "
                       "them in scratch.");
  }
  return fault("per_item", culprit, nullptr,
               in_once
                   ? "changed a local variable that was declared outside g.once, which on a GPU only one "
                     "item would see. Return the value from g.once, or keep it in g.per_item or a tile."
                   : "changed a local variable that was declared outside its phase, of which on a GPU each "
                     "item has its own copy. Keep it in g.per_item, and combine the items' values with "
                     "g.reduce.");
}

Report unshared_tile(const Culprit& culprit, int line) {
  return fault("per_item", culprit, nullptr,
               "declared a tile without WEFT_SHARED on line " + std::to_string(line) +
                   ", of which on a GPU each item has its own copy. Start that line with WEFT_SHARED.");
}

Report not_captured(const Culprit& culprit, const Site& site) {
  return fault("capture", culprit, &site,
               "reached " + element_text(site) +
                   " through a reference, a pointer, `this` or a global, which a GPU cannot follow. Capture "
                   "the array by value: copy it to a local, or use WEFT_KERNEL or WEFT_MEMBER_KERNEL. "
                   "A launch on weft::host() may use references.");
}

Report on_another_device(const Culprit& culprit, const Site& site, Device running_on) {
  return fault("device", culprit, &site,
               "used " + element_text(site) + ", which lives on " + short_name(device_of(site.array)) +
                   ", from " + short_name(running_on) +
                   ". Copy it with weft::to_vector or .to(), or make the array weft::unified.");
}

Report not_waited_for(const Culprit& culprit, const Site& site) {
  return fault("device", culprit, &site,
               "used " + element_text(site) + ", a " +
                   (kind_of(site.array) == MemoryKind::unified ? "unified" : "pinned") +
                   " array that a device may still be working on. Call weft::wait(array) first.");
}

Report beyond_reach(const Culprit& culprit, const Site& site, bool wrote, const EarlierItem& earlier,
                    Index reach, Index needed) {
  return fault("reach", culprit, &site,
               (wrote ? "wrote " : "read ") + element_text(site) + ", which " + earlier.kernel +
                   (earlier.wrote ? " wrote" : " read") + " earlier, in an item with index " +
                   std::to_string(earlier.index) + " on axis " + std::to_string(earlier.axis) +
                   ". The chain promises a reach of " + std::to_string(reach) + ". Give it weft::Reach{" +
                   std::to_string(needed) + "}, or call weft::wait() between the two launches.");
}

Report stale_halo(const Culprit& culprit, const Site& site) {
  return fault(
      "halo", culprit, &site,
      "read " + element_text(site) +
          ", which lies in a halo that is stale: the grid has been written since the last exchange. Call "
          "weft::exchange_halos first, or launch over weft::with_halos.");
}

Report deposit_on_copy(const Culprit& culprit, const Site& site) {
  return fault(
      "halo", culprit, &site,
      "added to " + element_text(site) +
          ", which lies in a halo that still holds a copy from an exchange. weft::add_halos would count "
          "that too. Clear the grid with weft::fill before the deposits.");
}

Report lost_deposits(const Site& grid) {
  return fault("halo", {"an exchange of halos", "it"}, &grid,
               "would overwrite what was deposited in the halos of " + container_text(grid) +
                   ". Call weft::add_halos first, which brings that to its owners.");
}

Report still_pending(const Site& site, const std::string& kernel, bool writes) {
  return fault("chain", host_code(), &site,
               (writes ? "used " : "changed ") + element_text(site) + ", which " + kernel +
                   (writes ? " writes" : " reads") +
                   ". In a chain that launch may not have run yet. Call weft::wait() first.");
}

Report member_race(const Culprit& culprit, const Site& site, const std::string& other, Between between) {
  return fault(
      "race", culprit, &site,
      "used a member of " + element_text(site) + " that " + other + " wrote in the same " +
          (between == Between::items_of_a_phase ? "phase. " : "launch. ") +
          "Write to another member or a second array, or move one of the accesses to a later launch.");
}

Report used_host_memory(const Culprit& culprit) {
  return fault(
      "capture", culprit, nullptr,
      "reached the host's memory through a captured std::vector, pointer, reference or `this`, which "
      "a GPU cannot follow. Capture numbers by value, and copy containers into arrays with "
      "weft::from_host. A launch on weft::host() may use such memory.");
}

Report write_in_step(const Culprit& culprit, const Site& site) {
  return fault(
      "step", culprit, &site,
      "wrote " + element_text(site) +
          " in a step of for_lanes, which idle lanes repeat on a CPU. Keep the value in the state, and "
          "write it in the third part, which may return true to go on.");
}

Report lost_write(const Culprit& culprit, const Site& site) {
  return fault("pack", culprit, &site,
               "changed its copy of " + element_text(site) +
                   ", which nothing then read. With a pack for an index, a named a(i) is a copy even under "
                   "auto&&. Assign to a(i) itself.");
}

Report not_associative(const std::string& where, const std::string& example) {
  return fault("operator", {where, "the operator"}, nullptr,
               "is not associative: " + example +
                   ". Both of its operands may be partial results. Compute each term in the kernel, and let "
                   "the operator only combine them.");
}

Report not_commutative(const std::string& where, const std::string& example) {
  return fault("operator", {where, "the operator"}, nullptr,
               "is not commutative: " + example +
                   ". A reduction combines its values in no fixed order. Treat both operands alike, or use a "
                   "scan, which keeps the order.");
}

Report no_order(const std::string& where, const std::string& what) {
  return fault("order", {where, "the comparison"}, nullptr,
               "is no strict weak order: it puts " + what +
                   ". Compare as < does, not as <=, without a tolerance, and give NaN a place.");
}

Report changed_capture(const Culprit& culprit) {
  return fault(
      "mutable", culprit, nullptr,
      "changed a capture of the kernel, of which on a GPU each thread has its own copy. Make it a local "
      "variable, such as one weft::Random for each item, or keep it in an array. A launch on weft::host() "
      "may change its captures.");
}

Report escaped_handle(const Culprit& culprit) {
  return fault(
      "handle", culprit, nullptr,
      "used an array or a slice that was made inside an earlier kernel, and so neither keeps its memory "
      "alive nor orders its work. Make it outside the kernel, or launch that on weft::host().");
}

Report vec_out_of_bounds(const Culprit& culprit, Index index, Index size) {
  return fault("bounds", culprit, nullptr,
               "asked for component " + std::to_string(index) + " of a Vec whose components run from 0 to " +
                   std::to_string(size - 1) + ". Test the index first.");
}

Report list_out_of_bounds(const Culprit& culprit, Index index, Index size) {
  return fault("bounds", culprit, nullptr,
               "asked for array " + std::to_string(index) + " of a list of " + std::to_string(size) +
                   ", whose arrays are numbered from 0. Test the number first.");
}

Report wrongly_wrapped(const Site& site, Device claimed, const std::string& lies) {
  return fault("device", {"weft::wrap", "it"}, &site,
               "was told that " + container_text(site) + " lives on " + short_name(claimed) +
                   ", but the memory is " + lies + ". Wrap it where it is, and copy it with .to().");
}

Report phase_within_phase(const Culprit& culprit) {
  if (culprit.in_team) {
    return fault(
        "team", culprit, nullptr,
        "made a call of the team inside another one, so its members disagree about reaching it, and a "
        "GPU would hang. Make the call outside, or give the body a weft::Team parameter of its own and "
        "call that.");
  }
  return fault("phase", culprit, nullptr,
               "began a phase or a collective inside another phase, where a GPU's barrier would hang. Call "
               "the group's methods between phases only.");
}

Report endless_wait(const Culprit& culprit) {
  return fault("wait", culprit, nullptr,
               "keeps polling an atomic that no item before it has set. A GPU need not start the item that "
               "it waits for. Use two launches, or number the items in starting order with "
               "weft::atomic_add.");
}

}  // namespace weft::detail::checked
