#include <cstring>
#include <new>
#include <weft/algorithms/indexed/host/tally.hpp>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/core/macros.hpp>

#ifdef __x86_64__
#include "tally_avx512.hpp"
#endif

namespace weft::detail {

namespace {

// Up to here there are four tables, used in turn, so that a run of one number does not wait for its own
// last count. More would not stay in the L1 cache.
constexpr Index most_for_four_tables = 2048;

// An odd number of cache lines keeps the tables from sharing the cache's sets.
Index table_size(Index last) { return ((last / 16 + 1) | 1) * 16; }
Index spacing_for(Index last) { return last <= most_for_four_tables ? table_size(last) : 0; }
Index words_in_tables(Index last) { return table_size(last) + 3 * spacing_for(last); }

#ifdef __x86_64__
bool counts_bytes(Index last) { return last <= 256 && cpu::vector_level() == cpu::VectorLevel::avx512_bytes; }

cpu::ByteTally& bytes_in(std::uint32_t* memory, Index last) {
  return *std::launder(reinterpret_cast<cpu::ByteTally*>(memory + words_in_tables(last)));
}
#endif

}  // namespace

Index Tally::room(Index last) {
#ifdef __x86_64__
  if (counts_bytes(last)) return words_in_tables(last) + Index{sizeof(cpu::ByteTally) / 4};
#endif
  return words_in_tables(last);
}

Tally::Tally(std::uint32_t* memory, Index last) : memory_(memory), last_(last), spacing_(spacing_for(last)) {
  assert_fits("a histogram's counts", 3 * spacing_ + last + 1, words_in_tables(last));
  std::memset(memory, 0, sizeof *memory * static_cast<std::size_t>(words_in_tables(last)));
#ifdef __x86_64__
  if (counts_bytes(last)) new (memory + words_in_tables(last)) cpu::ByteTally{};
#endif
}

void Tally::add(const std::uint32_t* numbers, int count) {
#ifdef __x86_64__
  if (counts_bytes(last_)) return add_shifted(numbers, count, 0, 0);
#endif
  add_to_tables(numbers, count);
}

void Tally::add_shifted(const std::uint32_t* values, Index count, std::uint32_t origin, int shift) {
  const std::uint32_t* const end = values + count;
#ifdef __x86_64__
  if (counts_bytes(last_)) values = bytes_in(memory_, last_).add(values, end, origin, shift);
#endif
  const auto last = static_cast<std::uint32_t>(last_);
  while (values != end) {
    const int present = end - values < batch ? static_cast<int>(end - values) : batch;
    std::uint32_t numbers[batch];
    for (int k = 0; k < present; k += 16) __builtin_prefetch(values + k + 4 * batch, 0, 2);
    for (int k = 0; k < present; ++k) {
      const std::uint32_t number = (values[k] - origin) >> shift;
      numbers[k] = number < last ? number : last;
    }
    add_to_tables(numbers, present);
    values += present;
  }
}

void Tally::add_to_tables(const std::uint32_t* numbers, int count) {
  std::uint32_t* const tables[] = {memory_, memory_ + spacing_, memory_ + 2 * spacing_,
                                   memory_ + 3 * spacing_};
  for (; count >= 16; count -= 16, numbers += 16) {
    WEFT_UNROLL
    for (int k = 0; k < 16; ++k) ++tables[k % 4][numbers[k]];
  }
  for (int k = 0; k < count; ++k) ++memory_[numbers[k]];
}

const std::uint32_t* Tally::finish() {
  for (Index cell = 0; cell < last_ && spacing_ != 0; ++cell) {
    memory_[cell] += memory_[spacing_ + cell] + memory_[2 * spacing_ + cell] + memory_[3 * spacing_ + cell];
  }
#ifdef __x86_64__
  if (counts_bytes(last_)) bytes_in(memory_, last_).add_counts_to(memory_, last_);
#endif
  return memory_;
}

}  // namespace weft::detail
