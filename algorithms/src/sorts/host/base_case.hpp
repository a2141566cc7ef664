// Sorting a base case: as many records as one thread's cache holds. Sorting networks or vqsort do it where
// they can, and counting passes otherwise. Of a record only its 16-bit slot moves until the order is known.
#pragma once

#include <algorithm>
#include <utility>

#include "network.hpp"
#include "quick.hpp"

namespace weft::detail::cpu {

template <class Code>
class BaseCase {
 public:
  static constexpr Index most_records = 65536 - 64;

  // The capacity is a multiple of 64.
  static Index bytes_for(const Columns& columns, Index capacity) {
    const Index list = (lines_for(columns, capacity) * Index{sizeof(void*)} + 127) / 128 * 128;
    return capacity * (columns.record_size() + Index{sizeof(Code) + sizeof(Slot)} + working_bytes) + list;
  }

  BaseCase(const Columns& columns, std::byte* memory, Index capacity)
      : columns_(columns),
        coder_(columns),
        capacity_(capacity),
        records_(memory),
        codes_(reinterpret_cast<Code*>(records_ + capacity * columns.record_size())),
        items_(reinterpret_cast<std::uint32_t*>(codes_ + capacity)),
        order_(reinterpret_cast<Slot*>(
            records_ + capacity * (columns.record_size() + Index{sizeof(Code)} + working_bytes))),
        lines_(reinterpret_cast<const std::byte**>(order_ + capacity)),
        keeps_codes_only_(columns.values.size == 0 && coder_.is_reversible()) {
    const auto* const end = reinterpret_cast<const std::byte*>(lines_ + lines_for(columns, capacity));
    assert_fits("a sort's bucket", end - memory, bytes_for(columns, capacity));
    assert_fits("a sort's slots", capacity, most_records);
  }

  // Names memory to be fetched in the course of `finish`.
  void expect(const std::byte* first, Index bytes) {
    const Index count =
        std::min((bytes + line_bytes - 1) / line_bytes, lines_for(columns_, capacity_) - line_count_);
    const std::byte** const list = lines_ + line_count_;
    for (Index line = 0; line < count; ++line) list[line] = first + line * line_bytes;
    line_count_ += count;
  }

  // Adds records in the order that ties are to keep.
  void add(const std::byte* records, Index count) {
    assert_fits("a sort's records", count_ + count, capacity_);
    if (!keeps_codes_only_)
      copy_bytes(records_ + count_ * columns_.record_size(), records, count * columns_.record_size());
    note(records, count);
  }

  void add_from_columns(Index first, Index count) {
    if (columns_.values.size == 0 && columns_.has_dense_keys()) return add(columns_.key(first), count);
    assert_fits("a sort's records", count, capacity_);
    columns_.pack(first, count, records_);
    note(records_, count);
  }

  // Writes them back in order, from `first` on.
  void finish(Index first) {
    CodeRange<Code> range;
    range.include(codes_, count_);
    if (finish_codes_alone(first, range)) return;
    if (keeps_codes_only_) {
      copy_bytes(records_, codes_, count_ * columns_.keys.size);
      coder_.decode_in_place(records_, count_);
    }
    if (range.low >= range.high) return columns_.unpack(records_, nullptr, first, count_);
    for (const Column& column : {columns_.keys, columns_.values}) {
      if (line_count_ > 0 && column.step == column.size)
        expect(column.data + first * column.size, count_ * column.size);
    }
    ahead_ = {lines_, lines_ + line_count_};
    rank<true>(order_, count_, range);
    columns_.unpack(records_, order_, first, count_);
  }

 private:
  static constexpr Index working_bytes =
      10;  // for each record of the capacity: the items, or the networks' bins
  static constexpr int most_digit_bits = 12;
  static constexpr Index most_to_insert = 20, least_for_quick_sort = 128;

  // Enough for the next base case's records, and for this one's place in the columns.
  static Index lines_for(const Columns& columns, Index capacity) {
    return capacity * columns.record_size() / line_bytes;
  }

  // Calls step(k) for each k below `count`.
  template <class Step>
  [[gnu::always_inline]] void fetching(Index count, const Step& step) {
    Lookahead ahead = ahead_;
    Index k = 0;
    for (; k + 8 <= count; k += 8) {
      ahead.fetch();
#pragma GCC unroll 8
      for (Index j = 0; j < 8; ++j) step(k + j);
    }
    for (; k < count; ++k) step(k);
    ahead_ = ahead;
  }

  void note(const std::byte* records, Index count) {
    Code* const codes = codes_ + count_;
    count_ += count;
    if (columns_.values.size == 0) return coder_.encode(records, count, codes);
    columns_.with_format([&](auto format) {
      alignas(line_bytes) std::byte keys[key_batch * sizeof(Code)];
      const Index size = format.key + format.value;
      for (Index done = 0; done < count; done += key_batch) {
        const Index length = std::min(key_batch, count - done);
        for (Index k = 0; k < length; ++k)
          copy_element(keys + k * format.key, records + (done + k) * size, format.key);
        coder_.encode(keys, length, codes + done);
      }
    });
  }

  NetworkMemory network_memory() const {
    return {reinterpret_cast<std::byte*>(items_), capacity_ * working_bytes, {lines_, lines_ + line_count_}};
  }

