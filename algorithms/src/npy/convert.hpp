// From a file's numbers to those of an array.
#pragma once

#include <string>
#include <weft/core/array/foreign_array.hpp>

namespace weft::detail::npy {

inline constexpr Index most_converted = 2048;

// Both types are real, and each is in this machine's byte order. Stores the nearest of up to `most_converted`
// values `stride` bytes apart. Returns the text of the first value that the target cannot hold, or nothing.
std::string convert(const std::byte* from, ForeignType from_type, std::byte* to, ForeignType to_type,
                    Index stride, Index count);

}  // namespace weft::detail::npy
