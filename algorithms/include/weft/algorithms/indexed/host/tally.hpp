// Counting small numbers on one host thread. It uses vector instructions if it can.
#pragma once

#include <cstdint>
#include <weft/core/index.hpp>

namespace weft::detail {

class Tally {
 public:
  // The most numbers that one call of `add` takes.
  static constexpr int batch = 256;

  // How many words of memory it takes to count the numbers from 0 to `last`. A multiple of 16.
  static Index room(Index last);

  // The memory is aligned to 64 bytes. Fewer than 2^32 numbers may be added in all.
  Tally(std::uint32_t* memory, Index last);

  void add(const std::uint32_t* numbers, int count);
  // Adds `(value - origin) >> shift`, or `last` if that is less, for any count of values.
  void add_shifted(const std::uint32_t* values, Index count, std::uint32_t origin, int shift);

  // How often each number below `last` was added. `last` itself stands for those that are not wanted.
  const std::uint32_t* finish();

 private:
  void add_to_tables(const std::uint32_t* numbers, int count);

  std::uint32_t* memory_;
  Index last_;
  Index spacing_;
};

}  // namespace weft::detail
