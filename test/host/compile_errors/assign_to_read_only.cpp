// expect: writes to an array that is read-only
#include <weft/weft.hpp>

void clear(const weft::Array<const float>& values) { weft::assign(values, 0.0f); }
