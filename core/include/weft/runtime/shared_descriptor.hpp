// Paths that name a descriptor, such as /dev/stdout and /proc/self/fd/3.
#pragma once

#include <optional>
#include <string>

namespace weft::detail {

// The end of a chain of symbolic links, which need not exist.
std::string follow_links(std::string path);

// If the path names an open descriptor: a new one that writes after what is there, or -1 with errno set.
std::optional<int> append_to_descriptor(const std::string& path);

}  // namespace weft::detail
