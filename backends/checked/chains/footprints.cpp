#include "footprints.hpp"

#include <algorithm>
#include <chrono>

#include "../dry_runs/attempt.hpp"
#include "../launch/order.hpp"

namespace weft::detail::checked {

namespace {

// Beside the first, the last and the one that was asked for.
constexpr int more_items = 13;
// An access in a loop gets a key for each of this many places among its item's touches.
constexpr std::size_t most_places = 32;
// How many items have their members disguised for one key.
constexpr int most_disguised_items = 6;

struct Finding {
  AccessKey key;
  Footprint footprint;
};

std::uint32_t part_size(std::uint32_t size) { return (size + 63) / 64; }

Parts parts_in(std::size_t begin, std::size_t end, std::uint32_t size) {
  Parts parts = 0;
  for (std::size_t at = begin; at < std::min<std::size_t>(end, size); ++at)
    parts |= Parts{1} << (at / part_size(size));
  return parts;
}

// One item's dry runs.
class ItemSurvey {
 public:
  ItemSurvey(const Footprints::RunItem& run, Index position) : run_(run), position_(position) {
    const auto start = std::chrono::steady_clock::now();
    ended_ = run_(plain_, position_, 10);
    seconds_ = 0.02 + 20 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (ended_) note_changes(plain_);
    plain_.undo();
  }

  bool ended() const { return ended_; }
  const std::vector<DryRun::Use>& uses() const { return plain_.uses(); }

  // The parts on which the item's results or its way depend.
  Parts read_parts(const DryRun::Use& use) {
    const std::uint32_t size = use.element.size, word = std::max(4U, part_size(size));
    Parts read = 0;
    for (std::uint32_t begin = 0; begin < size; begin += word) {
      const std::uint32_t end = std::min(begin + word, size);
      const Parts all = parts_in(begin, end, size);
      if (!matters(use, begin, end)) continue;
      Parts alone = 0;
      for (std::uint32_t at = begin; at < end && part_size(size) == 1; ++at)
        alone |= matters(use, at, at + 1) ? Parts{1} << at : 0;
      read |= alone != 0 ? alone : all;
    }
    return read;
  }

  void run_on_traps() {
    DryRun dry_run;
    dry_run.use_store_traps();
    dry_run.limit_accesses(access_limit());
    run_(dry_run, position_, seconds_);
    for (const DryRun::Use& use : dry_run.uses()) {
      if (const auto offset = first_store_to(use.trap)) first_stores_[use.address] = *offset;
    }
    clear_store_traps();
  }

  // What any of the runs so far has changed, or else where the item stored in vain.
  Parts written_parts(const DryRun::Use& use) const {
    const auto changed = changed_.find(use.address);
    const auto store = first_stores_.find(use.address);
    if (use.element.poison != Poison::structure) return store != first_stores_.end() ? whole_element : 0;
    if (changed != changed_.end()) return changed->second;
    return store != first_stores_.end() ? parts_in(store->second, store->second + 1, use.element.size) : 0;
  }

 private:
  Index access_limit() const { return 4 * plain_.accesses() + 256; }

  void note_changes(const DryRun& dry_run) {
    for (const DryRun::Use& use : dry_run.uses()) {
      if (const Parts parts = changed_parts(use.before.data(), use.address, use.element.size))
        changed_[use.address] |= parts;
    }
  }

  // As floats the patterns are a NaN, which survives a factor of 0, a large number of each sign, and 0.
  bool matters(const DryRun::Use& use, std::uint32_t begin, std::uint32_t end) {
    for (const std::byte pattern : {std::byte{0xFF}, std::byte{0x5A}, std::byte{0xDB}, std::byte{}}) {
      Bytes flipped(use.element.size);
      for (std::uint32_t at = begin; at < end; ++at) flipped[at] = use.before[at] ^ pattern;
      DryRun dry_run([&](const std::byte* address, const Actor& /*actor*/) {
        return address == use.address ? flipped : Bytes();
      });
      dry_run.limit_accesses(access_limit());
      const bool ended = run_(dry_run, position_, seconds_);
      if (ended) note_changes(dry_run);
      dry_run.undo();
      if (!ended || dry_run.outcome() != plain_.outcome() ||
          !std::ranges::equal(dry_run.uses(), uses(), {}, &DryRun::Use::address, &DryRun::Use::address))
        return true;
    }
    return false;
  }

