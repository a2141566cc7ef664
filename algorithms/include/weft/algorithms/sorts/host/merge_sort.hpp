// The merge sort on the host, for keys and comparators that cannot be sorted by their bits.
#pragma once

#include <weft/algorithms/sorts/merge_sort.hpp>

namespace weft::detail {

// A group of one takes a piece of the output through one or more passes.
template <class R, class Before>
struct MergePieces {
  R first_source, first_target;
  Before before;
  Index first_width, last_width;

  // Works from both ends at once and without branching on the keys, so two series of loads overlap.
  void merge(const R& from, const R& to, Merge<Index> m, Index out) const {
    Index out_end = out + (m.a_end - m.a) + (m.b_end - m.b);
    constexpr Index worth_a_test = 32;
    if (out_end - out < worth_a_test || m.a == m.a_end || m.b == m.b_end ||
        before(from.keys(m.b), from.keys(m.a_end - 1))) {
      for (Index steps = 0; (steps = least(m.a_end - m.a, m.b_end - m.b)) > 0;) {
        for (; steps > 0; --steps) {
          const Index b_first = before(from.keys(m.b), from.keys(m.a)) ? 1 : 0;
          to.take(out++, from, m.a ^ ((m.a ^ m.b) & -b_first));
          m.b += b_first;
          m.a += 1 - b_first;
          const Index a_last = before(from.keys(m.b_end - 1), from.keys(m.a_end - 1)) ? 1 : 0;
          to.take(--out_end, from, (m.b_end ^ ((m.b_end ^ m.a_end) & -a_last)) - 1);
          m.a_end -= a_last;
          m.b_end -= 1 - a_last;
        }
      }
    }
    while (m.a < m.a_end && out < out_end) to.take(out++, from, m.a++);
    while (out < out_end) to.take(out++, from, m.b++);
  }

  void pass(const R from, const R to, Index width, Index first, Index last) const {
    const Index size = from.keys.size();
    for (Index at = first; at < last; at += 2 * width) {
      const Index middle = least(at + width, size);
      Merge<Index> m{at, middle, middle, least(middle + width, size)};
      if (width >= host_merge_piece) {
        m = Merge<Index>::around(first, width, size);
        const Index begin = first - m.a, end = last - m.a;
        m = m.part(begin, m.split(begin, from.keys, before), end, m.split(end, from.keys, before));
      }
      merge(from, to, m, at);
    }
  }

  void operator()(Group<1> group) const {
    group.once([&] {
      const Index first = group.index() * host_merge_piece;
      const Index last = least(first + host_merge_piece, first_source.keys.size());
      // Pairs can be put in order in place, which makes the number of copying passes even.
      for (Index at = first; first_width == 2 && at + 1 < last; at += 2) {
        const Index swap = before(first_source.keys(at + 1), first_source.keys(at)) ? 1 : 0;
        first_target.take(at, first_source, at + 1 - swap);
        first_source.take(at, first_source, at + swap);
        first_source.take(at + 1, first_target, at);
      }
      bool forth = true;
      try {
        for (Index width = first_width; width <= last_width; width *= 2, forth = !forth)
          pass(forth ? first_source : first_target, forth ? first_target : first_source, width, first, last);
      } catch (...) {
        for (Index at = first; !forth && at < last; ++at) first_source.take(at, first_target, at);
        throw;
      }
    });
  }
};

template <class R, class Before>
void merge_sort_on_host(const char* operation, const R& records, const Before& before) {
  const Index size = records.keys.size(), pieces = (size - 1) / host_merge_piece + 1;
  int passes = 0;
  while ((Index{1} << passes) < size) ++passes;
  const R sides[] = {records, records.spare(host())};
  Index width = passes % 2 == 0 ? 1 : 2;
  Index last_width = least(host_merge_piece, Index{1} << passes) / 2;
  for (int side = 0; last_width < size; last_width *= 2) {
    run_pass(sides, side, [&] {
      weft::for_groups<1>(host(), operation, Groups{pieces},
                          MergePieces<R, Before>{sides[side], sides[1 - side], before, width, last_width});
    });
    for (; width <= last_width; width *= 2) side = 1 - side;
  }
}

}  // namespace weft::detail
