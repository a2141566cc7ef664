// expect: one extent per axis
// expect: one index per axis
// expect: trivially copyable
#include <weft/core.hpp>

const weft::Array<float> flat("flat", 2, 3);
const float element = flat(1, 2);
const weft::Array<std::string> names;
