// Choosing buckets: a rule that never gives a later key an earlier bucket, and that spreads a sample evenly.
#pragma once

#include <algorithm>
#include <cmath>

#include "codes.hpp"

namespace weft::detail::cpu {

using Bucket = std::uint16_t;
inline constexpr Index most_buckets = 4096;

template <class Code>
class BucketRule {
  using Real = std::conditional_t<sizeof(Code) == 4, float, double>;

 public:
  // From `wanted` to twice as many equal stretches of a range of codes. The outer two take what lies beyond.
  BucketRule(CodeRange<Code> range, Index wanted) : low_(range.low), span_(range.high - range.low) {
    while (span_ >> (shift_ + 1) >= static_cast<Code>(wanted - 1)) ++shift_;
    count_ = static_cast<Index>(span_ >> shift_) + 1;
  }

  Index count() const { return count_; }

  // Floats that are spread evenly crowd into the codes of their greatest exponents. This turns to equal
  // stretches of value, `most` at most, where they suit the sample better.
  void consider_values(const Columns& columns, const std::byte* keys, const Code* codes, Index size,
                       Index most) {
    Real low = INFINITY, high = -INFINITY;
    for (Index k = 0; k < size; ++k) {
      const Real value = load<Real>(keys + k * Index{sizeof(Real)});
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    BucketRule other = *this;
    other.count_ = std::min(count_ + count_ / 2, most);
    other.origin_ = columns.descending ? high : low;
    other.scale_ = static_cast<Real>(columns.descending ? -other.count_ : other.count_) / (high - low);
    if (std::isnormal(other.scale_) && 2 * other.crowding(keys, codes, size) < crowding(keys, codes, size))
      *this = other;
  }

  [[gnu::noinline]] void apply(const std::byte* keys, const Code* codes, Index size, Bucket* buckets) const {
    const BucketRule rule = *this;
    if (rule.scale_ == 0) {
      return vectorised([=] {
        for (Index k = 0; k < size; ++k) {
          const Code offset = std::max(codes[k], rule.low_) - rule.low_;
          buckets[k] = static_cast<Bucket>(std::min(offset, rule.span_) >> rule.shift_);
        }
      });
    }
    const auto last = static_cast<Real>(rule.count_ - 1);
    vectorised([=] {
      for (Index k = 0; k < size; ++k) {
        Real place = (load<Real>(keys + k * Index{sizeof(Real)}) - rule.origin_) * rule.scale_;
        place = place < last ? place : last;  // NaN too
        buckets[k] = static_cast<Bucket>(static_cast<int>(place > 0 ? place : 0));
      }
    });
  }

 private:
  // The sum of the squares of the buckets' sizes.
  Index crowding(const std::byte* keys, const Code* codes, Index size) const {
    Slot sizes[most_buckets] = {};
    assert_fits("a sort's sample of buckets", count_, most_buckets);
    Index result = 0;
    for (Index k = 0; k < size; ++k) {
      Bucket bucket = 0;
      apply(keys + k * Index{sizeof(Real)}, codes + k, 1, &bucket);
      result += 2 * sizes[bucket]++ + 1;
    }
    return result;
  }

  Code low_;
  Code span_;
  int shift_ = 0;
  Index count_;
  Real origin_ = 0;
  Real scale_ = 0;  // 0 where the codes decide
};

}  // namespace weft::detail::cpu
