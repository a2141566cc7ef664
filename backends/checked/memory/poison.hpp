// The patterns that mark memory as never written.
//
// Floats and structures get a quiet NaN, whose bits survive arithmetic. Integers get a number near no round
// one. Any pattern of fewer than 4 bytes is a value that programs do write, so there it varies with the
// position, and only several matches in a row are believed.
#pragma once

#include <cstring>

#include "../hooks.hpp"

namespace weft::detail::checked {

inline constexpr std::uint32_t nan_word = 0x7FFB'ADC5;  // twice over, it is a quiet NaN as a double too
inline constexpr std::uint32_t integer_word = 0xA5C3'96D1;

// Evidence that an element was read before it was written is counted in bits: minus the logarithm of the
// chance that a program's own value would look so.
inline constexpr int proof = 40;

void fill_with_poison(void* first, Index count, ElementType element);

// `offset` is the element's distance in bytes from the start of its allocation or tile.
bool holds_pattern(const std::byte* value, ElementType element, std::size_t offset);
inline bool is_poison(const std::byte* value, ElementType element, std::size_t offset) {
  if (element.poison >= Poison::integer) {
    std::uint32_t first = 0;
    std::memcpy(&first, value, sizeof first);
    if (first != nan_word && first != integer_word) return false;
  }
  return holds_pattern(value, element, offset);
}

// What it says that an element, which held poison when an item first touched it, now holds `value`.
int evidence_of_read(const std::byte* value, ElementType element, std::size_t offset);

// Whether an index looks as if it came from an integer's poison.
bool is_poisoned_index(Index index);

}  // namespace weft::detail::checked
