// Packs: the values of several neighbouring items, computed side by side.
#pragma once

#include "pack/atomic.hpp"
#include "pack/complex.hpp"
#include "pack/masked.hpp"
#include "pack/math.hpp"
#include "pack/vec.hpp"
