#include "numbers.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>

#include "plain_row.hpp"

namespace weft::detail::csv {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_any_case(std::string_view& text, std::string_view lower) {
  if (text.size() < lower.size()) return false;
  for (std::size_t at = 0; at < lower.size(); ++at) {
    if ((text[at] | 0x20) != lower[at]) return false;
  }
  text.remove_prefix(lower.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Returns "-" or "". Some locales write U+2212 for minus.
std::string_view take_sign(std::string_view& text) {
  if (take(text, "-") || take(text, "\xe2\x88\x92")) return "-";
  take(text, "+");
  return "";
}

// Appends the groups that follow the first. They have three digits, or two before the last as in India.
bool take_groups(std::string_view& text, std::string_view first, char decimal, std::string& plain) {
  if (text.empty() || text[0] == decimal) return true;
  // Besides the other mark: a space, the no-break, narrow and thin spaces, and both apostrophes.
  const std::string_view marks[] = {
      decimal == '.' ? "," : ".", " ", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "'", "\xe2\x80\x99"};
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    if (first.empty() || first.size() > 3 || first[0] == '0') return false;
    std::size_t inner = 0, last = 0;
    while (take(text, mark)) {
      if (inner != 0 && last != inner) return false;
      inner = last;
      const std::string_view group = take_digits(text);
      last = group.size();
      if (last != 3 && (last != 2 || mark != "," || first.size() > 2)) return false;
      plain += group;
    }
    // Nobody groups the digits before an exponent.
    return last == 3 && text.find_first_of("eEdDqQ") == std::string_view::npos;
  }
  return true;
}

// Besides e, Fortran has 1.5D+03, 1.Q3 and 1d-3. Not 2d6, which may be a name.
bool take_exponent_letter(std::string_view& text, bool after_mark) {
  if (take_any_case(text, "e")) return true;
  return (after_mark || text.find_first_of("+-") == 1) &&
         (take_any_case(text, "d") || take_any_case(text, "q"));
}

// Fortran drops the letter to make room for a third digit, as in 0.1250-100. Not 0.5-100, which may be a
// range.
bool is_bare_exponent(std::string_view text, std::string_view fraction) {
  return fraction.size() >= 2 && text.size() == 4 && (text[0] == '-' || text[0] == '+') && text[1] != '0';
}

// What follows "nan": nothing, or the fraction's bits as "(0x...)". Other brackets, such as "(ind)", set
// none.
bool read_payload(std::string_view text, std::uint64_t& payload) {
  if (text.empty() || text == "(ind)" || text == "(snan)") return true;
  if (!take(text, "(0x") || !text.ends_with(')')) return false;
  const char* end = text.data() + text.size() - 1;
  const auto result = std::from_chars(text.data(), end, payload, 16);
  return result.ec == std::errc{} && result.ptr == end;
}

// A plain number as digits, without zeros at either end, times a power of ten.
struct Decimal {
  bool negative = false, valid = false;
  std::string digits;
  Index exponent = 0;

