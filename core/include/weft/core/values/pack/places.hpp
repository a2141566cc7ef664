// Where the elements of a pack's items lie, and how they move to and from registers.
// The compiler fuses no product with a sum across a branch. So an access holds none that is left at run time,
// or else the same one in a whole pack as in a row's last.
#pragma once

#include "choices.hpp"
#include "interleaved.hpp"

namespace weft::detail::packs {

// Whether some register can hold L lanes of T, or their part, with lanes left out.
template <class T, int L>
inline constexpr bool can_mask =
    Masked<sizeof(T), (sizeof(T) * L < register_bytes ? sizeof(T) * L : register_bytes)>::exists;

template <class T, int L>
WEFT_INLINE Lanes<T, L> read_run(const char* first) {
  if constexpr (Lanes<T, L>::split) {
    return {read_run<T, L / 2>(first), read_run<T, L / 2>(first + sizeof(T) * L / 2)};
  } else {
    return {read_at<typename Lanes<T, L>::Vector>(first)};
  }
}

template <class T, int L>
WEFT_INLINE void write_run(char* first, const Lanes<T, L>& values) {
  if constexpr (Lanes<T, L>::split) {
    write_run(first, values.low);
    write_run(first + sizeof(T) * L / 2, values.high);
  } else {
    write_at(first, values.vector);
  }
}

template <class T, int L>
WEFT_INLINE Lanes<T, L> read_run(const char* first, const Lanes<Signed<sizeof(T)>, L>& mask,
                                 const Lanes<T, L>& others) {
  if constexpr (Lanes<T, L>::split) {
    return {read_run(first, mask.low, others.low),
            read_run(first + sizeof(T) * L / 2, mask.high, others.high)};
  } else {
    using Instructions = Masked<sizeof(T), sizeof(T) * L>;
    using Bits = typename Instructions::Bits;
    const Bits loaded = Instructions::load(first, __builtin_bit_cast(Bits, mask.vector),
                                           __builtin_bit_cast(Bits, others.vector));
    return {__builtin_bit_cast(typename Lanes<T, L>::Vector, loaded)};
  }
}

template <class T, int L>
WEFT_INLINE void write_run(char* first, const Lanes<Signed<sizeof(T)>, L>& mask, const Lanes<T, L>& values) {
  if constexpr (Lanes<T, L>::split) {
    write_run(first, mask.low, values.low);
    write_run(first + sizeof(T) * L / 2, mask.high, values.high);
  } else {
    using Instructions = Masked<sizeof(T), sizeof(T) * L>;
    using Bits = typename Instructions::Bits;
    Instructions::store(first, __builtin_bit_cast(Bits, mask.vector),
                        __builtin_bit_cast(Bits, values.vector));
  }
}

// Each place has `address(LaneNumber)`, and `read<T>` and `write` for the number so many bytes into each
// element.

// The one element of a thread that holds one lane.
struct Single {
  char* element;

  template <class At>
  WEFT_INLINE char* address(At /*lane*/) const {
    return element;
  }
  template <class T>
  WEFT_INLINE Lanes<T, 1> read(std::size_t offset) const {
    return {*reinterpret_cast<const T*>(element + offset)};
  }
  template <class T>
  WEFT_INLINE void write(std::size_t offset, const Lanes<T, 1>& value) const {
    *reinterpret_cast<T*>(element + offset) = value.vector;
  }
};

template <class T, int L, class Place>
WEFT_INLINE Lanes<T, L> read_one_by_one(const Place& place, std::size_t offset) {
  return build<Lanes<T, L>>([&](auto at) WEFT_DETAIL_PART { return read_at<T>(place.address(at) + offset); });
}

template <class T, int L, class Place>
WEFT_INLINE void write_one_by_one(const Place& place, std::size_t offset, const Lanes<T, L>& values) {
  visit_lanes<L>([&](auto at) WEFT_DETAIL_PART {
    write_at(place.address(at) + offset, lane<decltype(at)::value>(values));
  });
}

// Elements at equal distances.
template <int L>
struct SpacedElements {
  char* first;
  Index stride;   // in bytes
  int count;      // of real lanes
  bool adjacent;  // whether the stride is known at compile time to be an element

