#include "laws.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <limits>
#include <memory>

#include "../launch/checker.hpp"

namespace weft::detail::checked {

namespace {

constexpr int most_trials = 16;

// Far above rounding, since an operator may lose many digits and still be sound.
template <class Real>
constexpr double tolerance = sizeof(Real) == 4 ? 1e-3 : 1e-5;

// The values of one trial, each in a place of its own.
class LawTrial {
 public:
  enum Name { a, b, c, ab, ba, bc, ab_c, a_bc, names };

  explicit LawTrial(const Operation& operation)
      : operation_(operation), size_(operation.size), memory_(names * size_ + operation.alignment) {
    void* first = memory_.data();
    std::size_t room = memory_.size();
    first_ = static_cast<std::byte*>(std::align(operation.alignment, names * size_, first, room));
  }

  // Of two or three neighbours.
  void run(const std::byte* values, bool has_third) {
    std::memset(first_, 0, names * size_);
    for (const Name name : {a, b, c}) {
      if (name == c && !has_third) break;
      std::memcpy(at(name), values + name * size_, size_);
      operation_.clear_padding(at(name));
    }
    apply(ab, a, b);
    if (operation_.must_commute) apply(ba, b, a);
    if (!has_third) return;
    apply(bc, b, c);
    apply(ab_c, ab, c);
    apply(a_bc, a, bc);
  }

  // An operator that picks one of two structures may pick either in a tie.
  bool commutes() const { return !operation_.must_commute || agree(ab, ba, !is_number()); }
  bool associates() const { return agree(ab_c, a_bc, false); }

  bool is_number() const { return operation_.numbers <= Numbers::real; }
  std::string text_of(Name name) const {
    if (!is_number()) return name <= c ? std::string(1, static_cast<char>('a' + name)) : "";
    if (operation_.numbers == Numbers::real) {
      char text[32];
      std::snprintf(text, sizeof text, "%g", size_ == 4 ? real<float>(name, 0) : real<double>(name, 0));
      return text;
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, at(name), size_);
    const std::size_t unused = 64 - 8 * size_;
    return operation_.numbers == Numbers::unsigned_integer
               ? std::to_string(bits)
               : std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
  }

 private:
  std::byte* at(int name) const { return first_ + name * size_; }

  void apply(Name result, Name left, Name right) {
    operation_.apply(operation_.op, at(result), at(left), at(right));
    operation_.clear_padding(at(result));
  }

  template <class Real>
  double real(int name, std::size_t offset) const {
    Real value = 0;
    std::memcpy(&value, at(name) + offset, sizeof value);
    return value;
  }

  // The greatest finite magnitude in a stretch of the bytes of all values, if it holds Reals.
  template <class Real>
  double scale_in(std::size_t begin, std::size_t end) const {
    double scale =
        operation_.numbers == Numbers::real ? std::numeric_limits<Real>::min() / tolerance<Real> : 0;
    for (int name = 0; name < names; ++name) {
      for (std::size_t offset = begin; offset + sizeof(Real) <= end; offset += sizeof(Real)) {
        if (const double value = real<Real>(name, offset); std::isfinite(value))
          scale = std::max(scale, std::abs(value));
      }
    }
    return scale;
  }

  // As reals these would be subnormal or NaN in all values, which no computation is likely to give.
  bool holds_small_integers(std::size_t begin, std::size_t end) const {
    for (int name = 0; name < names; ++name) {
      for (std::size_t offset = begin; offset < end; offset += 4) {
        std::int32_t word = 0;
        std::memcpy(&word, at(name) + offset, sizeof word);
        if (word <= -(1 << 19) || word >= 1 << 19) return false;
      }
    }
    return true;
  }

  // A NaN or an overflow proves nothing.
  template <class Real>
  bool are_near(Name x, Name y, std::size_t offset, double scale) const {
    for (int name = 0; name < names; ++name) {
      if (!std::isfinite(real<Real>(name, offset))) return true;
    }
    return std::abs(real<Real>(x, offset) - real<Real>(y, offset)) <= tolerance<Real> * scale;
  }

