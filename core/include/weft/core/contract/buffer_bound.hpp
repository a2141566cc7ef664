// The check of weft's own buffers, made where a size is worked out and never for each element.
#pragma once

#include <weft/core/index.hpp>

namespace weft::detail {

[[noreturn]] void reject_overrun(const char* buffer, Index needed, Index room);

// Throws, in release builds too, before a mistake in weft's arithmetic can reach other memory.
inline void assert_fits(const char* buffer, Index needed, Index room) {
  if (needed < 0 || needed > room) reject_overrun(buffer, needed, room);
}

}  // namespace weft::detail