  explicit Decimal(std::string_view plain) : negative(take(plain, "-")), digits(take_digits(plain)) {
    const std::string_view fraction = take(plain, ".") ? take_digits(plain) : "";
    digits += fraction;
    if (digits.empty()) return;
    if (take_any_case(plain, "e")) {
      const bool below_one = !take_sign(plain).empty();
      const std::string_view power = take_digits(plain);
      if (power.empty()) return;
      for (const char c : power)
        exponent = exponent > 100 * csv_line_limit ? exponent : 10 * exponent + (c - '0');
      if (below_one) exponent = -exponent;
    }
    valid = plain.empty();
    exponent -= static_cast<Index>(fraction.size());
    for (; digits.ends_with('0'); ++exponent) digits.pop_back();
    digits.erase(0, digits.find_first_not_of('0'));
  }
};

template <class T>
struct FloatBits {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);
  static constexpr Word quiet = Word{1} << (std::numeric_limits<T>::digits - 2);
  static constexpr Word fraction = 2 * quiet - 1;
  static constexpr Word infinity = sign - 1 - fraction;
};

template <class T>
Conversion convert_float(std::string_view plain, void* stored) {
  using Bits = FloatBits<T>;
  T value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error == std::errc::invalid_argument || end != plain.data() + plain.size())
    return Conversion::not_plain;
  auto bits = std::bit_cast<typename Bits::Word>(value);
  if (error == std::errc::result_out_of_range) {
    // Too small is no error: the nearest value is zero.
    const Decimal number(plain);
    if (number.exponent + static_cast<Index>(number.digits.size()) > 0) return Conversion::out_of_range;
    bits = number.negative ? Bits::sign : 0;
  } else if ((bits & ~Bits::sign) > Bits::infinity) {
    bits = Bits::infinity | (take(plain, "-") ? Bits::sign : 0);
    std::uint64_t payload = 0;
    if (!read_payload(plain.substr(3), payload)) return Conversion::not_plain;
    bits |=
        payload == 0 || payload > Bits::fraction ? Bits::quiet : static_cast<typename Bits::Word>(payload);
  }
  std::memcpy(stored, &bits, sizeof bits);
  return Conversion::done;
}

template <class T>
Conversion convert_integer(std::string_view plain, void* stored) {
  T value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error != std::errc{} || end != plain.data() + plain.size()) {
    // Such as 12.0 or 1e18, which must not pass through a double.
    const Decimal number(plain);
    if (!number.valid) return Conversion::not_plain;
    value = 0;
    if (!number.digits.empty()) {
      if (number.exponent < 0) return Conversion::not_whole;
      if (number.exponent > 20) return Conversion::out_of_range;
      std::string whole(number.negative ? "-" : "");
      whole.append(number.digits).append(static_cast<std::size_t>(number.exponent), '0');
      if (std::from_chars(whole.data(), whole.data() + whole.size(), value).ec != std::errc{})
        return Conversion::out_of_range;
    }
  }
  std::memcpy(stored, &value, sizeof value);
  return Conversion::done;
}

char* put(char* text, std::string_view word) { return text + word.copy(text, word.size()); }

template <class T>
char* print(const void* stored, char* text) {
  char* const end = text + longest_number;
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = FloatBits<T>;
    typename Bits::Word bits = 0;
    std::memcpy(&bits, stored, sizeof bits);
    if ((bits & ~Bits::sign) > Bits::infinity) {
      text = put(text, (bits & Bits::sign) != 0 ? "-NaN" : "NaN");
      if ((bits & Bits::fraction) == Bits::quiet) return text;
      return put(std::to_chars(put(text, "(0x"), end - 1, bits & Bits::fraction, 16).ptr, ")");
    }
  }
  T value = 0;
  std::memcpy(&value, stored, sizeof value);
  return std::to_chars(text, end, value).ptr;
}

template <class T>
double to_double(const void* value) {
  T typed;
  std::memcpy(&typed, value, sizeof typed);
  return static_cast<double>(typed);
}

template <class T>
constexpr Format format(const char* name) {
  if constexpr (std::is_floating_point_v<T>) {
    return {name, sizeof(T), true, convert_float<T>, convert_plain_row<T>, print<T>, to_double<T>};
  } else {
    return {name, sizeof(T), false, convert_integer<T>, convert_plain_row<T>, print<T>, to_double<T>};
  }
}

}  // namespace

