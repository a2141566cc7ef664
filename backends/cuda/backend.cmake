weft_find_dependency(cuda_runtime)
if(NOT TARGET weft::cuda_runtime)
  weft_declare_backend(cuda UNAVAILABLE "no CUDA toolkit was found (put nvcc on PATH or set CUDAToolkit_ROOT)")
  return()
endif()

weft_report_library(cublas WEFT_USE_GPU_BLAS cuBLAS
  "matmul calls it on NVIDIA GPUs" "matmul uses weft's own, slower, kernel on NVIDIA GPUs")
set(blas "")
if(WEFT_USE_GPU_BLAS AND TARGET weft::cublas)
  # It is loaded on first use rather than linked.
  set(blas PRIVATE_DEFINITIONS WEFT_HAVE_GPU_BLAS)
endif()

weft_report_library(cub WEFT_USE_GPU_PRIMITIVES CUB
  "sorts, scans, selections and histograms call it on NVIDIA GPUs" "sorts use weft's own, slower, kernels on NVIDIA GPUs")
set(primitives "")
if(WEFT_USE_GPU_PRIMITIVES AND TARGET weft::cub)
  set(primitives VENDOR_PRIMITIVES)
endif()

weft_declare_backend(cuda LANGUAGE CUDA CPU_HOST OPENMP_HOST VENDOR_LIBRARIES ${primitives}
  SOURCES backends/gpu/runtime/*.cpp backends/cuda/*.cpp
  KERNEL_SOURCES backends/gpu/kernels/*.cpp LIBRARIES weft::cuda_runtime ${blas})
