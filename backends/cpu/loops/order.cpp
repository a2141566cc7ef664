#include "order.hpp"

namespace weft::detail::cpu {

bool& likes_several_streams() {
  static bool likes = [] {
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_is("intel") != 0;
#else
    return false;
#endif
  }();
  return likes;
}

}  // namespace weft::detail::cpu