bool is_missing(std::string_view cell, const Markers& markers) {
  // Not "Na", which heads a column of sodium.
  for (const std::string_view word : {"", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"}) {
    if (cell == word) return true;
  }
  return std::find(markers.begin(), markers.end(), cell) != markers.end();
}

bool to_plain(std::string_view cell, char decimal, std::string& plain) {
  plain = take_sign(cell);
  if (take_any_case(cell, "nan")) {
    std::uint64_t payload = 0;
    plain.append("nan").append(cell);
    return read_payload(cell, payload);
  }
  if (take_any_case(cell, "infinity") || take_any_case(cell, "inf") || take(cell, "\xe2\x88\x9e")) {
    plain += "inf";
    return cell.empty();
  }

  const std::string_view whole = take_digits(cell);
  plain += whole;
  if (!take_groups(cell, whole, decimal, plain)) return false;
  std::string_view fraction;
  const bool has_mark = take(cell, {&decimal, 1});
  if (has_mark) {
    fraction = take_digits(cell);
    // A comma without digits on both sides is a separator.
    if (decimal == ',' && (whole.empty() || fraction.empty())) return false;
    plain.append(".").append(fraction);
  }
  if (whole.empty() && fraction.empty()) return false;
  if (take_exponent_letter(cell, has_mark) || (whole.size() <= 3 && is_bare_exponent(cell, fraction))) {
    plain.append("e").append(take_sign(cell));
    const std::string_view power = take_digits(cell);
    if (power.empty()) return false;
    plain += power;
  }
  return cell.empty();
}

bool names_totals(std::string_view cell) {
  take_any_case(cell, "grand ");
  return take_any_case(cell, "total") || take_any_case(cell, "sum") || take_any_case(cell, "gesamt");
}

std::string_view without_remark(std::string_view record, char separator) {
  const auto ends_cell = [&](char c) { return c == separator && separator != ' '; };
  bool quoted = false;
  for (std::size_t at = record.find('#') == std::string_view::npos ? record.size() : 0; at < record.size();
       ++at) {
    quoted ^= record[at] == '"';
    if (quoted || record[at] != '#' || at == 0) continue;
    std::string_view row = record.substr(0, at);
    while (!row.empty() && (row.back() == ' ' || row.back() == '\t') && !ends_cell(row.back()))
      row.remove_suffix(1);
    const bool opens_cell = row.empty() || ends_cell(row.back());
    const std::string_view word = record.substr(at, record.find_first_of(" \t", at) - at);
    // Not "1.#INF", and not a spreadsheet's "#N/A" or "#REF!".
    const bool is_remark = word == "#"
                               ? opens_cell || row.size() < at || is_digit(row.back())
                               : !opens_cell && !row.ends_with('.') && kind_of_cell(word) == CellKind::word;
    // A quote in a remark may have drawn the next rows into this record.
    if (is_remark && record.find('\n', at) == std::string_view::npos)
      return row.substr(0, row.size() - (opens_cell && !row.empty() ? 1 : 0));
  }
  return record;
}

CellKind kind_of_cell(std::string_view cell, const Markers& markers) {
  if (is_missing(cell, markers)) return cell.empty() ? CellKind::empty : CellKind::missing;
  std::string plain;
  if (to_plain(cell, '.', plain) || to_plain(cell, ',', plain)) return CellKind::number;
  if (cell[0] == '#' && (cell.ends_with('!') || cell.ends_with('?') || cell.ends_with("##")))
    return CellKind::damaged;
  // Fortran fills the field of a number that does not fit with stars.
  if (cell.size() > 2 && cell.find_first_not_of('*') == std::string_view::npos) return CellKind::damaged;
  for (const char* currency : {"\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5"}) take(cell, currency);
  take_sign(cell);
  const std::size_t first = cell.find_first_not_of("+-.,$(<>~'\" ");
  return first == std::string_view::npos || is_digit(cell[first]) ? CellKind::damaged : CellKind::word;
}

const Format& format_of(Type type) {
  static constexpr Format formats[] = {format<float>("a float"),
                                       format<double>("a double"),
                                       format<std::int32_t>("a 32-bit integer"),
                                       format<std::int64_t>("a 64-bit integer"),
                                       format<std::uint32_t>("an unsigned 32-bit integer"),
                                       format<std::uint64_t>("an unsigned 64-bit integer")};
  return formats[static_cast<int>(type)];
}

}  // namespace weft::detail::csv
