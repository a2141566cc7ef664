// What the key sort moves. In the caller's arrays, its columns, keys and values lie apart. Everywhere else a
// key and its value lie together as a record, so that one cache line serves both.
#pragma once

#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/sorts/host/key_sort.hpp>
#include <weft/algorithms/sorts/order.hpp>

#include "../../layer/host/cache_lines.hpp"

namespace weft::detail::cpu {

// How many keys are staged at a time for the loops that vectorise.
inline constexpr Index key_batch = 256;

// A record's place within a base case.
using Slot = std::uint16_t;

template <class T>
T load(const std::byte* from) {
  T value;
  copy_bytes(&value, from, sizeof value);
  return value;
}

inline void copy_element(std::byte* to, const std::byte* from, Index size) {
  switch (size) {
    case 0:
      return;
    case 1:
      return copy_bytes(to, from, 1);
    case 2:
      return copy_bytes(to, from, 2);
    case 4:
      return copy_bytes(to, from, 4);
    case 8:
      return copy_bytes(to, from, 8);
    default:
      return copy_bytes(to, from, size);
  }
}

template <Index Key, Index Value>
struct FixedFormat {
  static constexpr Index key = Key, value = Value;
};

struct AnyFormat {
  Index key, value;
};

struct Columns : KeySort {
  Index record_size() const { return keys.size + values.size; }
  bool has_dense_keys() const { return !positions && keys.step == keys.size; }

  // Calls body(format), with sizes that are constants in the common cases.
  template <class Body>
  void with_format(const Body& body) const {
    if (keys.size == 4 && values.size == 0) return body(FixedFormat<4, 0>{});
    if (keys.size == 4 && values.size == 4) return body(FixedFormat<4, 4>{});
    if (keys.size == 4 && values.size == 8) return body(FixedFormat<4, 8>{});
    if (keys.size == 8 && values.size == 0) return body(FixedFormat<8, 0>{});
    if (keys.size == 8 && values.size == 4) return body(FixedFormat<8, 4>{});
    if (keys.size == 8 && values.size == 8) return body(FixedFormat<8, 8>{});
    body(AnyFormat{keys.size, values.size});
  }

  std::byte* value(Index i) const { return values.data + i * values.step; }
  // Keys that are only read are found through the positions that have been sorted so far.
  std::byte* key(Index i) const { return keys.data + (positions ? load<Index>(value(i)) : i) * keys.step; }

  // A batch of keys without gaps, in `staging` if need be.
  const std::byte* dense_keys(Index first, Index length, std::byte* staging) const {
    if (has_dense_keys()) return key(first);
    const Columns columns = *this;
    for (Index k = 0; k < length; ++k)
      copy_element(staging + k * columns.keys.size, columns.key(first + k), columns.keys.size);
    return staging;
  }

  void pack(Index first, Index length, std::byte* records) const {
    with_format([this, first, length, records](auto format) {
      const Columns columns = *this;
      for (Index k = 0; k < length; ++k) {
        std::byte* const record = records + k * (format.key + format.value);
        copy_element(record, columns.key(first + k), format.key);
        copy_element(record + format.key, columns.value(first + k), format.value);
      }
    });
  }

  // Brings records back, in the order given or without one as they lie.
  void unpack(const std::byte* records, const Slot* order, Index first, Index length) const {
    if (order == nullptr && values.size == 0 && has_dense_keys())
      return copy_bytes(key(first), records, length * keys.size);
    with_format([&](auto format) { unpack_as(format, *this, records, order, first, length); });
  }

  // Swaps so many records from `front` on with as many from `back` downwards.
  void exchange(Index front, Index back, Index length) const {
    if (!positions) exchange_in(keys, front, back, length);
    exchange_in(values, front, back, length);
  }

 private:
  template <class Format>
  [[gnu::noinline]] static void unpack_as(Format format, const KeySort& columns, const std::byte* records,
                                          const Slot* order, Index first, Index length) {
    const Index key_step = columns.positions ? 0 : columns.keys.step, value_step = columns.values.step;
    std::byte discarded[8];
    std::byte* to_key = columns.positions ? discarded : columns.keys.data + first * key_step;
    std::byte* to_value = columns.values.data + first * value_step;
    for (Index k = 0; k < length; ++k, to_key += key_step, to_value += value_step) {
      const std::byte* const record =
          records + (order != nullptr ? order[k] : k) * (format.key + format.value);
      constexpr Index lead = 64;
      if (k % 8 == 0 && k + lead < length) {
        claimed(to_key + lead * key_step);
        claimed(to_value + lead * value_step);
      }
      copy_element(to_key, record, format.key);
      copy_element(to_value, record + format.key, format.value);
    }
  }

  static void exchange_in(Column column, Index front, Index back, Index length) {
    const auto swap_all = [=](Index size, Index step) __attribute__((always_inline)) {
      std::byte* __restrict const a = column.data + front * step;
      std::byte* __restrict const b = column.data + back * step;
      for (Index k = 0; k < length; ++k) {
        for (Index done = 0; done < size; done += 8) {
          const Index part = size - done < 8 ? size - done : 8;
          std::byte kept[8];
          copy_element(kept, a + k * step + done, part);
          copy_element(a + k * step + done, b - k * step + done, part);
          copy_element(b - k * step + done, kept, part);
        }
      }
    };
    if (column.step == 4 && column.size == 4) return swap_all(4, 4);
    if (column.step == 8 && column.size == 8) return swap_all(8, 8);
    if (column.size > 0) swap_all(column.size, column.step);
  }
};

}  // namespace weft::detail::cpu
