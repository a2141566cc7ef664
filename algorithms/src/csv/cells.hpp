// From a record to the text of its cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::csv {

inline constexpr std::size_t npos = std::string_view::npos;

// Replaces `cells` with the record's, without the spaces and quotes around them. Doubled quotes stay doubled,
// and a cell whose quotes are not in pairs keeps them all. Returns false if a line break lies outside any
// pair.
bool split(std::string_view record, char separator, std::vector<std::string_view>& cells);

std::string_view trimmed(std::string_view text);

// A line that begins with "# ", or a Markdown fence. A spreadsheet's "#N/A" or "####" is not one.
bool is_comment(std::string_view record);

// A file's text for a message: in quotes, cut short, and without bytes that a terminal would act on.
std::string shown(std::string_view text);
// The first few, between commas.
std::string shown(const std::vector<std::string>& names);

// The end of a message that refuses a cell of text.
inline constexpr const char* columns_remedy =
    "; to leave out a column of text, name the others in the option columns";

}  // namespace weft::detail::csv
