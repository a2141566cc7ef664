// The one place where core meets the back end that the build chose.
#pragma once

#if !__has_include(<weft_backend.hpp>)
#error "This file has no weft back end. In CMake, call weft_link(<target>) on the target that holds it."
#endif

#include <weft/core/contract/contract.hpp>
#include <weft_backend.hpp>

namespace weft {

namespace detail {
static_assert(BackendContract<Backend>, "The back end does not meet weft's contract.");
using HostBackend = Backend::HostBackend;
}  // namespace detail

/// The back end's name, such as "openmp".
inline constexpr const char* backend_name = detail::Backend::name;

/// Whether the back end can have devices, real or simulated, other than the host.
inline constexpr bool backend_has_devices = !std::is_same_v<detail::Backend, detail::HostBackend>;

/// The layout that suits one item per row: ColMajor on a GPU, else RowMajor.
using Native = std::conditional_t<backend_has_devices, ColMajor, RowMajor>;

}  // namespace weft
