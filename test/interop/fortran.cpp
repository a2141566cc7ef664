// What fortran.f90 calls: each function says what weft makes of a descriptor.
#include <algorithm>
#include <sstream>
#include <weft/fortran.hpp>

namespace {

template <class T, int Rank, class Layout>
void describe(const CFI_cdesc_t* array, const CFI_cdesc_t* answer) {
  std::ostringstream out;
  try {
    const auto a = weft::from_fortran<const T, Rank, Layout>(array, "a");
    out << a.size() << (a.is_contiguous() ? " in a row:" : " apart:");
    for (const auto& value : weft::to_vector(a)) out << ' ' << value;
  } catch (const weft::Error& error) {
    out << error.what();
  }
  std::string text = out.str();
  text.resize(answer->elem_len, ' ');
  std::copy(text.begin(), text.end(), static_cast<char*>(answer->base_addr));
}

}  // namespace

#define DESCRIBE(name, ...)                                                   \
  extern "C" void name(const CFI_cdesc_t* array, const CFI_cdesc_t* answer) { \
    describe<__VA_ARGS__>(array, answer);                                     \
  }
DESCRIBE(as_matrix, int, 2, weft::ColMajor)
DESCRIBE(as_section, int, 2, weft::Strided)
DESCRIBE(as_vector, int, 1, weft::ColMajor)
DESCRIBE(as_allocatable, int, 1, weft::ColMajor)
DESCRIBE(as_complex, weft::Complex<double>, 1, weft::Strided)
DESCRIBE(as_logical, bool, 1, weft::ColMajor)
DESCRIBE(as_points, weft::Vec<double, 3>, 1, weft::ColMajor)
