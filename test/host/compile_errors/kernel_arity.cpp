// expect: takes one integer, such as weft::Index, for each axis
// expect: for the indices from a up to b, write Range({a}, {b})
#include <weft/core.hpp>

void launch() { weft::for_each(weft::Range(2, 7), WEFT_KERNEL(weft::Index){}); }
