// Sorts of plain numbers on a GPU, by the vendor's radix sort.
//
// That sorts integers upwards. Any other order, and any other key, is first turned into a code: an unsigned
// integer that rises in weft's order. The vendors' own order of floats would put some NaNs first.
#pragma once

#include <weft/algorithms/sorts/gpu/word_sort.hpp>
#include <weft/algorithms/sorts/sort_records.hpp>

namespace weft::detail {

template <class Key, class Before>
struct KeyCodes {
  using Code = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
  static constexpr bool is_float = std::is_floating_point_v<Key>, descends = std::is_same_v<Before, Greater>;
  // In a stable sort both zeros have one code, and so have all NaNs.
  static constexpr bool has_ties = is_float && !std::is_same_v<Before, TotalOrder>;
  static constexpr int bits = 8 * sizeof(Key);
  static constexpr Code sign = std::is_signed_v<Key> ? Code{1} << (bits - 1) : 0;
  static constexpr Code all = ~Code{0} >> (8 * sizeof(Code) - bits);
  static constexpr Code fraction = (Code{1} << (sizeof(Code) == 4 ? 23 : 52)) - 1,
                        infinity = all - sign - fraction;

  WEFT_INLINE static Code of(Key key) {
    if constexpr (is_float) {
      const Code word = __builtin_bit_cast(Code, key), magnitude = word & ~sign;
      if (!has_ties) return total_order(word);
      const Code rising = total_order(magnitude == 0 ? Code{0} : word);
      return magnitude > infinity ? all : descends ? total_order(Code{infinity}) - rising : rising;
    } else {
      const Code rising = (static_cast<Code>(key) ^ sign) & all;
      return descends ? all - rising : rising;
    }
  }

  // Only without ties.
  WEFT_INLINE static Key key_of(Code code) {
    if constexpr (is_float) {
      const Code flipped = code + fraction;
      return __builtin_bit_cast(Key, static_cast<Code>((flipped & sign) != 0 ? flipped ^ sign : ~flipped));
    } else {
      return static_cast<Key>((descends ? all - code : code) ^ sign);
    }
  }
};

// Writes the keys' codes, and their positions if there is an array for them.
template <class Codes, class Keys, class Positions>
struct Encode {
  Keys keys;
  Array<typename Codes::Code> codes;
  Positions positions;
  WEFT_INLINE void operator()(Index i) const {
    codes(i) = Codes::of(keys(i));
    if constexpr (is_any_array<Positions>) positions(i) = static_cast<typename Positions::value_type>(i);
  }
};

template <class Codes, class Keys>
struct Decode {
  Keys keys;
  Array<typename Codes::Code> codes;
  WEFT_INLINE void operator()(Index i) const { keys(i) = Codes::key_of(codes(i)); }
};

template <class R, class Position>
struct Rearrange {
  R target, source;
  Array<const Position> positions;
  WEFT_INLINE void operator()(Index i) const { target.take(i, source, positions(i)); }
};

inline Operand words_of(NoValues /*none*/) { return {}; }
template <class T, class Layout>
Operand words_of(const Array<T, 1, Layout>& array) {
  return Operand(array);
}

// Whether the vendor's sort can move these values itself.
inline bool are_dense_words(NoValues /*none*/) { return true; }
template <class T, class Layout>
bool are_dense_words(const Array<T, 1, Layout>& array) {
  return is_word<T> && array.stride(0) == 1;
}

// Sorts positions, which have no gaps, by the keys at them.
template <class Codes, class Keys, class Positions>
void sort_positions_by_codes(const char* operation, Device device, const Keys& keys,
                             const Positions& positions) {
  using Code = typename Codes::Code;
  const Array<Code> codes(device, uninitialized, "a sort's codes", keys.size());
  sort_words<Code>({operation, device, keys.size(), Operand(codes), Operand(positions), Codes::bits},
                   HostCode([&] {
                     detail::launch_each(device, operation, keys.size(),
                                         Encode<Codes, Keys, Positions>{keys, codes, positions});
                   }));
}

// For keys without ties, and values that are dense words.
template <class Codes, class Keys, class Values>
void sort_with_values(const char* operation, Device device, const Keys& keys, const Values& values) {
  using Key = typename Keys::value_type;
  using Code = typename Codes::Code;
  const Index count = keys.size();
  const bool in_place = are_dense_words(keys);
  if constexpr (!Codes::is_float && !Codes::descends && is_word<Key>) {
    using Word = std::conditional_t<std::is_signed_v<Key>, std::make_signed_t<Code>, Code>;
    if (in_place)
      return sort_words<Word>({operation, device, count, Operand(keys), words_of(values), Codes::bits},
                              HostCode([] {}));
  }
  const Array<Code> codes = in_place ? Hold(keys).array<Array<Code>>(reinterpret_cast<Code*>(keys.data()),
                                                                     keys.extents(), keys.strides())
                                     : Array<Code>(device, uninitialized, "a sort's codes", count);
  sort_words<Code>({operation, device, count, Operand(codes), words_of(values), Codes::bits}, HostCode([&] {
                     detail::launch_each(device, operation, count,
                                         Encode<Codes, Keys, NoValues>{keys, codes, {}});
                   }));
  detail::launch_each(device, operation, count, Decode<Codes, Keys>{keys, codes});
}

// For all else: sorts the positions, and then fetches the keys and values from them.
template <class Codes, class Position, class R>
void sort_through_positions(const char* operation, Device device, const R& records) {
  const Array<Position> positions(device, uninitialized, "a sort's positions", records.keys.size());
  sort_positions_by_codes<Codes>(operation, device, records.keys, positions);
  const R sorted = records.spare(device);
  detail::launch_each(device, operation, positions.size(),
                      Rearrange<R, Position>{sorted, records, positions});
  records.copy_from(sorted);
}

template <class Keys, class Values, class Before>
  requires(has_gpu_primitives && sorts_by_bits<typename Keys::value_type, Before>)
void sort_records(OnGpu version, const char* operation, const Keys& keys, const Values& values,
                  Before /*before*/) {
  using Codes = KeyCodes<typename Keys::value_type, Before>;
  if constexpr (!Codes::has_ties) {
    if (are_dense_words(values)) return sort_with_values<Codes>(operation, version.device, keys, values);
  }
  if constexpr (Codes::has_ties || !std::is_same_v<Values, NoValues>) {
    const Records<Keys, Values> records{keys, values};
    if (keys.size() <= UINT32_MAX)
      return sort_through_positions<Codes, std::uint32_t>(operation, version.device, records);
    sort_through_positions<Codes, Index>(operation, version.device, records);
  }
}

template <class Keys, class Order, class Before>
  requires(has_gpu_primitives && sorts_by_bits<typename Keys::value_type, Before>)
void sort_positions(OnGpu version, const char* operation, const Keys& keys, const Order& order,
                    const Before& /*before*/) {
  if (keys.empty()) return;
  write_through(operation, order.stride(0) != 1 || sharing(order, keys) != Sharing::none, version.device,
                order, [&](const Order& target) {
                  sort_positions_by_codes<KeyCodes<typename Keys::value_type, Before>>(
                      operation, version.device, keys, target);
                });
}

}  // namespace weft::detail
