// Shuffled orders that depend on a count and the seed alone.
#pragma once

#include <vector>
#include <weft/core/index.hpp>

namespace weft::detail::checked {

// A well-mixed function of its argument.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 31)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 29)) * 0xD6E8FEB86659FD93;
  return bits ^ (bits >> 32);
}

// The numbers below `count`, with none in its own place unless it is alone.
void shuffle(std::vector<std::uint16_t>& order, int count);

// Visits every number below a count, in steps of a stride that is coprime with it, and so needs no table.
class Tour {
 public:
  explicit Tour(Index count);
  bool done() const { return left_ == 0; }
  Index next();

 private:
  Index count_;
  Index left_;
  Index at_ = 0;
  Index stride_ = 1;
};

}  // namespace weft::detail::checked
