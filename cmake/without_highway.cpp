// weft adds this file to a static program where Highway has no archive. It defines all that
// algorithms/src/sorts/host/quick.hpp declares, so the linker leaves out the library's code that calls
// Highway.
#include <cstddef>
#include <cstdlib>

namespace weft {
namespace detail {

struct KeySort;

namespace cpu {

bool has_quick_sort() { return false; }
bool few_keys_suit_quick_sort(const KeySort& /*sort*/, int /*threads*/) { return false; }
bool leaves_suit_quick_sort(std::ptrdiff_t /*key_bytes*/) { return false; }
void quick_sort(void* /*keys*/, std::ptrdiff_t /*count*/, std::ptrdiff_t /*key_bytes*/, bool /*is_signed*/,
                bool /*descending*/) {
  std::abort();
}

}  // namespace cpu
}  // namespace detail
}  // namespace weft