  const Footprints::RunItem& run_;
  Index position_;
  DryRun plain_;
  bool ended_;
  double seconds_;
  std::unordered_map<const std::byte*, Parts> changed_;
  std::unordered_map<const std::byte*, std::size_t> first_stores_;
};

std::vector<Index> positions_to_survey(Index count, Index wanted) {
  std::vector<Index> positions{wanted};
  const auto add = [&](Index position) {
    if (std::ranges::count(positions, position) == 0) positions.push_back(position);
  };
  add(0);
  add(count - 1);
  for (std::uint64_t number = 1; number <= more_items; ++number)
    add(static_cast<Index>(scramble(number) % static_cast<std::uint64_t>(count)));
  return positions;
}

}  // namespace

Parts changed_parts(const std::byte* before, const std::byte* after, std::uint32_t size) {
  Parts parts = 0;
  for (std::uint32_t at = 0, each = part_size(size); at < size; ++at) {
    if (before[at] != after[at]) parts |= Parts{1} << (each == 1 ? at : at / each);
  }
  return parts;
}

AccessKey key_of(const Path& path, std::size_t earlier_touches, bool is_own) {
  const std::uint64_t setting = (std::min(earlier_touches, most_places) << 8 | path.array) << 1 | is_own;
  return scramble(reinterpret_cast<std::uintptr_t>(path.first_caller) ^ setting << 48) +
         reinterpret_cast<std::uintptr_t>(path.last_caller);
}

std::string Footprints::survey(const AnyBox& space, Index position, const RunItem& run) {
  Footprints found;
  std::unordered_map<AccessKey, int> disguised_items;
  for (const Index surveyed : positions_to_survey(size_of(space), position)) {
    ItemSurvey item(run, surveyed);
    if (!item.ended()) continue;
    item.run_on_traps();
    Index indices[max_rank] = {};
    const int rank = indices_at(space, surveyed, indices);

    // Disguising one element may bring a change of another to light, so all reads come first.
    struct Seen {
      const DryRun::Use& use;
      AccessKey key;
      Parts read;
    };
    std::vector<Seen> seen;
    for (const DryRun::Use& use : item.uses()) {
      const AccessKey key =
          key_of(use.path, use.earlier_touches, is_at(indices, rank, use.indices, use.rank));
      if (use.element.poison != Poison::structure) {
        seen.push_back({use, key, whole_element});
      } else if (++disguised_items[key] <= most_disguised_items) {
        seen.push_back({use, key, item.read_parts(use)});
      } else if (found.find(key) != nullptr && item.written_parts(use) == 0) {
        found.add(key, {0, 0});
      }
    }
    for (const Seen& one : seen) found.add(one.key, {one.read, item.written_parts(one.use)});
  }

  std::string findings;
  for (const auto& [key, footprint] : found.known_) {
    const Finding finding{key, footprint};
    findings.append(reinterpret_cast<const char*>(&finding), sizeof finding);
  }
  return findings;
}

void Footprints::learn(const std::string& findings) {
  for (std::size_t at = 0; at + sizeof(Finding) <= findings.size(); at += sizeof(Finding)) {
    Finding finding{};
    std::memcpy(static_cast<void*>(&finding), findings.data() + at, sizeof finding);
    add(finding.key, finding.footprint);
  }
}

void Footprints::add(AccessKey key, Footprint seen) {
  Footprint& known = known_.try_emplace(key, seen).first->second;
  known.read |= seen.read;
  // Two stores to one member need not change the same bytes of it.
  known.written = known.written != 0 && seen.written != 0 ? known.written | seen.written : 0;
}

}  // namespace weft::detail::checked
