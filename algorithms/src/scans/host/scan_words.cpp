// Sums and running sums of integers.
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vectors.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

template <class Word>
Word sum(Words in) {
  return with_vectors([in](auto /*width*/) WEFT_IN_VECTORS {
    Word total = 0;
    for (Index i = 0; i < in.count; ++i)
      total += load_vector<Word>(static_cast<const std::byte*>(in.data) + i * Index{sizeof total});
    return total;
  });
}

template <class Word>
bool to_bits(Words in, std::uint64_t* bits) {
  return with_vectors([in, bits](auto width) WEFT_IN_VECTORS {
    using V = Vector<Word, decltype(width)::value>;
    constexpr int word_bits = 8 * sizeof(Word);
    const auto* from = static_cast<const std::byte*>(in.data);
    V places{};
    for (int lane = 0; lane < lanes_of<V>; ++lane) places[lane] = static_cast<Word>(lane);
    for (Index first = 0; first < in.count; first += word_bits) {
      V seen{}, spread{};
#pragma GCC unroll 16
      for (int k = 0; k < word_bits; k += lanes_of<V>, from += sizeof(V)) {
        const V values = load_vector<V>(from);
        seen |= values;
        spread |= values << k;
      }
      spread <<= places;
      Word any = 0, packed = 0;
      for (int lane = 0; lane < lanes_of<V>; ++lane) {
        any |= seen[lane];
        packed |= spread[lane];
      }
      if (any > 1) return false;
      bits[first / 64] = first % 64 == 0 ? packed : bits[first / 64] | std::uint64_t{packed} << 32;
    }
    return true;
  });
}

template <class Word>
Word scan_plainly(const std::byte* in, std::byte* out, Index bytes, Word running, Word leave_out) {
  for (Index at = 0; at < bytes; at += Index{sizeof running}) {
    const auto value = load_vector<Word>(in + at);
    running += value;
    store_vector<Word>(out + at, running - (value & leave_out));
  }
  return running;
}

// In each run of twice `Step` lanes, the second half takes in the last lane of the first.
template <int Step, class V>
WEFT_IN_VECTORS inline V running_sums(const V& values) {
  if constexpr (Step == lanes_of<V>) {
    return values;
  } else {
    const V takes = pick(V{}, ~V{}, [](int k) { return (k & Step) == 0 ? k : k + lanes_of<V>; });
    const V last = pick(values, values, [](int k) { return (k & ~Step) | (Step - 1); });
    return running_sums<2 * Step>(V(values + (last & takes)));
  }
}

template <int MostBytes, class Word>
Word scan_lines(const std::byte* in, std::byte* out, Index bytes, Word start, Word leave_out,
                Streaming streaming) {
  return with_vectors<MostBytes>([=](auto width) WEFT_IN_VECTORS {
    using V = Vector<Word, decltype(width)::value>;
    const Quarters ahead(streaming.ahead != nullptr ? streaming.ahead : in, bytes);
    const V left_out = in_all_lanes<V>(leave_out);
    V running = in_all_lanes<V>(start);
    for (Index line = 0; line < bytes; line += line_bytes) {
      ahead.fetch(line);
#pragma GCC unroll 4
      for (Index at = line; at < line + line_bytes; at += width) {
        const V values = load_vector<V>(in + at), sums = running_sums<1>(values);
        const V results = sums + running - (values & left_out);
        running += pick(sums, sums, [](int /*k*/) { return lanes_of<V> - 1; });
        streaming.past_cache ? stream_pieces(out + at, &results, width) : store_vector(out + at, results);
      }
    }
    if (streaming.past_cache) finish_streaming();
    return Word{running[0]};
  });
}

template <class Word>
Word scan(Words in, std::byte* out, Word running, bool exclusive, Streaming streaming) {
  const auto* const from = static_cast<const std::byte*>(in.data);
  const Index bytes = in.count * Index{sizeof(Word)};
  const Word leave_out = exclusive ? ~Word{0} : 0;
  Index done = 0;
  if (bytes >= 2 * line_bytes) {
    const Index head = bytes_to_next_line(out), whole = (bytes - head) / line_bytes * line_bytes;
    // In place, the lines are in the cache already.
    streaming.past_cache = streaming.past_cache && from != out;
    running = scan_plainly(from, out, head, running, leave_out);
    // Elsewhere memory is the limit, and the widest vectors would gain nothing.
    running = (from == out ? scan_lines<64, Word> : scan_lines<32, Word>)(from + head, out + head, whole,
                                                                          running, leave_out, streaming);
    done = head + whole;
  }
  return scan_plainly(from + done, out + done, bytes - done, running, leave_out);
}

}  // namespace

std::uint64_t sum_words(Words in) { return in.size == 4 ? sum<std::uint32_t>(in) : sum<std::uint64_t>(in); }

bool pack_flags(Words in, std::uint64_t* bits) {
  return in.size == 4 ? to_bits<std::uint32_t>(in, bits) : to_bits<std::uint64_t>(in, bits);
}

std::uint64_t scan_words(Words in, void* out, std::uint64_t start, bool exclusive, Streaming streaming) {
  auto* const to = static_cast<std::byte*>(out);
  return in.size == 4 ? scan(in, to, static_cast<std::uint32_t>(start), exclusive, streaming)
                      : scan(in, to, start, exclusive, streaming);
}

}  // namespace weft::detail
