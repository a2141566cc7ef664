#include "text.hpp"

#include <cstdarg>
#include <cstdio>
#include <initializer_list>

namespace weft::detail::display {

namespace {

struct Character {
  char32_t code;
  std::size_t length;
  bool valid;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Character invalid{lead, 1, false};
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return invalid;
  char32_t code = lead & (0x7fu >> length);
  for (std::size_t at = 1; at < length; ++at) {
    const auto next = static_cast<unsigned char>(text[at]);
    if ((next & 0xc0) != 0x80) return invalid;
    code = code << 6 | (next & 0x3fu);
  }
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return invalid;
  return {code, length, true};
}

// The controls, and the characters that break a line or reorder the rest of it.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// wcwidth would depend on the program's locale. These are the large blocks of marks and of wide characters.
int width_of(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (within(0x300, 0x36f) || within(0x200b, 0x200f) || within(0xfe00, 0xfe0f)) return 0;
  const bool wide = within(0x1100, 0x115f) || within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) ||
                    within(0xf900, 0xfaff) || within(0xff00, 0xff60) || within(0x1f300, 0x3ffff);
  return wide ? 2 : 1;
}

std::string scaled(double value, double step, std::initializer_list<const char*> units, bool first_is_whole) {
  const char* const* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  const bool whole = value >= 99.95 || value == 0 || (first_is_whole && unit == units.begin());
  return formatted("%.*f%s", whole ? 0 : value >= 9.995 ? 1 : 2, value, *unit);
}

}  // namespace

std::string formatted(const char* format, ...) {
  std::va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  const int length = std::vsnprintf(nullptr, 0, format, arguments);
  std::string text(length > 0 ? static_cast<std::size_t>(length) : 0, ' ');
  std::vsnprintf(text.data(), text.size() + 1, format, again);
  va_end(again);
  va_end(arguments);
  return text;
}

std::string duration(double seconds) {
  return scaled(seconds * 1e9, 1000, {" ns", " us", " ms", " s"}, true);
}

std::string bytes(double count) { return scaled(count, 1024, {" B", " KiB", " MiB", " GiB", " TiB"}, true); }

std::string quantity(double count) {
  return scaled(count, 1000, {"", " k", " M", " G", " T", " P", " E"}, false);
}

std::string bandwidth(double bytes_per_second) {
  return scaled(bytes_per_second, 1000, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s"}, true);
}

std::string clock_time(double seconds) {
  if (!(seconds < 1000 * 3600.0)) return "over 999 h";
  const auto whole = static_cast<int>(seconds);
  if (whole < 3600) return formatted("%d:%02d", whole / 60, whole % 60);
  return formatted("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string counted(long long count, const char* noun) {
  return formatted("%lld %s%s", count, noun, count == 1 ? "" : "s");
}

std::string bar(double share, int width) {
  std::string text;
  for (int cell = 0; cell < width; ++cell) text += cell + 0.5 <= share * width ? '#' : '.';
  return text;
}

std::string printable(std::string_view text, int most_columns) {
  std::string result;
  std::size_t room_for_dots = 0;
  for (int width = 0; !text.empty();) {
    const Character next = first_character(text);
    if (next.valid && !is_control(next.code)) {
      result += text.substr(0, next.length);
      width += width_of(next.code);
    } else {
      for (const char byte : text.substr(0, next.length)) {
        result += formatted("\\x%02x", static_cast<unsigned char>(byte));
        width += 4;
      }
    }
    if (width > most_columns) return result.erase(room_for_dots) + "...";
    if (width + 3 <= most_columns) room_for_dots = result.size();
    text.remove_prefix(next.length);
  }
  return result;
}

int columns(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    width += width_of(next.code);
    text.remove_prefix(next.length);
  }
  return width;
}

std::string wrapped(std::string_view text, int indent, int width) {
  std::string result;
  for (int used = 0; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' ', 1));
    text.remove_prefix(word.size());
    if (used > indent && used + columns(word) > width) {
      result += '\n';
      result.append(static_cast<std::size_t>(indent - 1), ' ');
      used = indent - 1;
    }
    result += word;
    used += columns(word);
  }
  return result + '\n';
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const Character next = first_character(text);
    if (!next.valid) {
      result += formatted("\\\\x%02x", static_cast<unsigned>(next.code));
    } else if (is_control(next.code)) {
      result += formatted("\\u%04x", static_cast<unsigned>(next.code));
    } else {
      if (next.code == '"' || next.code == '\\') result += '\\';
      result += text.substr(0, next.length);
    }
    text.remove_prefix(next.length);
  }
  return result + '"';
}

std::string json_number(double value) {
  if (value - value != 0) return "null";
  std::string text = formatted("%.15g", value);
  const std::size_t point = text.find_first_not_of("+-e0123456789");
  if (point == std::string::npos) return text;
  return text.substr(0, point) + '.' + text.substr(text.find_first_of("0123456789", point));
}

}  // namespace weft::detail::display
