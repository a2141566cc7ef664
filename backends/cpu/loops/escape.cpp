#include "escape.hpp"

#include <exception>
#include <utility>

namespace weft::detail::cpu {

namespace {
thread_local std::exception_ptr kept;
}  // namespace

void keep_exception() noexcept { kept = std::current_exception(); }
void throw_kept_exception() { std::rethrow_exception(std::exchange(kept, nullptr)); }

}  // namespace weft::detail::cpu
