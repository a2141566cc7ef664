// expect: A reduce kernel returns a value for each item
#include <weft/core.hpp>

double launch() { return weft::reduce(4, 0.0, weft::plus, WEFT_KERNEL(int){}); }
