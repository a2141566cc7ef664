// Packing flagged words together. Vectors are stored whole, so they go to a buffer first.
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vector_level.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace weft::detail {

namespace {

using namespace cpu;

// Packs `count` words, a multiple of 16 unless plainly, and returns the new end. Writes a line past it at
// most.
using Pack = std::byte* (*)(const std::byte* in, const unsigned char* flags, Index count, std::byte* to,
                            Quarters ahead, Index done);

template <Index Size>
std::byte* pack_plainly(const std::byte* in, const unsigned char* flags, Index count, std::byte* to,
                        Quarters /*ahead*/, Index /*done*/) {
  for (Index i = 0; i < count; ++i) {
    copy_bytes(to, in + i * Size, Size);
    to += flags[i] * Size;
  }
  return to;
}

#ifdef __x86_64__

unsigned mask_of_16(const unsigned char* flags) {
  return static_cast<unsigned>(
      _mm_movemask_epi8(_mm_slli_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(flags)), 7)));
}

// For each mask of a vector's words, the 32-bit lanes to keep, one in each byte.
template <Index Size>
struct LaneTable {
  static constexpr unsigned words = 32 / Size;
  std::uint64_t lanes[1U << words] = {};
  constexpr LaneTable() {
    for (unsigned mask = 0; mask < 1U << words; ++mask) {
      for (std::uint64_t lane = 8; lane-- > 0;) {
        if ((mask >> (lane * words / 8) & 1) != 0) lanes[mask] = lanes[mask] << 8 | lane;
      }
    }
  }
};

template <Index Size>
[[gnu::target("avx2,popcnt")]] std::byte* pack_avx2(const std::byte* in, const unsigned char* flags,
                                                    Index count, std::byte* to, Quarters ahead, Index done) {
  static constexpr LaneTable<Size> table;
  constexpr unsigned words = table.words;
  for (Index i = 0; i < count; i += 16) {
    unsigned masks = mask_of_16(flags + i);
    for (Index at = i * Size; at < (i + 16) * Size; at += 32, masks >>= words) {
      if (at % line_bytes == 0) ahead.fetch(done + at);
      const unsigned mask = masks & ((1U << words) - 1);
      const __m256i lanes =
          _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<long long>(table.lanes[mask])));
      const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + at));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_permutevar8x32_epi32(values, lanes));
      to += __builtin_popcount(mask) * Size;
    }
  }
  return to;
}

// Compresses in a register: straight to memory is microcoded on some processors.
template <Index Size>
[[gnu::target("avx512f,popcnt")]] std::byte* pack_avx512(const std::byte* in, const unsigned char* flags,
                                                         Index count, std::byte* to, Quarters ahead,
                                                         Index done) {
  constexpr unsigned words = line_bytes / Size;
  for (Index i = 0; i < count; i += 16) {
    unsigned masks = mask_of_16(flags + i);
    for (Index at = i * Size; at < (i + 16) * Size; at += line_bytes, masks >>= words) {
      ahead.fetch(done + at);
      const unsigned mask = masks & ((1U << words) - 1);
      const __m512i values = _mm512_loadu_si512(in + at);
      _mm512_storeu_si512(to, Size == 4
                                  ? _mm512_mask_compress_epi32(values, static_cast<__mmask16>(mask), values)
                                  : _mm512_mask_compress_epi64(values, static_cast<__mmask8>(mask), values));
      to += __builtin_popcount(mask) * Size;
    }
  }
  return to;
}

#endif

template <Index Size>
Pack best_pack() {
#ifdef __x86_64__
  if (vector_level() == VectorLevel::avx512) return pack_avx512<Size>;
  if (vector_level() == VectorLevel::avx2) return pack_avx2<Size>;
#endif
  return pack_plainly<Size>;
}

template <Index Size>
void compress(Words words, const unsigned char* flags, std::byte* out, Streaming streaming) {
  // Short batches keep reads and writes under way together.
  constexpr Index batch = 1024 / Size;
  const Pack pack = best_pack<Size>();
  const auto* const in = static_cast<const std::byte*>(words.data);
  const Quarters ahead(streaming.ahead != nullptr ? streaming.ahead : in, words.count * Size);
  // The buffer's lines match the output's, and it is long enough that its start is rarely moved back.
  constexpr Index room = 8192;
  alignas(line_bytes) std::byte buffer[room + batch * Size + 2 * line_bytes];
  std::byte* begin = buffer + (line_bytes - bytes_to_next_line(out)) % line_bytes;
  std::byte* end = begin;
  const auto send = [&](Index bytes, bool whole_lines) {
    whole_lines ? stream_lines(out, begin, bytes / line_bytes) : copy_bytes(out, begin, bytes);
    out += bytes;
    begin += bytes;
  };
  Index i = 0;
  for (; i + batch <= words.count; i += batch) {
    // What the batch before left has had time to reach the cache, where loads do not stall on it.
    const std::byte* const settled = end;
    end = pack(in + i * Size, flags + i, batch, end, ahead, i * Size);
    const bool full = end >= buffer + room;
    if (!streaming.past_cache && !full) continue;
    const Index head = bytes_to_next_line(out), ready = (full ? end : settled) - begin;
    if (ready < head) continue;
    if (head > 0) send(head, false);
    send((ready - head) / line_bytes * line_bytes, streaming.past_cache);
    if (full) {
      copy_bytes(buffer, begin, line_bytes);
      end = buffer + (end - begin);
      begin = buffer;
    }
  }
  end = pack_plainly<Size>(in + i * Size, flags + i, words.count - i, end, ahead, 0);
  send(end - begin, false);
  if (streaming.past_cache) finish_streaming();
}

}  // namespace

void compress_words(Words in, const unsigned char* flags, void* out, Streaming streaming) {
  (in.size == 4 ? compress<4> : compress<8>)(in, flags, static_cast<std::byte*>(out), streaming);
}

}  // namespace weft::detail
