#include <string>
#include <weft/core/contract/buffer_bound.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {

void reject_overrun(const char* buffer, Index needed, Index room) {
  throw Error(std::string(buffer) + " would need room for " + std::to_string(needed) + ", where there is " +
              std::to_string(room) +
              ". This is a fault in weft: please report it, with the arrays' types and lengths.");
}

}  // namespace weft::detail
