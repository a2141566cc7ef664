// The CPU's functions where there is no fused multiply-add: libm's, mended where they miss 4 ulp.
#pragma once

#include <cmath>

namespace weft::detail::libm {

using namespace std;

// glibc reduces a huge double with too few bits: next to a multiple of pi / 2, its tan is out by 14 ulp.
inline bool is_huge(double x) { return std::fabs(x) > 0x1p26; }

inline float sin(float x) { return std::sin(x); }
inline float cos(float x) { return std::cos(x); }
inline float tan(float x) { return std::tan(x); }
inline double sin(double x) { return is_huge(x) ? static_cast<double>(::sinl(x)) : std::sin(x); }
inline double cos(double x) { return is_huge(x) ? static_cast<double>(::cosl(x)) : std::cos(x); }
inline double tan(double x) { return is_huge(x) ? static_cast<double>(::tanl(x)) : std::tan(x); }

}  // namespace weft::detail::libm
