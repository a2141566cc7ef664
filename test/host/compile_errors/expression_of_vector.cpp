// expect: weft::from_host or weft::wrap makes an Array of a container
#include <weft/weft.hpp>

void add(const weft::Array<float>& x, const std::vector<float>& more) { weft::assign(x, x + more); }
