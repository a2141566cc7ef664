// The quick way through a row of ordinary numbers: one pass that splits and converts. It only ever declines,
// and leaves every error and ambiguity to the careful reader.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

namespace weft::detail::csv {

struct PlainRow {
  char separator;
  char decimal;  // 0 while it is unknown, and then fractions are declined
  std::size_t columns;
};

// Moves `at` past a number. `end` must point at a readable character that is no part of one.
template <class T>
bool take_plain_number(const char*& at, const char* end, char decimal, T& value) {
  if constexpr (std::is_integral_v<T>) {
    const auto result = std::from_chars(at, end, value);
    at = result.ptr;
    return result.ec == std::errc{};
  } else {
    const char* const start = at;
    const bool negative = *at == '-';
    at += negative;
    std::uint64_t whole = 0;
    const auto take_digits = [&] {
      const char* const first = at;
      for (unsigned digit = 0; (digit = static_cast<unsigned>(*at - '0')) < 10; ++at)
        whole = 10 * whole + digit;
      return at - first;
    };
    const auto before = take_digits();
    if (before == 0) return false;
    const char* const mark = at;
    std::ptrdiff_t after = 0;
    if (*at == decimal && decimal != 0) {
      ++at;
      after = take_digits();
      if (after == 0) return false;
    }

    // The quotient of two exact values is correctly rounded.
    static constexpr double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                        1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    const bool has_exponent = (*at | 0x20) == 'e';
    if (!has_exponent && before + after <= 19 && whole >> std::numeric_limits<T>::digits == 0 &&
        (sizeof(T) == 8 || after <= 10)) {
      const auto sign = static_cast<T>(1 - 2 * negative);  // no branch, because signs are unpredictable
      value = sign * static_cast<T>(static_cast<std::int64_t>(whole)) / static_cast<T>(powers[after]);
      return true;
    }

    if (has_exponent) {
      at += at[1] == '-' || at[1] == '+' ? 2 : 1;
      if (take_digits() == 0) return false;
    }
    const char* text = start;
    const auto length = static_cast<std::size_t>(at - start);
    char with_point[64];
    if (after > 0 && decimal != '.') {
      if (length > sizeof with_point) return false;
      std::memcpy(with_point, start, length);
      with_point[mark - start] = '.';
      text = with_point;
    }
    return std::from_chars(text, text + length, value).ec == std::errc{};
  }
}

// Gives the count of cells up to the last that is filled, or 0 to decline. A line end or a zero byte must
// follow the record in memory, which saves a test for each character.
template <class T>
std::size_t convert_plain_row(std::string_view record, const PlainRow& row, void* values) {
  const char* at = record.data();
  const char* const end = at + record.size();
  const char separator = row.separator;
  std::size_t width = 0;
  for (std::size_t column = 0; column < row.columns; ++column) {
    while (*at == ' ') ++at;
    const bool quoted = *at == '"';
    at += quoted;
    T value = std::numeric_limits<T>::quiet_NaN();
    if (*at == separator || at == end) {
      if (std::is_integral_v<T> || quoted || separator == ' ') return 0;
    } else {
      if (!take_plain_number(at, end, quoted || row.decimal != separator ? row.decimal : '\0', value))
        return 0;
      width = column + 1;
    }
    if (quoted && *at++ != '"') return 0;
    std::memcpy(static_cast<T*>(values) + column, &value, sizeof value);

    const bool last = column + 1 == row.columns;
    while (*at == ' ' && (separator != ' ' || last)) ++at;
    if (last ? at != end : *at++ != separator) return 0;
  }
  return width;
}

}  // namespace weft::detail::csv
