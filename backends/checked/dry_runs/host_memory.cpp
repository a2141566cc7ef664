// Finds a device's kernel that follows a captured pointer into the host's memory.
//
// A word that looks like such a pointer may be padding, a number, or a member that the kernel only carries.
// So the launch is tried in a copy of the process, in which those words point where nothing is mapped.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <span>
#include <weft/runtime/allocation.hpp>

#include "../launch/checker.hpp"
#include "../memory/watcher.hpp"

namespace weft::detail::checked {

namespace {

// One bit for all, so that the distance between two pointers stays, and with it a std::vector's size.
constexpr std::uintptr_t moved = std::uintptr_t{1} << 44;
// A kernel is tried in this many launches, and then ever more seldom, for this long each.
constexpr std::uint64_t tried_launches = 4;
constexpr double seconds_of_trial = 2;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
void* pointer(std::uintptr_t word) { return reinterpret_cast<void*>(word); }

bool is_mapped(std::uintptr_t word) {
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return word >= 1 << 16 && word >> 56 == 0 && mincore(pointer(word / page * page), 1, &resident) == 0;
}

bool is_of_host(const Launch& launch, std::uintptr_t word) {
  for (const Reference array : std::span(launch.arrays(), static_cast<std::size_t>(launch.array_count()))) {
    const Allocation& memory = *array.allocation();
    if (Reference{word}.allocation() == &memory ||
        word - reinterpret_cast<std::uintptr_t>(memory.first) <= memory.span)
      return false;
  }
  return word >= 1 << 16 && !device_block_at(pointer(word)) && is_mapped(word);
}

struct CapturedPointer {
  std::byte* place;
  std::uintptr_t address;
};

std::vector<CapturedPointer> host_pointers_in(const Launch& launch, Captures captures) {
  std::vector<CapturedPointer> found;
  auto* const bytes = static_cast<std::byte*>(const_cast<void*>(captures.bytes));
  for (std::size_t at = 0; at + sizeof(void*) <= captures.size; at += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    if (is_of_host(launch, word) && !is_mapped(word ^ moved)) found.push_back({bytes + at, word});
  }
  return found;
}

struct Crash {
  std::uintptr_t address;  // that the kernel meant
  Index position;
};

}  // namespace

void Checker::try_without_host_memory() {
  if (!on_device_) return;
  std::vector<CapturedPointer> pointers = host_pointers_in(launch_, work_.captures);
  if (pointers.empty()) return;
  thread_local std::unordered_map<const void*, std::uint64_t> sound_launches;
  const std::uint64_t number = ++sound_launches[work_.kernel];
  if (number > tried_launches && !std::has_single_bit(number)) return;

  const auto run_to_crash = [&]() -> std::string {
    for (const auto& [place, address] : pointers) {
      const std::uintptr_t elsewhere = address ^ moved;
      std::memcpy(place, &elsewhere, sizeof elsewhere);
    }
    DryRun dry_run;
    dry_run.keep_nothing();
    volatile Index position = 0;
    const Attempt outcome = attempt_dry(dry_run, seconds_of_trial, [&](Checker& again) {
      for (Index next = 0; next < size_of(work_.space); ++next) {
        position = next;
        work_.run_one(again, next);
      }
    });
    const Crash crash{reinterpret_cast<std::uintptr_t>(outcome.fault) ^ moved, position};
    if (outcome.fault == nullptr || !is_mapped(crash.address)) return "";
    return {reinterpret_cast<const char*>(&crash), sizeof crash};
  };
  while (!pointers.empty()) {
    const std::string answer = in_copy_of_process(launch_, time_for_dry_runs(), run_to_crash).value_or("");
    if (answer.empty()) return;
    Crash crash{};
    std::memcpy(&crash, answer.data(), sizeof crash);
    if (is_of_host(launch_, crash.address)) {
      const Actor actor{crash.position, 0, static_cast<Stamp>(timeline_.between_slot())};
      host_memory_ = used_host_memory({launch_.label().describe(), timeline_.describe(actor)});
      --sound_launches[work_.kernel];
      return;
    }
    // A pointer to a device's array may lie outside it, to give it another origin.
    pointers.erase(std::ranges::min_element(pointers, {}, [&](const CapturedPointer& one) {
      return std::max(one.address, crash.address) - std::min(one.address, crash.address);
    }));
  }
}

}  // namespace weft::detail::checked
