// The parser of a .npy file's header takes any text, and what it accepts survives being written again.
#include <cstdint>
#include <cstdlib>

#include "header.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::detail::npy;
  Header read{}, again{};
  if (!parse_header({reinterpret_cast<const char*>(data), size}, read).empty()) return 0;
  const std::string text = header_text(read);
  if (!parse_header(std::string_view(text).substr(magic.size() + 4), again).empty() ||
      again.type != read.type || again.shape != read.shape || again.fortran_order != read.fortran_order)
    std::abort();
  return 0;
}
