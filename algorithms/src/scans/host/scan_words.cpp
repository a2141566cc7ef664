// Sums and running sums of integers.
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vector_level.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace weft::detail {

namespace {

using namespace cpu;

template <class Word>
[[gnu::always_inline]] inline Word sum_plainly(const std::byte* in, Index count) {
  Word sum = 0;
  for (Index i = 0; i < count; ++i) {
    Word value;
    copy_bytes(&value, in + i * Index{sizeof value}, sizeof value);
    sum += value;
  }
  return sum;
}

template <class Word>
Word scan_plainly(const std::byte* in, std::byte* out, Index bytes, Word running, bool exclusive) {
  const Word leave_out = exclusive ? ~Word{0} : 0;
  for (Index at = 0; at < bytes; at += Index{sizeof running}) {
    Word value;
    copy_bytes(&value, in + at, sizeof value);
    running += value;
    value = running - (value & leave_out);
    copy_bytes(out + at, &value, sizeof value);
  }
  return running;
}

#ifdef __x86_64__

template <class Word>
[[gnu::target("avx2")]] Word sum_avx2(const std::byte* in, Index count) {
  return sum_plainly<Word>(in, count);
}

template <class Word>
[[gnu::target("avx2")]] inline __m256i add(__m256i a, __m256i b) {
  return sizeof(Word) == 4 ? _mm256_add_epi32(a, b) : _mm256_add_epi64(a, b);
}

// Memory is the limit, so wider vectors would gain nothing.
template <class Word>
[[gnu::target("avx2")]] Word scan_lines_avx2(const std::byte* in, std::byte* out, Index bytes, Word start,
                                             bool exclusive, Streaming streaming) {
  constexpr bool narrow = sizeof(Word) == 4;
  const Quarters ahead(streaming.ahead != nullptr ? streaming.ahead : in, bytes);
  const __m256i leave_out = _mm256_set1_epi32(exclusive ? -1 : 0);
  const __m256i last = narrow ? _mm256_set1_epi32(7) : _mm256_set1_epi64x(0x0000000700000006);
  __m256i running =
      narrow ? _mm256_set1_epi32(static_cast<int>(start)) : _mm256_set1_epi64x(static_cast<long long>(start));
  for (Index line = 0; line < bytes; line += line_bytes) {
    ahead.fetch(line);
    for (Index at = line; at < line + line_bytes; at += 32) {
      const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + at));
      __m256i sums = narrow ? add<Word>(values, _mm256_slli_si256(values, 4)) : values;
      sums = add<Word>(sums, _mm256_slli_si256(sums, 8));
      const __m256i half_ends = _mm256_shuffle_epi32(sums, narrow ? 0xff : 0xee);
      sums = add<Word>(sums, _mm256_permute2x128_si256(half_ends, half_ends, 0x08));
      const __m256i through = add<Word>(sums, running), own = _mm256_and_si256(values, leave_out);
      const __m256i results = narrow ? _mm256_sub_epi32(through, own) : _mm256_sub_epi64(through, own);
      running = add<Word>(running, _mm256_permutevar8x32_epi32(sums, last));
      if (streaming.past_cache) {
        _mm256_stream_si256(reinterpret_cast<__m256i*>(out + at), results);
      } else {
        _mm256_store_si256(reinterpret_cast<__m256i*>(out + at), results);
      }
    }
  }
  if (streaming.past_cache) finish_streaming();
  return static_cast<Word>(_mm256_extract_epi64(running, 0));
}

#endif

template <class Word>
Word sum(Words in) {
  const auto* const from = static_cast<const std::byte*>(in.data);
#ifdef __x86_64__
  if (vector_level() >= VectorLevel::avx2) return sum_avx2<Word>(from, in.count);
#endif
  return sum_plainly<Word>(from, in.count);
}

template <class Word>
Word scan(Words in, std::byte* out, Word running, bool exclusive, [[maybe_unused]] Streaming streaming) {
  const auto* const from = static_cast<const std::byte*>(in.data);
  const Index bytes = in.count * Index{sizeof(Word)};
  Index done = 0;
#ifdef __x86_64__
  if (bytes >= 2 * line_bytes && vector_level() >= VectorLevel::avx2) {
    const Index head = bytes_to_next_line(out), whole = (bytes - head) / line_bytes * line_bytes;
    // In place, the lines are in the cache already.
    streaming.past_cache = streaming.past_cache && from != out;
    running = scan_plainly(from, out, head, running, exclusive);
    running = scan_lines_avx2(from + head, out + head, whole, running, exclusive, streaming);
    done = head + whole;
  }
#endif
  return scan_plainly(from + done, out + done, bytes - done, running, exclusive);
}

}  // namespace

std::uint64_t sum_words(Words in) { return in.size == 4 ? sum<std::uint32_t>(in) : sum<std::uint64_t>(in); }

std::uint64_t scan_words(Words in, void* out, std::uint64_t start, bool exclusive, Streaming streaming) {
  auto* const to = static_cast<std::byte*>(out);
  return in.size == 4 ? scan(in, to, static_cast<std::uint32_t>(start), exclusive, streaming)
                      : scan(in, to, start, exclusive, streaming);
}

}  // namespace weft::detail
