// Each value is widened to 64 bits, which is exact, and then narrowed with a check.
#include "convert.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace weft::detail::npy {
namespace {

double value_of_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size = exponent == 0   ? std::ldexp(fraction, -24)
                      : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                      : fraction == 0 ? std::numeric_limits<double>::infinity()
                                      : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 != 0 ? -size : size;
}

template <class To, class Wide>
bool can_hold(Wide value) {
  if constexpr (std::is_floating_point_v<To>) {
    return !std::isinf(static_cast<To>(value)) || std::isinf(static_cast<double>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value == 0 || value == 1;
  } else if constexpr (std::is_integral_v<Wide>) {
    return std::in_range<To>(value);
  } else {
    constexpr auto least = static_cast<double>(std::numeric_limits<To>::min());
    constexpr double beyond = 2 * static_cast<double>(To{1} << (std::numeric_limits<To>::digits - 1));
    return value >= least && value < beyond && value == std::trunc(value);
  }
}

struct ConversionJob {
  const std::byte* from;
  std::byte* to;
  ForeignType to_type;
  Index stride, count;

  template <class To, class Wide>
  std::string store(const Wide* values) const {
    for (Index k = 0; k < count; ++k) {
      if (!can_hold<To>(values[k])) {
        char text[32];
        return {text, std::to_chars(text, text + sizeof text, values[k]).ptr};
      }
      const auto narrow = static_cast<To>(values[k]);
      std::memcpy(to + k * stride, &narrow, sizeof narrow);
    }
    return {};
  }

  template <class Wide>
  std::string narrow(const Wide* values) const {
    const bool is_signed = to_type.kind == ForeignType::integer;
    if (to_type.kind == ForeignType::truth) return store<bool>(values);
    if (to_type.kind == ForeignType::real)
      return to_type.bytes == 4 ? store<float>(values) : store<double>(values);
    if (to_type.bytes == 1) return is_signed ? store<std::int8_t>(values) : store<std::uint8_t>(values);
    if (to_type.bytes == 2) return is_signed ? store<std::int16_t>(values) : store<std::uint16_t>(values);
    if (to_type.bytes == 4) return is_signed ? store<std::int32_t>(values) : store<std::uint32_t>(values);
    return is_signed ? store<std::int64_t>(values) : store<std::uint64_t>(values);
  }

  template <class From, class Widen>
  std::string through(Widen widen) const {
    decltype(widen(From{})) values[most_converted];
    for (Index k = 0; k < count; ++k) {
      From value;
      std::memcpy(&value, from + k * Index{sizeof value}, sizeof value);
      values[k] = widen(value);
    }
    return narrow(&values[0]);
  }
};

}  // namespace

std::string convert(const std::byte* from, ForeignType from_type, std::byte* to, ForeignType to_type,
                    Index stride, Index count) {
  const ConversionJob job{from, to, to_type, stride, count};
  const auto real = [](double value) { return value; };
  const auto whole = [](std::int64_t value) { return value; };
  const bool is_signed = from_type.kind == ForeignType::integer;
  const std::size_t bytes = from_type.bytes;
  if (from_type.kind == ForeignType::truth)
    return job.through<std::uint8_t>([](std::uint8_t value) { return std::int64_t{value != 0 ? 1 : 0}; });
  if (from_type.kind == ForeignType::real) {
    if (bytes == 2) return job.through<std::uint16_t>(value_of_half);
    return bytes == 4 ? job.through<float>(real) : job.through<double>(real);
  }
  if (bytes == 1) return is_signed ? job.through<std::int8_t>(whole) : job.through<std::uint8_t>(whole);
  if (bytes == 2) return is_signed ? job.through<std::int16_t>(whole) : job.through<std::uint16_t>(whole);
  if (bytes == 4) return is_signed ? job.through<std::int32_t>(whole) : job.through<std::uint32_t>(whole);
  return is_signed ? job.through<std::int64_t>(whole)
                   : job.through<std::uint64_t>([](std::uint64_t value) { return value; });
}

}  // namespace weft::detail::npy