  template <int At>
  WEFT_INLINE char* address(LaneNumber<At> /*lane*/) const {
    return first + (At < count - 1 ? At : count - 1) * stride;
  }

  WEFT_INLINE bool is_run_of(std::size_t size) const {
    return adjacent && stride == static_cast<Index>(size) && count == L;
  }

  template <class T>
  WEFT_INLINE Lanes<Signed<sizeof(T)>, L> real_lanes() const {
    using Bits = Signed<sizeof(T)>;
    return compare([](const auto& a, const auto& b) WEFT_DETAIL_PART { return a < b; },
                   lane_numbers<Bits, L>(L), broadcast<Bits, L>(static_cast<Bits>(count)));
  }

  template <class T>
  WEFT_INLINE Lanes<T, L> read(std::size_t offset) const {
    if (adjacent && stride == sizeof(T)) {
      if (count == L) return read_run<T, L>(first + offset);
      if constexpr (can_mask<T, L>) {
        return read_run(first + offset, real_lanes<T>(),
                        broadcast<T, L>(read_at<T>(first + (count - 1) * stride + offset)));
      }
    }
    return read_one_by_one<T, L>(*this, offset);
  }

  template <class T>
  WEFT_INLINE void write(std::size_t offset, const Lanes<T, L>& values) const {
    if (adjacent && stride == sizeof(T)) {
      if (count == L) return write_run(first + offset, values);
      if constexpr (can_mask<T, L>) return write_run(first + offset, real_lanes<T>(), values);
    }
    write_one_by_one(*this, offset, values);
  }
};

// The place of `count` elements that lie `stride` apart.
template <int L, class T>
WEFT_INLINE auto line_at(T* first, [[maybe_unused]] int count = L, [[maybe_unused]] bool adjacent = true,
                         [[maybe_unused]] Index stride = 1) {
  if constexpr (L == 1) {
    return Single{reinterpret_cast<char*>(first)};
  } else {
    return SpacedElements<L>{reinterpret_cast<char*>(first), stride * Index{sizeof(T)}, count, adjacent};
  }
}

// Elements anywhere. Where two lanes name one, the later lane's value stays.
template <class I, int L>
struct Scattered {
  char* base;
  Index stride;  // in bytes
  Lanes<I, L> indices;
  bool adjacent;  // whether the stride is known at compile time to be an element

  // Whether the indices rise by one, as a mesh's often do. It takes them one by one, as the other way of
  // reading does. A test in vectors would make that way half as slow again.
  WEFT_INLINE bool is_run() const {
    const auto first = static_cast<std::uint64_t>(lane<0>(indices));
    if (L > 4 && hidden_number(static_cast<std::uint64_t>(lane<L - 1>(indices)) - first) != L - 1)
      return false;
    std::uint64_t strays = 0;
    visit_lanes<L>([&](auto at) WEFT_DETAIL_PART {
      constexpr int step = decltype(at)::value;
      strays |= (static_cast<std::uint64_t>(lane<step>(indices)) - step) ^ first;
    });
    return hidden_number(strays) == 0;
  }
  WEFT_INLINE SpacedElements<L> run(Index size) const { return {address(LaneNumber<0>{}), size, L, true}; }

