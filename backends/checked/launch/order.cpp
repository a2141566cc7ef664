#include "order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "../reports/settings.hpp"

namespace weft::detail::checked {

namespace {

// A number below `limit`, for the `draw`-th choice in ordering `count` things.
std::uint64_t choose(Index count, Index draw, Index limit) {
  const std::uint64_t start = scramble(settings().order_seed + 1) + static_cast<std::uint64_t>(count);
  return scramble(scramble(start) + static_cast<std::uint64_t>(draw)) % static_cast<std::uint64_t>(limit);
}

}  // namespace

void shuffle(std::vector<std::uint16_t>& order, int count) {
  order.resize(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), std::uint16_t{0});
  // Near items run close together, which keeps their memory in the cache.
  const int run = count <= 1024 ? count : 32;
  for (int first = 0; first < count; first += run) {
    std::uint16_t* const part = order.data() + first;
    // Sattolo's shuffle: even two items leave their natural order.
    for (int last = std::min(run, count - first) - 1; last > 0; --last)
      std::swap(part[last], part[choose(count, first + last, last)]);
  }
  if (run < count)
    std::rotate(order.begin(), order.begin() + run * static_cast<int>(1 + choose(count, 0, count / run - 1)),
                order.end());
}

Tour::Tour(Index count) : count_(count), left_(count) {
  if (count < 2) return;
  // Steps of about a third to two thirds of the way round keep neighbours apart in time.
  stride_ = count / 3 + 1 + static_cast<Index>(choose(count, 0, count / 3 + 1));
  while (std::gcd(stride_, count) != 1) ++stride_;
  stride_ %= count;
  at_ = 1 + static_cast<Index>(choose(count, 1, count - 1));
}

Index Tour::next() {
  const Index now = at_;
  at_ = at_ < count_ - stride_ ? at_ + stride_ : at_ - (count_ - stride_);
  --left_;
  return now;
}

}  // namespace weft::detail::checked
