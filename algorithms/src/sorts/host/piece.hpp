// Dealing one piece of the input into buckets, in one pass and without counting first.
//
// Each bucket collects records in a small block in the cache. A full block is appended to the piece's share
// of the spare memory, and the unfinished ones follow at the end, which fills that share exactly. The share
// may be the piece itself, since no more has gone out than has been read.
#pragma once

#include <vector>

#include "buckets.hpp"

namespace weft::detail::cpu {

class Piece {
 public:
  // `blocks` has room for `block` records, a power of two, for each bucket.
  template <class Code>
  void deal(const Columns& columns, const BucketRule<Code>& rule, Index first, Index count, std::byte* spare,
            std::byte* blocks, Index block) {
    const auto buckets = static_cast<std::size_t>(rule.count());
    spare_ = spare;
    record_size_ = columns.record_size();
    block_ = block;
    std::vector<Bucket> owners(static_cast<std::size_t>(count / block));
    starts_.assign(buckets + 1, {});
    blocks_.reserve(owners.size());
    Dealer dealer{blocks, static_cast<std::uint32_t>(block), spare, owners.data(), false, {}};
    dealer.past_cache = spare != columns.key(first) && outgrows_cache(columns.count * record_size_) &&
                        bytes_to_next_line(spare) == 0 && block * record_size_ % line_bytes == 0;
    for (std::uint32_t bucket = 0; bucket < buckets; ++bucket) dealer.ends[bucket] = bucket * dealer.block;

    const Coder<Code> coder(columns);
    alignas(line_bytes) std::byte staging[key_batch * sizeof(Code)];
    alignas(line_bytes) Code codes[key_batch];
    alignas(line_bytes) Bucket chosen[key_batch];
    for (Index at = first; at < first + count; at += key_batch) {
      const Index length = std::min(key_batch, first + count - at);
      const std::byte* const keys = columns.dense_keys(at, length, staging);
      coder.encode(keys, length, codes);
      rule.apply(keys, codes, length, chosen);
      columns.with_format([&](auto format) {
        dealer.deal(format, keys, columns.value(at), columns.values.step, chosen, length);
      });
    }
    finish_streaming();
    owners.resize(static_cast<std::size_t>(dealer.owner - owners.data()));
    list_blocks(owners, buckets);

    for (std::uint32_t bucket = 0; bucket < buckets; ++bucket) {
      const std::uint32_t left = dealer.ends[bucket] - bucket * dealer.block;
      copy_bytes(dealer.out + starts_[bucket].rest * record_size_, blocks + bucket * block * record_size_,
                 left * record_size_);
      starts_[bucket + 1].rest = starts_[bucket].rest + left;
    }
    rests_ = dealer.out;
  }

  const std::byte* rest_of(Index bucket) const { return rests_ + starts_.data()[bucket].rest * record_size_; }
  Index rest_bytes() const { return starts_.back().rest * record_size_; }

  // Takes the records of unfinished blocks out of the piece's share.
  void move_rests(std::byte* to) {
    copy_bytes(to, rests_, rest_bytes());
    rests_ = to;
  }

  Index size_of(Index bucket) const {
    const Start* const start = starts_.data() + bucket;
    return (start[1].block - start[0].block) * block_ + (start[1].rest - start[0].rest);
  }

  // Calls take(records, count) for all of a bucket's records, in their first order. With a lead, it fetches
  // so many blocks ahead.
  template <class Take>
  void visit(Index bucket, std::uint32_t lead, const Take& take) const {
    const Start* const start = starts_.data() + bucket;
    const Index bytes = block_ * record_size_;
    const auto fetch = [&](const std::byte* from, Index size) {
      for (Index at = 0; lead > 0 && at < size; at += line_bytes) fetch_line(from + at);
    };
    const std::byte* const rest = rest_of(bucket);
    const Index left = start[1].rest - start[0].rest;
    fetch(rest, left * record_size_);
    for (std::uint32_t k = start[0].block; k < start[1].block + lead; ++k) {
      if (k < start[1].block) fetch(spare_ + blocks_[k] * bytes, bytes);
      if (k >= start[0].block + lead) take(spare_ + blocks_[k - lead] * bytes, block_);
    }
    take(rest, left);
  }

 private:
  struct Dealer {
    std::byte* blocks;
    std::uint32_t block;
    std::byte* out;
    Bucket* owner;  // of the next block that goes out
    bool past_cache;
    std::uint32_t ends[most_buckets];

    template <class Format>
    [[gnu::noinline]] void deal(Format format, const std::byte* keys, const std::byte* values,
                                Index value_step, const Bucket* chosen, Index count) {
      const Index size = format.key + format.value;
      std::byte* const cells = blocks;
      const std::uint32_t last = block - 1;
      const auto place = [&](Index k) __attribute__((always_inline)) {
        const Bucket bucket = chosen[k];
        const std::uint32_t cell = ends[bucket];
        ends[bucket] = cell + 1;
        std::byte* const record = claimed(cells + cell * size);
        copy_element(record, keys + k * format.key, format.key);
        copy_element(record + format.key, values + k * value_step, format.value);
        if (__builtin_expect(((cell + 1) & last) == 0, 0)) send(bucket, size);
      };
      Index k = 0;
      for (; k + 8 <= count; k += 8) {
        fetch_line(keys + (k + 2 * key_batch) * format.key);
        if (format.value != 0) fetch_line(values + (k + 2 * key_batch) * value_step);
#pragma GCC unroll 8
        for (Index j = 0; j < 8; ++j) place(k + j);
      }
      for (; k < count; ++k) place(k);
    }

    [[gnu::noinline]] void send(Bucket bucket, Index size) {
      ends[bucket] -= block;
      const std::byte* const from = blocks + ends[bucket] * size;
      past_cache ? stream_lines(out, from, block * size / line_bytes) : copy_bytes(out, from, block * size);
      out += block * size;
      *owner++ = bucket;
    }
  };

  void list_blocks(const std::vector<Bucket>& owners, std::size_t buckets) {
    blocks_.resize(owners.size());
    for (const Bucket bucket : owners) ++starts_[bucket].block;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket)
      starts_[bucket + 1].block += starts_[bucket].block;
    for (std::size_t k = owners.size(); k-- > 0;)
      blocks_[--starts_[owners[k]].block] = static_cast<std::uint32_t>(k);
  }

  // Where a bucket begins in `blocks_`, and among the records of unfinished blocks.
  struct Start {
    std::uint32_t block;
    std::uint32_t rest;
  };

  const std::byte* spare_ = nullptr;
  const std::byte* rests_ = nullptr;
  Index record_size_ = 0;
  Index block_ = 0;
  std::vector<Start> starts_;
  std::vector<std::uint32_t> blocks_;  // by bucket
};

}  // namespace weft::detail::cpu
