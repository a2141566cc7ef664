#include "poison.hpp"

#include <algorithm>
#include <cstring>

#include "../launch/order.hpp"

namespace weft::detail::checked {

namespace {

constexpr std::uint64_t integer_pair = std::uint64_t{integer_word} << 32 | integer_word;

std::byte poison_byte(ElementType element, std::size_t offset, std::size_t within) {
  if (element.poison == Poison::narrow) return static_cast<std::byte>(scramble(offset + within + 1));
  if (element.poison == Poison::truth) return std::byte{0xA5};
  const auto* word = element.poison == Poison::integer ? &integer_word : &nan_word;
  return reinterpret_cast<const std::byte*>(word)[within % 4];
}

template <class Word>
bool is_near(const std::byte* value, Word pattern, Word distance) {
  Word word;
  std::memcpy(&word, value, sizeof word);
  return static_cast<Word>(word - pattern + distance) <= 2 * distance;
}

}  // namespace

void fill_with_poison(void* first, Index count, ElementType element) {
  if (element.poison == Poison::none) return;
  auto* const bytes = static_cast<std::byte*>(first);
  const std::size_t total = static_cast<std::size_t>(count) * element.size;
  std::size_t done = element.poison == Poison::narrow || total == 0 ? total : element.size;
  for (std::size_t at = 0; at < done; ++at) bytes[at] = poison_byte(element, 0, at);
  for (; done < total; done *= 2) std::memcpy(bytes + done, bytes, std::min(done, total - done));
}

bool holds_pattern(const std::byte* value, ElementType element, std::size_t offset) {
  for (std::size_t at = 0; at < element.size; ++at) {
    if (value[at] != poison_byte(element, offset, at)) return false;
  }
  return element.poison != Poison::none;
}

int evidence_of_read(const std::byte* value, ElementType element, std::size_t offset) {
  if (is_poison(value, element, offset)) {
    return element.poison == Poison::narrow ? 8 * static_cast<int>(element.size) : proof;
  }
  // A count that was added to leaves a value close to the poison.
  if (element.poison != Poison::integer) return 0;
  if (element.size == 4) return is_near<std::uint32_t>(value, integer_word, 1 << 10) ? 21 : 0;
  return element.size == 8 && is_near<std::uint64_t>(value, integer_pair, 1 << 23) ? proof : 0;
}

bool is_poisoned_index(Index index) {
  const auto word = static_cast<std::uint32_t>(index);
  return is_near<std::uint32_t>(reinterpret_cast<const std::byte*>(&word), integer_word, 1 << 16);
}

}  // namespace weft::detail::checked
