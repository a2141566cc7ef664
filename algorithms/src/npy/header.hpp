// The text at the start of a .npy file, which is a Python dictionary.
#pragma once

#include <string_view>
#include <weft/algorithms/npy/file.hpp>

namespace weft::detail::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

// Returns what is wrong with the text, to follow the file's name in a message, or nothing.
std::string parse_header(std::string_view text, Header& header);

// As Python prints a tuple.
std::string shape_text(const std::vector<Index>& shape);

}  // namespace weft::detail::npy
