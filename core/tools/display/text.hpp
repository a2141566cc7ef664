// Numbers and users' labels as text for a terminal or for JSON.
#pragma once

#include <string>
#include <string_view>

namespace weft::detail::display {

[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

// About three digits and a unit, such as "1.25 ms", "3.5 GiB" and "12.0 M".
std::string duration(double seconds);
std::string bytes(double count);
std::string quantity(double count);
// Such as "25.3 GB/s".
std::string bandwidth(double bytes_per_second);
// Such as "1:05" or "2:01:05".
std::string clock_time(double seconds);
// Such as "1 thread" or "4 threads".
std::string counted(long long count, const char* noun);
// A share from 0 to 1 as `width` characters.
std::string bar(double share, int width);

// Text that is safe for a terminal: control characters and bytes that are not UTF-8 become \xNN. What is
// wider than `most_columns` ends in "...".
std::string printable(std::string_view text, int most_columns = 1 << 20);
// The width of printable text.
int columns(std::string_view text);
// Breaks printable text at spaces. Lines after the first are indented, and the last ends in a newline.
std::string wrapped(std::string_view text, int indent, int width = 100);

// A JSON string in its quotes. Bytes that are not UTF-8 become the text \xNN.
std::string json_string(std::string_view text);
// A JSON number whatever the locale, or null if the value is not finite.
std::string json_number(double value);

}  // namespace weft::detail::display
