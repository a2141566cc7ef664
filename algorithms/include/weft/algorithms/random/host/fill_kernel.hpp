// Random fills on the host, where an item draws many blocks with vector instructions.
#pragma once

#include <weft/algorithms/random/fill_kernel.hpp>
#include <weft/algorithms/random/host/philox_run.hpp>
#include <weft/algorithms/tuning.hpp>

namespace weft::detail::expressions {

template <class T, int Rank, class Distribution>
struct RandomFillOnHost : RandomFill<T, Rank, Distribution, tuning::host_random_words> {
  // A power of two, so that no item's blocks cross a multiple of 2^32.
  static constexpr int blocks = tuning::host_random_words / 4;
  static_assert(blocks % philox_batch == 0 && (blocks & (blocks - 1)) == 0);

  void operator()(Index item) const {
    alignas(64) T values[RandomFillOnHost::per_item];
    const auto block = static_cast<std::uint64_t>(item) * blocks;
    const Index first = item * this->per_item;
    const bool direct = this->flat && first + this->per_item <= this->count;
    T* const out = direct ? reinterpret_cast<T*>(this->walk.tracks[0].data) + first : values;
    if constexpr (std::is_same_v<Distribution, Uniform<float>>) {
      philox_run(this->seed.counter(block), this->seed.key(block), blocks, out);
    } else {
      alignas(64) std::uint32_t words[4 * blocks];
      philox_run(this->seed.counter(block), this->seed.key(block), blocks, words);
      this->convert(words, out);
    }
    if (!direct) this->store(first, values);
  }
};

template <class T, int Rank, class Distribution>
void launch_fill(OnHost /*version*/, const char* operation, const Walk<1>& walk, Index count, Seed seed,
                 Distribution distribution) {
  const RandomFillOnHost<T, Rank, Distribution> kernel{{walk, count, walk.is_flat(), seed, distribution}};
  detail::launch_each(host(), operation, (count - 1) / kernel.per_item + 1, kernel);
}

}  // namespace weft::detail::expressions
