#include <algorithm>
#include <bit>
#include <weft/algorithms/indexed/bins.hpp>
#include <weft/core/error.hpp>
#include <weft/core/values/float_mode.hpp>

namespace weft::detail::expressions {

namespace {

constexpr Index most_bins = Index{1} << 30;

std::uint32_t checked_count(const View& array, Index bins) {
  if (bins < 1 || bins > most_bins) {
    throw Error("histogram: " + array.describe() + " cannot be counted in " + std::to_string(bins) +
                " bins. Ask for 1 to " + std::to_string(most_bins) + ".");
  }
  return static_cast<std::uint32_t>(bins);
}

[[noreturn]] void reject_ends(const View& array, AnyNumber low, AnyNumber high) {
  reject_numbers("histogram", array, "low and high", low, high,
                 "Give ends with low below high, whose difference their type can hold.");
}

AnyNumber number_of(Signed128 end) {
  return end < 0 ? AnyNumber(static_cast<std::int64_t>(end)) : AnyNumber(static_cast<std::uint64_t>(end));
}

}  // namespace

Bins::Bins(const View& array, Index bins, Signed128 from, Signed128 to, Signed128 least, Signed128 most)
    : rule(BinRule::wide), count(checked_count(array, bins)) {
  if (from >= to || to - from > UINT64_MAX) reject_ends(array, number_of(from), number_of(to));
  const bool any = from <= most && to > least;
  first = any ? static_cast<std::uint64_t>(std::max(from, least)) : 1;
  last = any ? static_cast<std::uint64_t>(std::min(to - 1, most)) : 0;
  ends_fit = from >= least && to - 1 <= most;
  origin = static_cast<std::uint64_t>(from);
  range = static_cast<std::uint64_t>(to - from);
  low = static_cast<double>(from);
  scale = 1 / static_cast<double>(range);
  const bool offsets_fit = most > UINT32_MAX || range <= UINT32_MAX || (range == Index{1} << 32 && count > 1);
  if (range % count == 0 && std::has_single_bit(range / count) && offsets_fit) {
    rule = BinRule::shift;
    shift = std::countr_zero(range / count);
  } else if (range < (std::uint64_t{1} << 50) / count) {
    rule = BinRule::narrow;
  }
}

Bins::Bins(const View& array, Index bins, double from, double to)
    : rule(BinRule::divide), count(checked_count(array, bins)), low(from), high(to) {
  const FloatModeScope plain_mode;
  if (!(from < to) || !std::isfinite((to - from) * count)) reject_ends(array, from, to);
  // A rounded reciprocal would move values that lie exactly on an edge into the bin below.
  scale = count / (to - from);
  if (std::fma(scale, to - from, -static_cast<double>(count)) == 0) rule = BinRule::multiply;
}

}  // namespace weft::detail::expressions
