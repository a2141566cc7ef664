// The one kernel of the driver's own.
#include "../entries.hpp"
#include "../runtime/launch.hpp"

namespace weft::detail::gpu {

struct alignas(16) WidestWord {
  std::uint64_t halves[2];
};

template <int Rank>
struct CopyElement {
  std::byte* to;
  const std::byte* from;
  Extents<Rank> to_strides;
  Extents<Rank> from_strides;
  std::size_t element_size;
  unsigned word_size;

  template <class Word>
  WEFT_INLINE void move(std::byte* target, const std::byte* source) const {
    WEFT_KEEP_ROLLED
    for (std::size_t at = 0; at < element_size; at += sizeof(Word)) {
      *reinterpret_cast<Word*>(target + at) = *reinterpret_cast<const Word*>(source + at);
    }
  }

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    const Index at[] = {indices...};
    std::byte* target = to;
    const std::byte* source = from;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      target += at[axis] * to_strides[axis];
      source += at[axis] * from_strides[axis];
    }
    if (word_size == sizeof(WidestWord)) {
      move<WidestWord>(target, source);
    } else if (word_size == 8) {
      move<std::uint64_t>(target, source);
    } else if (word_size == 4) {
      move<std::uint32_t>(target, source);
    } else if (word_size == 2) {
      move<std::uint16_t>(target, source);
    } else {
      move<std::uint8_t>(target, source);
    }
  }
};

namespace {

// The widest word, up to 16 bytes, to which every element is aligned.
unsigned word_size_of(const StridedCopy& copy) {
  std::uintptr_t bits = sizeof(WidestWord) | copy.element_size | reinterpret_cast<std::uintptr_t>(copy.to) |
                        reinterpret_cast<std::uintptr_t>(copy.from);
  for (int axis = 0; axis < copy.rank; ++axis) {
    bits |= static_cast<std::uintptr_t>(copy.to_strides[axis] | copy.from_strides[axis]);
  }
  return static_cast<unsigned>(bits & -bits);
}

// Joins neighbours within rows that have no gaps, as far as they then make aligned words.
StridedCopy in_wide_elements(StridedCopy copy) {
  const int last = copy.rank - 1;
  for (;;) {
    const auto size = static_cast<Index>(copy.element_size);
    if (copy.to_strides[last] != size || copy.from_strides[last] != size || copy.extents[last] % 2 != 0)
      return copy;
    StridedCopy joined = copy;
    joined.element_size *= 2;
    joined.to_strides[last] = joined.from_strides[last] = 2 * size;
    joined.extents[last] /= 2;
    if (word_size_of(joined) != joined.element_size) return copy;
    copy = joined;
  }
}

template <int Rank>
void start_at_rank(Stream stream, const StridedCopy& copy) {
  CopyElement<Rank> body{copy.to, copy.from, {}, {}, copy.element_size, word_size_of(copy)};
  Box<Rank> box{};
  for (int axis = 0; axis < Rank; ++axis) {
    const int given = axis - (Rank - copy.rank);
    box.extent[axis] = given < 0 ? 1 : copy.extents[given];
    body.to_strides[axis] = given < 0 ? 0 : copy.to_strides[given];
    body.from_strides[axis] = given < 0 ? 0 : copy.from_strides[given];
  }
  start(stream, {"strided copy", SourceLine()}, {}, item_grid(box, body));
}

}  // namespace

void start_strided_copy(Stream stream, const StridedCopy& copy) {
  if (copy.rank <= 2) {
    start_at_rank<2>(stream, in_wide_elements(copy));
  } else {
    start_at_rank<max_rank>(stream, in_wide_elements(copy));
  }
}

// hipcc 5 leaves a kernel's address undefined if it is taken while a parameter's type is still incomplete.
const void* sample_kernel() {
  CopyElement<2> body{};
  return item_grid(Box<2>{}, body).entry;
}

std::string compiled_architectures() {
  std::string text;
#if defined(__CUDA_ARCH_LIST__)
  constexpr int numbers[] = {__CUDA_ARCH_LIST__};
  for (const int number : numbers) text += (text.empty() ? "sm_" : ", sm_") + std::to_string(number / 10);
#elif defined(WEFT_GPU_ARCHITECTURES)
  text = WEFT_GPU_ARCHITECTURES;
#endif
  return text;
}

}  // namespace weft::detail::gpu
