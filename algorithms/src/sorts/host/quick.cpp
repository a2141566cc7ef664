#include "quick.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "../../layer/host/vectors.hpp"

#ifdef WEFT_HAVE_HIGHWAY
// Highway 1.0.3 rejects its own list of targets under a -march with all of AVX-512, unless it is asked for
// them.
#define HWY_WANT_AVX3_DL
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#endif

namespace weft::detail::cpu {

namespace {

// How long one of its passes takes, in those of a sound one. Before 1.0.4 Highway packs 32-bit lanes straight
// to memory, which AMD's AVX-512 does in microcode.
int cost_of_pass([[maybe_unused]] Index key_bytes) {
#if defined(WEFT_HAVE_HIGHWAY) && defined(__x86_64__) && !defined(HWY_AVX3_ZEN4)
  if (key_bytes == 4 && vector_level() >= VectorLevel::avx512 && __builtin_cpu_is("amd")) return 4;
#endif
  return 1;
}

constexpr Index samples = 128;

Index distinct_in_sample(const KeySort& sort) {
  std::uint64_t seen[64] = {};  // a bit for each hash
  Index distinct = 0;
  for (Index k = 0, gap = sort.count / samples; k < samples; ++k) {
    const std::byte* const at = sort.keys.data + (k * gap + k * 5 % 7) * sort.keys.size;
    const std::uint64_t key =
        sort.keys.size == 4 ? load_vector<std::uint32_t>(at) : load_vector<std::uint64_t>(at);
    const std::uint64_t hash = (key ^ key >> 29) * 0x9E3779B97F4A7C15 >> 52;
    distinct += static_cast<Index>(~seen[hash / 64] >> hash % 64 & 1);
    seen[hash / 64] |= std::uint64_t{1} << hash % 64;
  }
  return distinct;
}

}  // namespace

// It takes about one pass for each bit that tells the keys apart, and dealing about eight on one thread.
// Threads help dealing only beyond the caches.
bool few_keys_suit_quick_sort(const KeySort& sort, int threads) {
  if (!has_quick_sort() || sort.count < 7 * samples) return false;
  const Index distinct = distinct_in_sample(sort);
  if (distinct > samples * 7 / 8) return false;
  const auto passes = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(distinct - 1)));
  return passes * cost_of_pass(sort.keys.size) * std::min<Index>(threads, 1 + (sort.count >> 21)) <= 8;
}

bool leaves_suit_quick_sort(Index key_bytes) {
  return has_quick_sort() && key_bytes == 4 && cost_of_pass(key_bytes) == 1;
}

#ifdef WEFT_HAVE_HIGHWAY

bool has_quick_sort() { return true; }

void quick_sort(void* keys, Index count, Index key_bytes, bool is_signed, bool descending) {
  const hwy::Sorter sorter;
  const auto sort = [&](auto* typed) {
    const auto length = static_cast<std::size_t>(count);
    descending ? sorter(typed, length, hwy::SortDescending()) : sorter(typed, length, hwy::SortAscending());
  };
  if (key_bytes == 4)
    return is_signed ? sort(static_cast<std::int32_t*>(keys)) : sort(static_cast<std::uint32_t*>(keys));
  is_signed ? sort(static_cast<std::int64_t*>(keys)) : sort(static_cast<std::uint64_t*>(keys));
}

#else

bool has_quick_sort() { return false; }
void quick_sort(void* /*keys*/, Index /*count*/, Index /*key_bytes*/, bool /*is_signed*/,
                bool /*descending*/) {
  std::abort();
}

#endif

}  // namespace weft::detail::cpu
