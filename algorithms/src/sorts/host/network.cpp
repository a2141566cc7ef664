// One pass deals the codes into bins of about 32 by their leading bits. A bin is then one or two rows, which
// networks sort without a branch.
#include "network.hpp"

#include <algorithm>

#include "rows.hpp"

namespace weft::detail::cpu {

#ifdef __x86_64__

namespace {

constexpr std::uint32_t most_bins = 2048;
constexpr Index fullest_on_average = 36;  // leaves five standard deviations before a bin overflows

// A form says what a bin's cell holds of a code's offset, and how 16 sorted cells are written.
template <class CellType>
struct CodeForm {
  using Cell = CellType;
  std::uint32_t low;
  int shift;
  std::byte* out;

  Cell cell(std::uint32_t offset, Index /*slot*/) const { return static_cast<Cell>(offset); }
  WEFT_NETWORK void write(std::uint32_t bin, Index place, __m512i cells, __mmask16 present) const {
    const std::uint32_t base = low + (sizeof(Cell) == 2 ? bin << shift & 0xffff0000 : 0);
    _mm512_mask_storeu_epi32(out + 4 * place, present,
                             _mm512_add_epi32(cells, _mm512_set1_epi32(static_cast<int>(base))));
  }
};

// The next 16 bits of the code, and then its slot, which keeps ties in their order.
template <class Code>
struct SlotForm {
  using Cell = std::uint32_t;
  Code low;
  int shift;
  int left_out;
  Slot* out;

