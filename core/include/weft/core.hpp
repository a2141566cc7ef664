// Arrays, launches and all that kernels use. <weft/weft.hpp> adds the array algorithms.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <cstdio>  // kernels may call printf
#include <weft/core/array/array.hpp>
#include <weft/core/array/mirror.hpp>
#include <weft/core/array/transfer.hpp>
#include <weft/core/array/wrap.hpp>
#include <weft/core/error.hpp>
#include <weft/core/launch/assert.hpp>
#include <weft/core/launch/deferred/chain.hpp>
#include <weft/core/launch/deferred/graph.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/launch/hints.hpp>
#include <weft/core/launch/items/for_each.hpp>
#include <weft/core/launch/lanes/for_lanes.hpp>
#include <weft/core/launch/packs/for_packs.hpp>
#include <weft/core/launch/ranges/list_range.hpp>
#include <weft/core/launch/reductions/reduce.hpp>
#include <weft/core/region.hpp>
#include <weft/core/values/atomic.hpp>
#include <weft/core/values/complex.hpp>
#include <weft/core/values/host_only.hpp>
#include <weft/core/values/math.hpp>
#include <weft/core/values/operators.hpp>
#include <weft/core/values/vec.hpp>
#include <weft/progress.hpp>

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