  template <int At>
  WEFT_INLINE char* address(LaneNumber<At> /*lane*/) const {
    return base + static_cast<Index>(lane<At>(indices)) * stride;
  }
  template <class T>
  WEFT_INLINE Lanes<T, L> read(std::size_t offset) const {
    return read_one_by_one<T, L>(*this, offset);
  }
  template <class T>
  WEFT_INLINE void write(std::size_t offset, const Lanes<T, L>& values) const {
    write_one_by_one(*this, offset, values);
  }
};

template <class Place>
concept MayBeRun = requires(const Place& place) { place.is_run(); };

// What an array may hold for packs to use it.
template <class T>
inline constexpr bool is_packable = std::is_arithmetic_v<T>;
template <class T, int K>
inline constexpr bool is_packable<Vec<T, K>> = is_packable<T>;
template <class T>
inline constexpr bool is_packable<Complex<T>> = true;

// How many numbers an element has, if runs of them are best moved by shuffles. Otherwise 0.
template <class T, int N, class Place>
WEFT_INLINE constexpr int interleaved_parts() {
  if constexpr (can_shuffle && std::is_same_v<Place, SpacedElements<N>> && !std::is_arithmetic_v<T>) {
    using Part = typename T::value_type;
    constexpr int parts = sizeof(T) / sizeof(Part);
    return std::is_arithmetic_v<Part> && sizeof(Part) >= 4 && parts >= 2 && parts <= 4 ? parts : 0;
  } else {
    return 0;
  }
}

template <class T, int N, int... Parts>
WEFT_INLINE Packed<T, N> read_run_of(const char* first, std::integer_sequence<int, Parts...> parts) {
  using Part = typename T::value_type;
  return {Pack<Part, N>(as_loaded(read_interleaved<Parts, Part, N>(first, parts)))...};
}

template <class Values, int... Parts>
WEFT_INLINE void write_run_of(char* first, const Values& values, std::integer_sequence<int, Parts...> parts) {
  if constexpr (is_vec<Values>) {
    write_interleaved(first, parts, as_stored(values[Parts].weft_lanes)...);
  } else {
    write_interleaved(first, parts, as_stored(values.real().weft_lanes), as_stored(values.imag().weft_lanes));
  }
}

// Whether a run of such elements moves faster than its elements one by one.
template <class T, int N>
inline constexpr bool moves_as_run = N > 2 && (std::is_arithmetic_v<T> ||
                                               interleaved_parts<T, N, SpacedElements<N>>() != 0);

template <class T, int N, class Place>
WEFT_INLINE Packed<T, N> read_elements(const Place& place, std::size_t offset = 0) {
  if constexpr (constexpr int parts = interleaved_parts<T, N, Place>(); parts != 0) {
    if (place.is_run_of(sizeof(T)))
      return read_run_of<T, N>(place.first, std::make_integer_sequence<int, parts>{});
  }
  if constexpr (is_vec<T>) {
    using Part = typename T::value_type;
    Packed<T, N> result;
    WEFT_UNROLL
    for (int k = 0; k < parts_in<T>; ++k)
      result[k] = read_elements<Part, N>(place, offset + static_cast<std::size_t>(k) * sizeof(Part));
    return result;
  } else if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    return {read_elements<Part, N>(place, offset), read_elements<Part, N>(place, offset + sizeof(Part))};
  } else if constexpr (std::is_same_v<T, bool>) {
    return read_elements<unsigned char, N>(place, offset) != static_cast<unsigned char>(0);
  } else {
    return Pack<T, N>(as_loaded(place.template read<T>(offset)));
  }
}

template <class T, int N, class Place>
WEFT_INLINE void write_elements(const Place& place, const Packed<T, N>& values, std::size_t offset = 0) {
  if constexpr (constexpr int parts = interleaved_parts<T, N, Place>(); parts != 0) {
    if (place.is_run_of(sizeof(T)))
      return write_run_of(place.first, values, std::make_integer_sequence<int, parts>{});
  }
  if constexpr (is_vec<T>) {
    using Part = typename T::value_type;
    WEFT_UNROLL
    for (int k = 0; k < parts_in<T>; ++k)
      write_elements<Part, N>(place, values[k], offset + static_cast<std::size_t>(k) * sizeof(Part));
  } else if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    write_elements<Part, N>(place, values.real(), offset);
    write_elements<Part, N>(place, values.imag(), offset + sizeof(Part));
  } else if constexpr (std::is_same_v<T, bool>) {
    write_elements<unsigned char, N>(place, values, offset);
  } else {
    note_pack(PackEvent::read, &values);
    place.write(offset, as_stored(values.weft_lanes));
  }
}

// `read_elements` for an array's whole elements, which are read as one run if their indices turn out to be
// one.
template <class T, int N, class Place>
WEFT_INLINE Packed<T, N> read_whole_elements(const Place& place) {
  if constexpr (MayBeRun<Place> && moves_as_run<T, N>) {
    if (__builtin_expect(place.adjacent && place.is_run(), 1))
      return read_elements<T, N>(place.run(sizeof(T)));
  }
  return read_elements<T, N>(place);
}

}  // namespace weft::detail::packs
