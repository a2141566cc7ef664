// Core and the array algorithms. Linear algebra, ODEs, files, MPI and Kokkos have headers of their own.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/expressions/elementwise.hpp>
#include <weft/algorithms/indexed/gather.hpp>
#include <weft/algorithms/indexed/histogram.hpp>
#include <weft/algorithms/indexed/scatter.hpp>
#include <weft/algorithms/quantiles/quantile.hpp>
#include <weft/algorithms/random/random.hpp>
#include <weft/algorithms/random/random_fill.hpp>
#include <weft/algorithms/reductions/reductions.hpp>
#include <weft/algorithms/scans/by_key.hpp>
#include <weft/algorithms/scans/kernel_scan.hpp>
#include <weft/algorithms/scans/scan.hpp>
#include <weft/algorithms/scans/select.hpp>
#include <weft/algorithms/sorts/search.hpp>
#include <weft/algorithms/sorts/sort.hpp>
#include <weft/core.hpp>

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