  // A structure's members are not known, so a word passes if it does as a double or as a float. Members share
  // one scale, as one may hold the rounding error of another.
  bool agree(Name x, Name y, bool may_pick) const {
    const bool has_reals = operation_.numbers == Numbers::real || operation_.numbers == Numbers::mixed;
    const bool has_doubles = has_reals && operation_.alignment >= 8;
    const bool has_floats = has_reals && operation_.alignment >= 4 && !(is_number() && has_doubles);
    const double of_doubles = has_doubles ? scale_in<double>(0, size_) : 0;
    const double of_floats = has_floats && !has_doubles ? scale_in<float>(0, size_) : 0;
    const std::size_t word = std::min<std::size_t>(4, operation_.alignment);
    for (std::size_t offset = 0; offset < size_; offset += word) {
      const auto same = [&](Name p, Name q) {
        return std::memcmp(at(p) + offset, at(q) + offset, word) == 0;
      };
      if (same(x, y) || (may_pick && ((same(x, a) && same(y, b)) || (same(x, b) && same(y, a))))) continue;
      const std::size_t pair = offset / 8 * 8;
      if (operation_.numbers == Numbers::mixed && has_floats &&
          (has_doubles ? holds_small_integers(pair, pair + 8) : holds_small_integers(offset, offset + 4)))
        return false;
      if (has_doubles && are_near<double>(x, y, pair, of_doubles)) continue;
      if (has_floats &&
          are_near<float>(x, y, offset, has_doubles ? scale_in<float>(pair, pair + 8) : of_floats))
        continue;
      return false;
    }
    return true;
  }

  const Operation& operation_;
  std::size_t size_;
  Bytes memory_;
  std::byte* first_;
};

// Words that are no reals must not raise a trap when they are read as such.
class WithoutTraps {
 public:
  WithoutTraps() { std::feholdexcept(&before_); }
  ~WithoutTraps() { std::fesetenv(&before_); }
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;

 private:
  std::fenv_t before_{};
};

// How often a law failed, and its first failure.
struct Failures {
  int count = 0;
  std::string example;

  void add(const LawTrial& trial, const std::string& one, LawTrial::Name x, const std::string& other,
           LawTrial::Name y) {
    if (count++ != 0) return;
    example = trial.is_number()
                  ? one + " gives " + trial.text_of(x) + ", but " + other + " gives " + trial.text_of(y)
                  : one + " and " + other + " differ for some of its values";
  }
};

std::string call(const std::string& left, const std::string& right) {
  return "op(" + left + ", " + right + ")";
}

}  // namespace

void check_laws(const Operation& operation, const void* values, Index count) {
  Checker* const checker = Checker::current();
  if (checker == nullptr || count < 2 || !checker->tries_operator()) return;
  const WithoutTraps quietly;
  LawTrial trial(operation);
  Failures grouping, order;
  int trials = 0;
  for (Index at = 0; at < std::max<Index>(count - 2, 1) && trials < most_trials; ++at) {
    const std::byte* const first = static_cast<const std::byte*>(values) + at * operation.size;
    if (at > 0 && std::memcmp(first, first + operation.size, 2 * operation.size) == 0) continue;
    ++trials;
    trial.run(first, count > 2);
    const bool associates = trial.associates(), commutes = trial.commutes();
    if (associates && commutes) continue;
    const std::string a = trial.text_of(LawTrial::a), b = trial.text_of(LawTrial::b),
                      c = trial.text_of(LawTrial::c);
    if (!associates)
      grouping.add(trial, call(call(a, b), c), LawTrial::ab_c, call(a, call(b, c)), LawTrial::a_bc);
    if (!commutes) order.add(trial, call(a, b), LawTrial::ab, call(b, a), LawTrial::ba);
  }
  checker->count_trials(trials);

  // Rounding can tip a choice between structures now and then.
  const int enough = operation.numbers == Numbers::mixed ? (trials + 3) / 4 : 1;
  if (grouping.count >= enough) {
    checker->fail(not_associative(checker->culprit().where, grouping.example));
  } else if (order.count >= enough) {
    checker->fail(not_commutative(checker->culprit().where, order.example));
  }
}

void check_strict_weak_order(const std::uint16_t* rows, int count, Index first, Index stride) {
  Checker* const checker = Checker::current();
  if (checker == nullptr) return;
  const auto before = [&](int i, int j) { return (rows[i] >> j & 1) != 0; };
  const auto name = [&](int i) { return "element " + std::to_string(first + i * stride); };
  const auto fail = [&](const std::string& deed) { checker->fail(no_order(checker->culprit().where, deed)); };
  for (int i = 0; i < count; ++i) {
    if (before(i, i)) return fail(name(i) + " before itself");
  }
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      if (!before(i, j)) continue;
      if (before(j, i)) return fail(name(i) + " and " + name(j) + " each before the other");
      for (int k = 0; k < count; ++k) {
        if (!before(i, k) && !before(k, j))
          return fail(name(i) + " before " + name(j) + ", but " + name(k) +
                      " neither after the first nor before the second");
      }
    }
  }
}

}  // namespace weft::detail::checked
