// Keeping some elements, in order: copy_if and unique.
#pragma once

#include <weft/algorithms/scans/gpu/selection.hpp>
#include <weft/algorithms/scans/host/selection.hpp>

namespace weft {

namespace detail {

template <class Read, class Predicate>
struct Satisfies {
  Read read;
  Predicate predicate;
  WEFT_INLINE bool operator()(Index i) const { return static_cast<bool>(predicate(read(i))); }
};

// Returns how many elements are to be kept, whether or not they fitted.
template <class Where, class Read, class Keep, class Out>
Index select(const char* operation, Where device, const Read& read, const Keep& keep, const Out& out) {
  before_waiting(operation);
  if (read.size() == 0) return 0;
  const Selection<Read, Keep, Out> selection{read, keep, out};
  return with_version(device, [&](auto version) { return run_selection(version, operation, selection); });
}

// Tries one element, at a scrambled place, in each of many equal stretches.
template <class Keep>
struct SampleRow {
  Keep keep;
  Index stretch;
  Array<int> hits;
  WEFT_INLINE void operator()(Index row) const {
    int found = 0;
    for (Index k = row * sample_row_length; k < (row + 1) * sample_row_length; ++k) {
      const std::uint64_t scrambled = (static_cast<std::uint64_t>(k * k + k) * 0x9e3779b97f4a7c15U) >> 44;
      found += keep(k * stretch + (static_cast<Index>(scrambled) * stretch >> 20)) ? 1 : 0;
    }
    hits(row) = found;
  }
};

// A length that the result is very unlikely to exceed: the estimate and four standard deviations.
inline Index likely_bound(const std::vector<int>& hits, Index size) {
  constexpr double tried = sample_rows * sample_row_length;
  double found = 0;
  for (const int row : hits) found += row;
  const double bound = found + 4 * __builtin_sqrt(found * (1 - found / tried)) + 10;
  return least(size, static_cast<Index>(bound / tried * static_cast<double>(size)));
}

// The result's length is unknown until the input has been read. So that a long input is read only once, its
// result gets the room that a sample suggests. Should that be too little, the pass has at least counted.
template <class Where, class Read, class Keep>
auto select_new(const char* operation, const char* label, const Read& read, const Keep& keep) {
  using Result = Array<typename Read::value_type>;
  const Where device = detail::device_for<Where>(operation, read, keep);
  before_waiting(operation);
  Index room = 0;
  if (read.size() >= least_to_sample) {
    const Array<int> hits(device, uninitialized, "a selection's sample", sample_rows);
    const Index stretch = read.size() / (Index{sample_rows} * sample_row_length);
    launch_each(device, operation, sample_rows, SampleRow<Keep>{keep, stretch, hits});
    room = likely_bound(weft::to_vector(hits), read.size());
  }
  Result result(device, uninitialized, label, room);
  const Index kept = select(operation, device, read, keep, result);
  if (kept > room) {
    result = Result();
    result = Result(device, uninitialized, label, kept);
    select(operation, device, read, keep, result);
    return result;
  }
  result = result.slice(Span{0, kept});
  return room - kept > kept / spare_room_divisor ? result.to(device) : result;
}

template <class Where, class Read, class Keep, class Out>
Index select_into(const char* operation, const Read& read, const Keep& keep, const Out& out) {
  require_output<Out>();
  const Where device = detail::device_for<Where>(operation, read, keep, out);
  const bool disturbs = sharing(out, read) != Sharing::none || sharing(out, keep.read) != Sharing::none;
  Index room = read.size();
  if (disturbs || out.size() < room) {
    room = select(operation, device, read, keep, decltype(out.slice(all))());
    check_room(operation, argument("output", out), room);
  }
  Index kept = 0;
  write_through(operation, disturbs, device, out.slice(Span{0, room}),
                [&](const auto& target) { kept = select(operation, device, read, keep, target); });
  return kept;
}

template <class In, class Read, class Test>
auto keep_by([[maybe_unused]] const In& in, const Read& read, const Test& test) {
  if constexpr (Sequence<Test>) {
    const auto mask = reader_of("copy_if", test);
    check_same_indices("copy_if", argument("input", in), argument("mask", test));
    return IsSet<std::remove_const_t<decltype(mask)>>{mask};
  } else {
    return Satisfies<Read, Test>{read, test};
  }
}

}  // namespace detail

/// A new array of the elements that pass a test, in their order. The test is a predicate, which may be called
/// more than once for an element, or a mask as long as the input. Waits for the count.
template <class Where = Device, detail::Sequence In, class Test>
auto copy_if(const In& in, Test test) {
  const auto read = detail::reader_of("copy_if", in);
  return detail::select_new<Where>("copy_if", "copy_if's result", read, detail::keep_by(in, read, test));
}

/// Writes to the front of `out`, which may be `in`, leaves the rest alone and returns the count. Throws
/// ShapeMismatch, with nothing written, if `out` is too short.
template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out, class Test>
Index copy_if(const In& in, const Out& out, Test test) {
  const auto read = detail::reader_of("copy_if", in);
  return detail::select_into<Where>("copy_if", read, detail::keep_by(in, read, test), detail::base_of(out));
}

/// A new array with the first of each run of equal neighbours: of a sorted input, its distinct values. Waits
/// for the count.
template <class Where = Device, detail::Sequence In, class Same = detail::SameValue>
  requires(!detail::Sequence<Same>)
auto unique(const In& in, Same same = {}) {
  auto read = detail::reader_of("unique", in);
  return detail::select_new<Where>("unique", "unique's result", read,
                                   detail::StartsRun<decltype(read), Same>{read, same});
}

/// Writes to `out` as `copy_if` does, and returns the count.
template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out, class Same = detail::SameValue>
Index unique(const In& in, const Out& out, Same same = {}) {
  auto read = detail::reader_of("unique", in);
  return detail::select_into<Where>("unique", read, detail::StartsRun<decltype(read), Same>{read, same},
                                    detail::base_of(out));
}

WEFT_DETAIL_PLACE_FIRST(copy_if)
WEFT_DETAIL_PLACE_FIRST(unique)

}  // namespace weft
