// Arrays of random numbers. Element k, counted with the last index fastest, is the k-th value of its kind
// that a weft::Random with the same seed would draw, whatever the layout, back end or thread count.
#pragma once

#include <weft/algorithms/expressions/walk.hpp>
#include <weft/algorithms/random/random.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/for_each.hpp>

namespace weft {

namespace detail::lazy {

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

template <class T, int Rank, class Layout, class Distribution>
void fill_random(const char* operation, const Array<T, Rank, Layout>& array, Seed seed,
                 Distribution distribution) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  const Operand target = operand_of(array);
  Walk<1> walk{{target.handle}, target.space, {target.track}};
  const Index count = array.size();
  if (count == 0) return;
  walk.simplify(-1);
  if constexpr (backend_has_devices) {
    if (const Device device = weft::device_of(operation, array); !device.is_host()) {
      const RandomFillOnDevice<T, Rank, Distribution> kernel{
          {walk, count, walk.is_flat(), seed, distribution}};
      return weft::for_each(device, operation, (count - 1) / kernel.per_item + 1, kernel);
    }
  }
  const RandomFillOnHost<T, Rank, Distribution> kernel{{walk, count, walk.is_flat(), seed, distribution}};
  weft::for_each(host(), operation, (count - 1) / kernel.per_item + 1, kernel);
}

// Whether a number is within T's range, and for an integer T also whole.
template <class T>
bool holds(Number number) {
  using Limits = std::numeric_limits<T>;
  return number.value >= static_cast<long double>(Limits::lowest()) &&
         number.value <= static_cast<long double>(Limits::max()) &&
         (!std::is_integral_v<T> || number.value == std::trunc(number.value));
}

}  // namespace detail::lazy

/// Fills a float or double array from [0, 1), and an integer array from all of its type's values.
template <class T, int Rank, class Layout>
void fill_uniform(const Array<T, Rank, Layout>& array, Seed seed) {
  detail::lazy::fill_random("fill_uniform", array, seed, detail::Uniform<T>{});
}

/// Fills an array from [low, high). Throws unless the element type holds both, and `low` is the lesser.
template <class T, int Rank, class Layout, detail::Arithmetic Low, detail::Arithmetic High>
void fill_uniform(const Array<T, Rank, Layout>& array, Seed seed, Low low, High high) {
  using namespace detail::lazy;
  if (!holds<T>(low) || !holds<T>(high) || !(static_cast<T>(low) < static_cast<T>(high))) {
    reject_numbers(
        "fill_uniform", operand_of(array), "low and high", low, high,
        "Give ends that the element type can hold, with low below high; high itself is never drawn.");
  }
  fill_random("fill_uniform", array, seed,
              detail::UniformBetween<T>{static_cast<T>(low), static_cast<T>(high)});
}
WEFT_DETAIL_ON_QUEUE(fill_uniform)

/// Fills a float or double array from a normal distribution, with the values of successive `normal_pair`s.
template <class T, int Rank, class Layout>
void fill_normal(const Array<T, Rank, Layout>& array, Seed seed, std::type_identity_t<T> mean = 0,
                 std::type_identity_t<T> deviation = 1) {
  if (!(deviation >= 0 && weft::isfinite(mean) && weft::isfinite(deviation))) {
    detail::lazy::reject_numbers("fill_normal", detail::lazy::operand_of(array), "the mean and the deviation",
                                 mean, deviation, "Give finite ones, and a deviation of 0 or more.");
  }
  detail::lazy::fill_random("fill_normal", array, seed, detail::NormalPair<T>{mean, deviation});
}
WEFT_DETAIL_ON_QUEUE(fill_normal)

}  // namespace weft