  Cell cell(Code offset, Index slot) const {
    return static_cast<Cell>(offset >> left_out) << 16 | static_cast<Cell>(slot);
  }
  WEFT_NETWORK void write(std::uint32_t /*bin*/, Index place, __m512i cells, __mmask16 present) const {
    _mm512_mask_cvtepi32_storeu_epi16(out + place, present, cells);
  }
};

template <class Form>
WEFT_NETWORK void write_row(const Form& form, std::uint32_t bin, Index place,
                            const Row<typename Form::Cell>& row, std::uint32_t present) {
  form.write(bin, place, row.template half<0>(), static_cast<__mmask16>(present));
  form.write(bin, place + 16, row.template half<1>(), static_cast<__mmask16>(present >> 16));
}

template <class Code, class Form>
WEFT_AVX512 bool sort_in_bins(const Code* codes, Index count, Code high, const Form form,
                              NetworkMemory memory) {
  using Cell = typename Form::Cell;
  // Two rows and a spare line. An odd number of lines spreads the bins over all of the cache's sets.
  constexpr std::uint32_t step = 2 * row_cells + line_bytes / sizeof(Cell);
  const auto bins = static_cast<std::uint32_t>((high - form.low) >> form.shift) + 1;
  // The last bin may overflow by all the codes.
  if (bins > most_bins || (Index{bins} * step + count) * Index{sizeof(Cell)} > memory.bytes) return false;

  auto* const cells = reinterpret_cast<Cell*>(memory.data);
  std::uint32_t ends[most_bins];
  for (std::uint32_t bin = 0; bin < bins; ++bin) ends[bin] = bin * step;
  // A bin that overflows spoils its neighbours, which is noticed afterwards.
#pragma GCC unroll 4
  for (Index k = 0; k < count; ++k) {
    const Code offset = codes[k] - form.low;
    *claimed(cells + ends[offset >> form.shift]++) = form.cell(offset, k);
  }

  // Bins of one row are listed from the front and the others from the back, to spare a branch on each.
  std::uint16_t listed[most_bins];
  std::uint32_t starts[most_bins + 1];
  std::uint32_t small = 0, large = bins, total = 0, fullest = 0;
  for (std::uint32_t bin = 0; bin < bins; ++bin) {
    const std::uint32_t size = ends[bin] - bin * step;
    listed[small] = listed[large - 1] = static_cast<std::uint16_t>(bin);
    small += size <= row_cells ? 1 : 0;
    large -= size <= row_cells ? 0 : 1;
    starts[bin] = total;
    total += size;
    fullest = std::max(fullest, size);
  }
  starts[bins] = total;
  if (fullest > 2 * row_cells) return false;

  // Wide cells take longer, and stand for records with more to fetch.
  constexpr std::size_t lines_per_row = sizeof(Cell) == 2 ? 2 : 7;
  for (std::uint32_t k = 0; k < small; ++k) {
    const std::uint32_t bin = listed[k], present = _bzhi_u32(~0U, starts[bin + 1] - starts[bin]);
    for (std::size_t line = 0; line < lines_per_row; ++line) memory.ahead.fetch();
    write_row(form, bin, starts[bin], Row<Cell>::sorted(cells + bin * step, present), present);
  }
  for (std::uint32_t k = bins; k-- > small;) {
    const std::uint32_t bin = listed[k], present = _bzhi_u32(~0U, starts[bin + 1] - starts[bin] - row_cells);
    for (std::size_t line = 0; line < lines_per_row * 3 / 2; ++line) memory.ahead.fetch();
    Row<Cell> first = Row<Cell>::sorted(cells + bin * step, ~0U);
    Row<Cell> second = Row<Cell>::sorted(cells + bin * step + row_cells, present);
    Row<Cell>::merge(first, second);
    write_row(form, bin, starts[bin], first, ~0U);
    write_row(form, bin, Index{starts[bin]} + row_cells, second, present);
  }
  return true;
}

// How many last bits the codes of one bin differ in. 0 where networks are no use.
template <class Code>
int bin_shift(CodeRange<Code> range, Index count) {
  if (vector_level() < VectorLevel::avx512) return 0;
  const Code span = range.high - range.low;
  int shift = std::max(bits_in(span) - 1, 0);
  while (shift > 0 && static_cast<Index>((span >> shift) + 1) * fullest_on_average < count) --shift;
  return shift;
}

}  // namespace

bool sort_by_networks(const std::uint32_t* codes, Index count, CodeRange<std::uint32_t> range, std::byte* out,
                      NetworkMemory memory) {
  const int shift = bin_shift(range, count);
  if (shift == 0) return false;
  // Cells of 16 bits halve the work, which is worth bins that are somewhat emptier.
  const Index narrow_bins = Index{(range.high - range.low) >> 16} + 1;
  if (shift <= 16 || (shift == 17 && narrow_bins <= most_bins))
    return sort_in_bins(codes, count, range.high,
                        CodeForm<std::uint16_t>{range.low, std::min(shift, 16), out}, memory);
  return sort_in_bins(codes, count, range.high, CodeForm<std::uint32_t>{range.low, shift, out}, memory);
}

template <class Code>
std::optional<int> rank_by_networks(const Code* codes, Index count, CodeRange<Code> range, Slot* slots,
                                    NetworkMemory memory) {
  const int shift = bin_shift(range, count), left_out = std::max(shift - 16, 0);
  if (shift == 0 ||
      !sort_in_bins(codes, count, range.high, SlotForm<Code>{range.low, shift, left_out, slots}, memory))
    return {};
  return left_out;
}

#else

bool sort_by_networks(const std::uint32_t*, Index, CodeRange<std::uint32_t>, std::byte*, NetworkMemory) {
  return false;
}

template <class Code>
std::optional<int> rank_by_networks(const Code*, Index, CodeRange<Code>, Slot*, NetworkMemory) {
  return {};
}

#endif

template std::optional<int> rank_by_networks(const std::uint32_t*, Index, CodeRange<std::uint32_t>, Slot*,
                                             NetworkMemory);
template std::optional<int> rank_by_networks(const std::uint64_t*, Index, CodeRange<std::uint64_t>, Slot*,
                                             NetworkMemory);

}  // namespace weft::detail::cpu
