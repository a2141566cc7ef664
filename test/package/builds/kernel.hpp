#pragma once

#include <weft/core.hpp>

// Sets a(i) to i.
void count_up(const weft::Array<double>& a);