  bool finish_codes_alone([[maybe_unused]] Index first, [[maybe_unused]] CodeRange<Code> range) {
    if constexpr (sizeof(Code) == 4) {
      if (!keeps_codes_only_) return false;
      std::byte* const out = columns_.has_dense_keys() ? columns_.key(first) : records_;
      if (!sort_by_networks(codes_, count_, range, out, network_memory())) {
        if (count_ < least_for_quick_sort || !leaves_suit_quick_sort(sizeof(Code))) return false;
        quick_sort(codes_, count_, sizeof(Code));
        copy_bytes(out, codes_, count_ * Index{sizeof(Code)});
      }
      coder_.decode_in_place(out, count_);
      if (out == records_) columns_.unpack(records_, nullptr, first, count_);
    }
    return sizeof(Code) == 4;
  }

  // Sorts slots stably by their codes: those in `slots`, or if `Fresh` the first `count`.
  template <bool Fresh>
  void rank(Slot* slots, Index count, CodeRange<Code> range) {
    if (count <= most_to_insert) {
      for (Index k = 0; Fresh && k < count; ++k) slots[k] = static_cast<Slot>(k);
      return insert(slots, count);
    }
    // All the bits if two digits of a size that suits the count hold them; else enough to leave few ties.
    const int bits = bits_in(range.high - range.low), scale = bits_in(static_cast<Code>(count));
    const int widest = std::min(most_digit_bits, scale);
    const int used = bits <= 2 * std::min(widest, scale - 2) ? bits : std::min(bits, scale + 5);
    assert_fits("a sort's digits", used - used / 2, most_digit_bits);
    int shift = bits - used;
    if (Fresh && used <= widest) {
      rank_by_one_digit(slots, count, range.low, shift, used);
    } else if (const auto left_out =
                   Fresh ? rank_by_networks(codes_, count, range, slots, network_memory()) : std::nullopt) {
      shift = *left_out;
    } else {
      rank_by_two_digits<Fresh>(slots, count, range.low, shift, used / 2, used - used / 2);
    }
    if (shift > 0) settle_ties(slots, count, range.low, shift);
  }

  static void counts_to_starts(Slot* counts, int bits) {
    Slot start = 0;
    for (int digit = 0; digit < 1 << bits; ++digit)
      start = static_cast<Slot>(start + std::exchange(counts[digit], start));
  }

  [[gnu::noinline]] void rank_by_one_digit(Slot* slots, Index count, Code low, int shift, int bits) {
    const Code* const codes = codes_;
    Slot next[1 << most_digit_bits];
    std::fill_n(next, 1 << bits, Slot{0});
    fetching(count, [&](Index k) { ++next[(codes[k] - low) >> shift]; });
    counts_to_starts(next, bits);
    fetching(count,
             [&](Index k) { *claimed(slots + next[(codes[k] - low) >> shift]++) = static_cast<Slot>(k); });
  }

  // The minor digit first. Between the passes an item is a slot with its major digit.
  template <bool Fresh>
  [[gnu::noinline]] void rank_by_two_digits(Slot* slots, Index count, Code low, int shift, int minor_bits,
                                            int major_bits) {
    const Code* const codes = codes_;
    std::uint32_t* const items = items_;
    const std::uint32_t mask = (1U << minor_bits) - 1;
    const auto slot = [&](Index k) { return Fresh ? static_cast<std::uint32_t>(k) : slots[k]; };
    const auto digits = [&](Index k) {
      return static_cast<std::uint32_t>((codes[Fresh ? k : slots[k]] - low) >> shift);
    };
    Slot minor[1 << most_digit_bits], major[1 << most_digit_bits];
    std::fill_n(minor, 1 << minor_bits, Slot{0});
    std::fill_n(major, 1 << major_bits, Slot{0});
    fetching(count, [&](Index k) {
      const std::uint32_t both = digits(k);
      ++minor[both & mask];
      ++major[both >> minor_bits];
    });
    counts_to_starts(minor, minor_bits);
    counts_to_starts(major, major_bits);
    fetching(count, [&](Index k) {
      const std::uint32_t both = digits(k);
      *claimed(items + minor[both & mask]++) = both >> minor_bits << 16 | slot(k);
    });
    fetching(count,
             [&](Index k) { *claimed(slots + major[items[k] >> 16]++) = static_cast<Slot>(items[k]); });
  }

  // Wherever two neighbours are out of order, sorts all that share their leading bits.
  void settle_ties(Slot* slots, Index count, Code low, int shift) {
    const Code* const codes = codes_;
    const auto leading = [&](Index k) { return (codes[slots[k]] - low) >> shift; };
    for (Index k = 1; k < count; ++k) {
      if (codes[slots[k]] >= codes[slots[k - 1]]) continue;
      Index begin = k - 1, end = k + 1;
      while (begin > 0 && leading(begin - 1) == leading(k)) --begin;
      while (end < count && leading(end) == leading(k)) ++end;
      CodeRange<Code> range;
      for (Index at = begin; at < end && end - begin > most_to_insert; ++at)
        range.include(codes + slots[at], 1);
      rank<false>(slots + begin, end - begin, range);
      k = end;
    }
  }

  void insert(Slot* slots, Index count) const {
    for (Index next = 1; next < count; ++next) {
      const Slot slot = slots[next];
      Index at = next;
      for (; at > 0 && codes_[slot] < codes_[slots[at - 1]]; --at) slots[at] = slots[at - 1];
      slots[at] = slot;
    }
  }

  const Columns& columns_;
  Coder<Code> coder_;
  Index capacity_;
  Index count_ = 0;
  std::byte* records_;
  Code* codes_;
  std::uint32_t* items_;
  Slot* order_;
  const std::byte** lines_;
  Index line_count_ = 0;
  Lookahead ahead_;
  bool keeps_codes_only_;
};

}  // namespace weft::detail::cpu
