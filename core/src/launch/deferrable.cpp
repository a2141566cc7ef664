#include "deferrable.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <span>

namespace weft::detail {

namespace {

struct Writers {
  std::mutex mutex;
  std::map<const WorkType*, bool> writes;
};

Writers& writers() {
  static auto* const known = new Writers;
  return *known;
}

std::span<const Reference> arrays_of(const Launch& launch) {
  return {launch.arrays(), static_cast<std::size_t>(launch.array_count())};
}

template <class Test>
bool any_word(const WorkType& type, const void* work, const Test& test) {
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= type.size; at += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(work) + at, sizeof word);
    if (test(word)) return true;
  }
  return false;
}

// Counts lie below this range, and nearly all doubles above it.
bool is_mapped(std::uintptr_t word) {
  if (word < std::uintptr_t{1} << 32 || word >= std::uintptr_t{1} << 56) return false;
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(word / page * page), 1, &resident) == 0;  // NOLINT(*-int-to-ptr)
}

bool belongs_to(std::uintptr_t word, const Allocation& memory) {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  return word - address(memory.first) <= memory.span || Reference{word}.allocation() == &memory ||
         (memory.pool != nullptr && word == address(memory.owner.object));
}

}  // namespace

bool uses_fresh_wrap(const Launch& launch, std::uint64_t wraps_before) {
  return std::ranges::any_of(arrays_of(launch), [&](Reference array) {
    return array.allocation()->is_borrowed() && array.allocation()->wrap_number > wraps_before;
  });
}

bool has_lasting_memory(const Launch& launch, const WorkType& type, const void* work,
                        std::uint64_t wraps_before) {
  if (uses_fresh_wrap(launch, wraps_before)) return false;
  const auto arrays = arrays_of(launch);
  for (const Reference array : arrays) {
    const Allocation& memory = *array.allocation();
    // Its gaps are others' memory, so it cannot be saved and put back whole.
    if (memory.bytes <= small_array_bytes && memory.span > memory.bytes) return false;
  }
  return !any_word(type, work, [&](std::uintptr_t word) {
    return std::ranges::none_of(arrays,
                                [&](Reference array) { return belongs_to(word, *array.allocation()); }) &&
           is_mapped(word);
  });
}

bool points_into(const WorkType& type, const void* work, const void* first, const void* last) {
  return any_word(type, work, [&](std::uintptr_t word) {
    return word >= reinterpret_cast<std::uintptr_t>(first) && word < reinterpret_cast<std::uintptr_t>(last);
  });
}

SmallWrites::SmallWrites(const Launch& launch, const WorkType& type) : type_(type) {
  for (const Reference array : arrays_of(launch)) {
    const Allocation* const memory = array.allocation();
    if (!memory->is_small() || array.is(Reference::read_only)) continue;
    before_.emplace_back().first = memory;
    ruled_out_ = ruled_out_ && memory->span > flag_bytes;
  }
  if (before_.empty()) return;
  {
    const std::lock_guard lock(writers().mutex);
    if (const auto known = writers().writes.find(&type); known != writers().writes.end()) {
      ruled_out_ = ruled_out_ && !known->second;
      before_.clear();
      return;
    }
  }
  ruled_out_ = false;
  for (auto& [memory, bytes] : before_) bytes.assign(memory->first, memory->first + memory->span);
}

void SmallWrites::learn() const {
  if (before_.empty()) return;
  const std::lock_guard lock(writers().mutex);
  writers().writes[&type_] |= std::ranges::any_of(before_, [](const auto& array) {
    return std::memcmp(array.first->first, array.second.data(), array.second.size()) != 0;
  });
}

void note_written(const KeptLaunch& launch, const Allocation& memory) {
  for (const Handle& array : launch.arrays()) {
    if (array.reference().allocation() != &memory || array.reference().is(Reference::read_only)) continue;
    const std::lock_guard lock(writers().mutex);
    writers().writes[&launch.type()] = true;
  }
}

}  // namespace weft::detail
