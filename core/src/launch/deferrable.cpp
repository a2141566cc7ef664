#include "deferrable.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace weft::detail {

namespace {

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

bool is_fresh_wrap(const Allocation& memory, std::uint64_t wraps_before) {
  return memory.is_borrowed() && memory.wrap_number > wraps_before;
}

}  // namespace

bool uses_fresh_wrap(const Launch& launch, std::uint64_t wraps_before) {
  return std::ranges::any_of(
      arrays_of(launch), [&](Reference array) { return is_fresh_wrap(*array.allocation(), wraps_before); });
}

Obstacle obstacle_to_deferring(const Launch& launch, const WorkType& type, const void* work,
                               std::uint64_t wraps_before) {
  const auto arrays = arrays_of(launch);
  for (const Reference array : arrays) {
    const Allocation& memory = *array.allocation();
    if (is_fresh_wrap(memory, wraps_before))
      return {&memory, ", which was wrapped inside the chain. Wrap it before the chain."};
    // Its gaps are others' memory, so it cannot be saved and put back whole.
    if (memory.bytes <= small_array_bytes && memory.span > memory.bytes)
      return {&memory, ", which is small and was wrapped with gaps. Copy it to an array of its own."};
    // Only running the kernel would tell whether it does write.
    if (memory.is_small() && !array.is(Reference::read_only)) {
      return {&memory,
              ", which it could write and which is so small that the host may read it at any time. If the "
              "kernel only reads it, capture it as an Array<const T>."};
    }
  }
  const bool points_elsewhere = any_word(type, work, [&](std::uintptr_t word) {
    return std::ranges::none_of(arrays,
                                [&](Reference array) { return belongs_to(word, *array.allocation()); }) &&
           is_mapped(word);
  });
  if (points_elsewhere) return {nullptr, "a pointer or a reference. Capture arrays and numbers by value."};
  return {};
}

bool points_into(const WorkType& type, const void* work, const void* first, const void* last) {
  return any_word(type, work, [&](std::uintptr_t word) {
    return word >= reinterpret_cast<std::uintptr_t>(first) && word < reinterpret_cast<std::uintptr_t>(last);
  });
}

}  // namespace weft::detail
