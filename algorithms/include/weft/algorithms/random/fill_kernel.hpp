// The kernel that fills an array with random numbers.
#pragma once

#include <weft/algorithms/expressions/walk.hpp>
#include <weft/algorithms/random/random.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::expressions {

// Each item turns `Words` words of the sequence into values: one block on a device, many on the host.
template <class T, int Rank, class Distribution, int Words>
struct RandomFill {
  static constexpr int draws = Words / Distribution::words, per_item = draws * Distribution::values;
  Walk<1> walk;
  Index count;
  bool flat;
  Seed seed;
  Distribution distribution;

  WEFT_INLINE void convert(const std::uint32_t* words, T* __restrict values) const {
    const Distribution own = distribution;
    WEFT_INDEPENDENT
    for (int draw = 0; draw < draws; ++draw)
      own(words + draw * Distribution::words, values + draw * Distribution::values);
  }

  WEFT_INLINE void store(Index first, const T* values) const {
    const Index present = count - first < per_item ? count - first : per_item;
    for (Index done = 0; done < present;) {
      const Cursor<Rank> cursor = walk.template cursor_at<Rank>(first + done);
      T* const line = &element_at<T>(cursor, 0);
      const Index left = walk.space.extents[0] - cursor.at[0],
                  length = left < present - done ? left : present - done;
      for (Index k = 0; k < length; ++k) line[k * walk.tracks[0].strides[0]] = values[done + k];
      done += length;
    }
  }
};

template <class T, int Rank, class Distribution>
struct RandomFillOnDevice : RandomFill<T, Rank, Distribution, 4> {
  WEFT_INLINE void operator()(Index item) const {
    constexpr int each = RandomFillOnDevice::per_item;
    const auto block = static_cast<std::uint64_t>(item);
    const Vec<std::uint32_t, 4> words = philox(this->seed.counter(block), this->seed.key(block));
    T values[static_cast<unsigned>(each)];
    this->convert(words.data(), values);
    WEFT_UNROLL
    for (int k = 0; k < each; ++k) {
      const Index position = item * each + k;
      if (position < this->count) element_at<T>(this->walk.template cursor_at<Rank>(position), 0) = values[k];
    }
  }
};

template <class T, int Rank, class Distribution>
void launch_fill(Portable version, const char* operation, const Walk<1>& walk, Index count, Seed seed,
                 Distribution distribution) {
  const RandomFillOnDevice<T, Rank, Distribution> kernel{{walk, count, walk.is_flat(), seed, distribution}};
  detail::launch_each(version.device, operation, (count - 1) / kernel.per_item + 1, kernel);
}

}  // namespace weft::detail::expressions
