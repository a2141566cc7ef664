// The one loop that the Fortran program hands to weft.
#include <algorithm>
#include <cstring>
#include <weft/fortran.hpp>

namespace {

// [loop]
void smooth(const CFI_cdesc_t* from, const CFI_cdesc_t* to) {
  // The indices are the program's own: u(0:nx+1, 0:ny+1) and v(1:nx, 1:ny).
  const auto u_here = weft::from_fortran<const double, 2>(from, "u");
  const auto v_here = weft::with_origin(weft::from_fortran<double, 2>(to, "v"), 1, 1);
  if (u_here.extents() != weft::Extents{v_here.extent(0) + 2, v_here.extent(1) + 2})
    throw weft::ShapeMismatch("smooth: u needs one more cell than v on every side.");

  const auto u = weft::mirror(u_here, weft::current_device());  // a copy on a GPU, and free on a CPU
  const auto v = weft::mirror(v_here, weft::current_device());
  weft::for_each(
      "smooth", weft::indices(v),
      WEFT_KERNEL(int i, int j) { v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4; });
  weft::copy(v_here, v);
}
// [/loop]

// No exception may pass through Fortran, so it comes back as a status and a message, padded with blanks.
template <class Work>
int status_of(const CFI_cdesc_t* message, const Work& work) {
  auto* const text = static_cast<char*>(message->base_addr);
  std::fill_n(text, message->elem_len, ' ');
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    std::copy_n(error.what(), std::min(std::strlen(error.what()), message->elem_len), text);
    return 1;
  }
}

}  // namespace

extern "C" int weft_smooth(const CFI_cdesc_t* u, const CFI_cdesc_t* v, const CFI_cdesc_t* message) {
  return status_of(message, [&] { smooth(u, v); });
}
