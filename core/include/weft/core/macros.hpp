// The attribute macros, which hide how each compiler spells them.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define WEFT_GPU_COMPILER 1
#define WEFT_HOST_DEVICE __attribute__((host)) __attribute__((device))
#define WEFT_DEVICE_ONLY __attribute__((device))
#else
#define WEFT_HOST_DEVICE
#define WEFT_DEVICE_ONLY
#endif

// WEFT_ON_DEVICE_ELSE picks one of two expressions by where the code runs. A GPU compiler reads each file
// twice and keeps one per pass; a tool that runs device code in a single pass defines these itself.
#ifndef WEFT_ON_DEVICE_ELSE
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define WEFT_DEVICE_PASS 1
#define WEFT_COMPILES_DEVICE_CODE 1
#define WEFT_ON_DEVICE_ELSE(on_device, on_host) (on_device)
/// Before a Tile in a group kernel: one per group.
#define WEFT_SHARED __attribute__((shared))
#else
#define WEFT_ON_DEVICE_ELSE(on_device, on_host) (on_host)
#ifdef WEFT_DETAIL_CHECKS_VEC
// The checked back end reports a tile that comes without it.
#define WEFT_SHARED ::weft::detail::shared_tile_follows();
#else
#define WEFT_SHARED
#endif
#endif
#endif

// On a CPU a tile starts on a cache line, so that no vector of it straddles two. A GPU's memory for tiles is
// too scarce to pad.
#if defined(WEFT_GPU_COMPILER) || defined(WEFT_COMPILES_DEVICE_CODE)
#define WEFT_DETAIL_TILE_ALIGNMENT 1
#else
#define WEFT_DETAIL_TILE_ALIGNMENT 64
#endif

/// Before a function that kernels call. Implies `inline`.
#define WEFT_FUNCTION WEFT_HOST_DEVICE inline
/// As WEFT_FUNCTION, but always inlined: a call left in a loop stops it from vectorising.
#define WEFT_INLINE WEFT_HOST_DEVICE inline __attribute__((always_inline))

/// Starts a kernel lambda, which captures by value.
#define WEFT_KERNEL [=] WEFT_HOST_DEVICE
/// Starts a kernel lambda in a member function; the kernel holds a copy of the object.
#define WEFT_MEMBER_KERNEL [ =, *this ] WEFT_HOST_DEVICE
/// Starts a kernel lambda that is compiled for the GPU alone, and so may call `__device__` functions.
#ifdef WEFT_GPU_COMPILER
#define WEFT_DEVICE_KERNEL ::weft::detail::DeviceOnlyTag{}* [=] WEFT_DEVICE_ONLY
#else
#define WEFT_DEVICE_KERNEL [=]
#endif

/// Before a `for` with a constant count: unrolls it, so that the loop over items around it can vectorise.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define WEFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define WEFT_UNROLL
#else
#define WEFT_UNROLL _Pragma("GCC unroll 64")
#endif

// Before a deduction guide that kernels use. Up to clang 21 a guide is otherwise for the host alone.
#if defined(__HIP__) && __clang_major__ < 22
#define WEFT_DETAIL_GUIDE WEFT_HOST_DEVICE
#else
#define WEFT_DETAIL_GUIDE
#endif

// Before a constant that kernels may name. Device code cannot refer to a host object, so it has its own.
#ifdef WEFT_DEVICE_PASS
#define WEFT_GLOBAL_CONSTANT [[maybe_unused]] static WEFT_DEVICE_ONLY constexpr
#else
#define WEFT_GLOBAL_CONSTANT inline constexpr
#endif

// Before a loop that seldom runs, where unrolling would only cost code.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define WEFT_KEEP_ROLLED _Pragma("unroll 1")
#else
#define WEFT_KEEP_ROLLED
#endif

// g++ unrolls a loop of a few steps before it tries to vectorise it, and then often fails. This lets it
// unroll only the steps that vectorising leaves.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_UNROLL_AS_VECTORS
#else
#define WEFT_UNROLL_AS_VECTORS _Pragma("GCC unroll 4")
#endif

// Before a template that is handed host callables as well as kernels; nvcc would refuse the former.
#if defined(__CUDACC__) && !defined(__clang__)
#define WEFT_CALLS_ANY_CODE _Pragma("nv_exec_check_disable")
#else
#define WEFT_CALLS_ANY_CODE
#endif

// Before a function that calls a user's kernel: inlines the kernel, however long, into the loop around it.
#ifdef __CUDA_ARCH__
#define WEFT_FLATTEN
#else
#define WEFT_FLATTEN __attribute__((flatten))
#endif

// Before each function on the way from a loop to a user's kernel. g++ flattens the loop's function, but stops
// short at the kernel's own calls if one of these is always inlined. The others need just that.
#if defined(__clang__) || defined(WEFT_GPU_COMPILER)
#define WEFT_ON_THE_WAY WEFT_FLATTEN WEFT_INLINE
#else
#define WEFT_ON_THE_WAY inline
#endif

// The bytes of the host's vectors. The first processors with AVX-512 slowed their clocks for it; VBMI2 marks
// the later ones.
#if defined(__AVX512VBMI2__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define WEFT_DETAIL_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define WEFT_DETAIL_VECTOR_BYTES 32
#else
#define WEFT_DETAIL_VECTOR_BYTES 16
#endif

// Before a function whose loops should use vectors of that width. Compilers hold 64 bytes back on every Intel
// processor, for the sake of the first ones.
#if WEFT_DETAIL_VECTOR_BYTES < 64 || defined(WEFT_GPU_COMPILER) || \
    (defined(__clang__) && __clang_major__ < 16)
#define WEFT_WIDEST_VECTORS
#elif defined(__clang__)
#define WEFT_WIDEST_VECTORS [[gnu::target("tune=znver4"), clang::min_vector_width(512)]]
#else
#define WEFT_WIDEST_VECTORS [[gnu::target("prefer-vector-width=512")]]
#endif

// Whether the optimiser knows a value.
#if defined(__CUDACC__) || defined(WEFT_DEVICE_PASS)
#define WEFT_IS_CONSTANT(value) false
#else
#define WEFT_IS_CONSTANT(value) __builtin_constant_p(value)
#endif

// Before a loop whose iterations do not depend on each other. Clang is left to check for overlap at run
// time: told to assume none, it lets the lanes of a vector share one copy of a kernel's local arrays.
#if defined(__CUDACC__) || defined(WEFT_DEVICE_PASS)
#define WEFT_INDEPENDENT
#elif defined(__clang__)
#define WEFT_INDEPENDENT _Pragma("clang loop vectorize(enable)")
#else
#define WEFT_INDEPENDENT _Pragma("GCC ivdep")
#endif

// These enclose functions whose sums clang must not regroup, whatever the user's flags.
#if defined(__clang__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDACC__)
#define WEFT_DETAIL_BEGIN_AS_WRITTEN _Pragma("float_control(push)") _Pragma("clang fp reassociate(off)")
#define WEFT_DETAIL_END_AS_WRITTEN _Pragma("float_control(pop)")
#else
#define WEFT_DETAIL_BEGIN_AS_WRITTEN
#define WEFT_DETAIL_END_AS_WRITTEN
#endif
