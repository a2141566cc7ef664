// Packing flagged words together. Vectors are stored whole, so they go to a buffer first.
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vectors.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

template <Index Size>
std::byte* pack_plainly(const std::byte* in, const unsigned char* flags, Index count, std::byte* to) {
  for (Index i = 0; i < count; ++i) {
    copy_bytes(to, in + i * Size, Size);
    to += flags[i] * Size;
  }
  return to;
}

// For each mask of a vector's words, the 32-bit lanes to keep, in four bits each, and their bytes.
template <Index Size, int Bytes>
struct LaneTable {
  static constexpr unsigned words = Bytes / Size;
  struct {
    std::uint32_t lanes = 0, bytes = 0;
  } entries[1U << words];

  constexpr LaneTable() {
    for (unsigned mask = 0; mask < 1U << words; ++mask) {
      for (std::uint32_t lane = Bytes / 4; lane-- > 0;) {
        if ((mask >> (lane * 4 / Size) & 1) != 0)
          entries[mask] = {entries[mask].lanes << 4 | lane, entries[mask].bytes + 4};
      }
    }
  }
};

template <class V>
WEFT_IN_VECTORS inline V permuted(const V& values, std::uint32_t nibbles) {
  V shifts{}, result{};
  for (int k = 0; k < lanes_of<V>; ++k) shifts[k] = 4 * static_cast<std::uint32_t>(k);
  const V lanes = in_all_lanes<V>(nibbles) >> shifts & (lanes_of<V> - 1);
#ifdef __clang__
  for (int k = 0; k < lanes_of<V>; ++k) result[k] = values[lanes[k]];
#else
  result = __builtin_shuffle(values, lanes);
#endif
  return result;
}

// Packs `count` words, a multiple of 16, and returns the new end. Writes a vector past it at most.
template <Index Size>
std::byte* pack(const std::byte* in, const unsigned char* flags, Index count, std::byte* start,
                Quarters ahead, Index done) {
  return with_vectors([=](auto width) WEFT_IN_VECTORS {
    using V = Vector<std::uint32_t, decltype(width)::value>;
    static constexpr LaneTable<Size, decltype(width)::value> table;
    std::byte* to = start;
#pragma GCC unroll 2
    for (Index i = 0; i < count; i += 8) {
      if (i * Size % line_bytes == 0) ahead.fetch(done + i * Size);
      // The product has each flag in a bit of its top byte.
      std::uint64_t masks = load_vector<std::uint64_t>(flags + i) * 0x0102040810204080 >> 56;
#pragma GCC unroll 4
      for (Index at = 0; at < 8 * Size; at += width, masks >>= table.words) {
        const auto [lanes, bytes] = table.entries[masks % (1U << table.words)];
        store_vector(to, permuted(load_vector<V>(in + i * Size + at), lanes));
        to += bytes;
      }
    }
    return to;
  });
}

template <Index Size>
void compress(Words words, const unsigned char* flags, std::byte* out, Streaming streaming) {
  // Short batches keep reads and writes under way together.
  constexpr Index batch = 1024 / Size;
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
  // A batch may be kept whole, and its last vector is stored whole.
  const auto assert_room = [&] {
    assert_fits("a selection's packed words", end - buffer + batch * Size + line_bytes, sizeof buffer);
  };
  Index i = 0;
  for (; i + batch <= words.count; i += batch) {
    // What the batch before left has had time to reach the cache, where loads do not stall on it.
    const std::byte* const settled = end;
    assert_room();
    end = pack<Size>(in + i * Size, flags + i, batch, end, ahead, i * Size);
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
  assert_room();
  end = pack_plainly<Size>(in + i * Size, flags + i, words.count - i, end);
  send(end - begin, false);
  if (streaming.past_cache) finish_streaming();
}

}  // namespace

void compress_words(Words in, const unsigned char* flags, void* out, Streaming streaming) {
  (in.size == 4 ? compress<4> : compress<8>)(in, flags, static_cast<std::byte*>(out), streaming);
}

}  // namespace weft::detail
