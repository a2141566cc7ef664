// Runs code that may crash or never end, and sees which memory it stores to. It takes over the handlers of
// signals, and so is only for a copy of the process.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace weft::detail::checked {

struct Attempt {
  bool ended;
  const void* fault;  // the address that it could not use, or null
};

// Stops `work` at a crash, an exception or after so many seconds. Its locals may then not be destroyed.
Attempt attempt(double seconds, const std::function<void()>& work);
[[noreturn]] void abandon_attempt();

// A copy of an element on pages that refuse the first store, which an attempt notes and then lets pass. So a
// store shows even if it changes nothing. Null if there is no room.
std::byte* make_store_trap(const std::byte* element, std::size_t size);
// How far into the element the first store went.
std::optional<std::size_t> first_store_to(const std::byte* trap);
void clear_store_traps();

}  // namespace weft::detail::checked
