// Keys as codes: unsigned integers that rise in the order of the sort. Keys of up to 4 bytes have 32-bit
// codes.
#pragma once

#include <bit>

#include "../../layer/host/vectors.hpp"
#include "records.hpp"

namespace weft::detail::cpu {

template <class Code>
int bits_in(Code value) {
  return static_cast<int>(std::bit_width(value));
}

template <class Code>
struct CodeRange {
  Code low = ~Code{0};
  Code high = 0;

  void include(const Code* codes, Index count) {
    vectorised([=, this] {
      Code least = low, most = high;
      for (Index k = 0; k < count; ++k) {
        least = codes[k] < least ? codes[k] : least;
        most = codes[k] > most ? codes[k] : most;
      }
      *this = {least, most};
    });
  }
};

template <class Code>
class Coder {
  static constexpr Code sign = ~(~Code{0} >> 1);
  static constexpr Code fraction = (Code{1} << (sizeof(Code) == 4 ? 23 : 52)) - 1;
  static constexpr Code infinity = ~sign & ~fraction;

 public:
  explicit Coder(const KeySort& sort)
      : size_(sort.keys.size),
        floating_(sort.kind == KeyKind::floating),
        stable_(sort.stable),
        flip_((sort.descending ? ~Code{0} : 0) ^
              (sort.kind == KeyKind::signed_integer ? Code{1} << (8 * size_ - 1) : 0)) {}

  // Whether equal codes mean equal bits, and `decode` can bring the keys back.
  bool is_reversible() const { return size_ == sizeof(Code) && !(floating_ && stable_); }

  [[gnu::noinline]] void encode(const std::byte* keys, Index count, Code* codes) const {
    const Code flip = flip_;
    if (floating_ && stable_) {
      each<Code>(keys, count, codes, [flip](Code bits) {
        const Code size = bits & ~sign;
        return size > infinity ? ~Code{0} : ((bits ^ flip) & sign) != 0 ? sign - size : sign + size;
      });
    } else if (floating_) {
      each<Code>(keys, count, codes, [](Code bits) { return total_order(bits); });
    } else if (sizeof(Code) == 8 || size_ == 4) {
      each<Code>(keys, count, codes, [flip](Code bits) { return bits ^ flip; });
    } else if (size_ == 2) {
      each<std::uint16_t>(keys, count, codes, [flip](Code bits) { return bits ^ flip; });
    } else {
      each<std::uint8_t>(keys, count, codes, [flip](Code bits) { return bits ^ flip; });
    }
  }

  Code encode(const std::byte* key) const {
    Code code;
    encode(key, 1, &code);
    return code;
  }

  void decode_in_place(std::byte* codes, Index count) const {
    if (!floating_ && flip_ == 0) return;
    const Code flip = flip_, shift = floating_ ? fraction : 0, negative = floating_ ? ~sign : 0;
    const Code always = floating_ ? sign : flip;
    for (Index k = 0; k < count; ++k) {
      Code bits = load<Code>(codes + k * Index{sizeof(Code)}) + shift;
      bits ^= always ^ ((bits & sign) == 0 ? negative : 0);
      copy_bytes(codes + k * Index{sizeof(Code)}, &bits, sizeof bits);
    }
  }

 private:
  template <class Key, class Encode>
  static void each(const std::byte* keys, Index count, Code* codes, Encode encode) {
    vectorised([=] {
      for (Index k = 0; k < count; ++k) codes[k] = encode(load<Key>(keys + k * Index{sizeof(Key)}));
    });
  }

  Index size_;
  bool floating_;
  bool stable_;
  Code flip_;
};

}  // namespace weft::detail::cpu
