#include "radix_sort.hpp"

template void weft::detail::sort_words<std::uint64_t>(const WordSort& sort, HostCode prepare);
