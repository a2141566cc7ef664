// The suspected faults that a dry run confirms or clears.
#include <algorithm>

#include "../launch/checker.hpp"

namespace weft::detail::checked {

void Checker::run_dry(DryRun& dry_run, Index position) const {
  Checker again(work_, Depth::full, &dry_run);
  work_.run_one(again, position);
}

Attempt Checker::attempt_dry(DryRun& dry_run, double seconds,
                             const std::function<void(Checker&)>& run) const {
  Checker again(work_, Depth::full, &dry_run);
  return attempt(seconds, [&] { run(again); });
}

// Takes back what the running item has written.
void Checker::undo_item() {
  for (const Touch& touch : touches_.list()) {
    if (touch.element.writable && touches_.changed(touch))
      std::memcpy(touch.address, touches_.old_bytes(touch), touch.element.size);
  }
}

std::string Checker::survey_item() {
  const auto run = [&](DryRun& dry_run, Index position, double seconds) {
    return attempt_dry(dry_run, seconds, [&](Checker& again) { work_.run_one(again, position); }).ended;
  };
  const auto survey = [&] {
    undo_item();
    return Footprints::survey(work_.space, running_position(), run);
  };
  return in_copy_of_process(launch_, time_for_dry_runs(), survey).value_or("");
}

double Checker::time_for_dry_runs() const {
  return 10 + 50 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

// The item stored the value if it brings that back from another.
bool Checker::stored(Stamp stamp, std::byte* address, std::uint32_t size, bool before_second_touch) {
  const auto answer = in_copy_of_process(launch_, time_for_dry_runs(), [&] {
    const Bytes value(address, address + size);
    if (stamp == timeline_.stamp(cursor_.item)) undo_item();
    // Only low bits, so that a count or an index stays near what it was.
    for (std::uint32_t at = 0; at < std::min(size, 2U); ++at)
      address[at] ^= std::byte{size == 1 ? std::uint8_t{1} : std::uint8_t{0x5A}};
    DryRun dry_run;
    run_dry(dry_run, timeline_.actor_of(stamp).position);
    const Bytes* const seen = before_second_touch ? dry_run.at_second_touch(address) : nullptr;
    return std::equal(value.begin(), value.end(), seen != nullptr ? seen->data() : address) ? "stored" : "";
  });
  return answer == "stored";
}

// Each item or group runs with the members that others changed, and without. A race shows in what it does.
void Checker::settle_members() {
  if (failed_ || !members_.first_suspected()) return;
  const auto find_race = [&]() -> std::string {
    members_.rewind(timeline_);
    const auto run_disguised = [&](Index position, const std::byte* only) {
      DryRun dry_run([&, only](const std::byte* address, const Actor& actor) {
        return only == nullptr || address == only ? members_.changed_by_others(address, actor) : Bytes();
      });
      run_dry(dry_run, position);
      return dry_run;
    };
    for (Index position = 0; position < size_of(work_.space); ++position) {
      DryRun disguised = run_disguised(position, nullptr);
      if (disguised.disguised().empty()) continue;
      disguised.undo();
      DryRun plain;
      run_dry(plain, position);
      if (plain.outcome() == disguised.outcome()) continue;
      plain.undo();
      const auto matters = [&](const DryRun::Disguised& one) {
        DryRun alone = run_disguised(position, one.address);
        alone.undo();
        return alone.outcome() != plain.outcome();
      };
      const auto& all = disguised.disguised();
      const auto found = std::find_if(all.begin(), all.end(), matters);
      const DryRun::Disguised& blamed = found != all.end() ? *found : all.front();
      const Stamp other = members_.other_than(blamed.address, blamed.actor);
      const Culprit reader{launch_.label().describe(), timeline_.describe(blamed.actor)};
      const Between place = between(timeline_.actor_of(other).position != position);
      const auto use = std::ranges::find(disguised.uses(), blamed.address, &DryRun::Use::address);
      const Report report = use->element.poison == Poison::structure
                                ? member_race(reader, blamed.site, timeline_.describe(other), place)
                                : race(reader, blamed.site, TouchKind::read, timeline_.describe(other),
                                       TouchKind::write, place);
      return report.heading + '\0' + report.text;
    }
    return "";
  };
  // Items that wait for each other cannot be run out of turn.
  const auto answer =
      handovers_.empty() ? in_copy_of_process(launch_, time_for_dry_runs(), find_race) : std::nullopt;
  if (!answer) return fail(*members_.first_suspected());
  if (const std::size_t cut = answer->find('\0'); cut != std::string::npos)
    fail({answer->substr(cut + 1), answer->substr(0, cut)});
}

}  // namespace weft::detail::checked
