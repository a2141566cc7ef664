// The order in which core combines values, which an algorithm's own loops follow to get the same bits.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>
